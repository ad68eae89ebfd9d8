//! SYCL's `runtime` route, on a machine that has no SYCL install.

use records::{Route, Status};

use crate::support::Scratch;

const SUITE: &str = "measure.rounds = 1
[[experiment]]
name = 'product'
workload = 'gemm'
problem = { n = 64 }
";

/// The loader's own log tells which copy of `library` the worker took.
fn assert_runtime_travels(backend: &str, library: &str) {
    let (builder, runner) = (Scratch::with_toolchains(), Scratch::bare());
    runner.write("suite.toml", SUITE);
    let suite = runner.path("suite.toml");
    builder.build(suite.to_str().unwrap(), backend).exits(0);
    std::fs::rename(builder.path("built"), runner.path("moved here")).unwrap();

    let mut command = runner.command(&[
        "run",
        "suite.toml",
        "--backend",
        backend,
        "--kernels",
        "moved here",
        "--out",
        "run",
    ]);
    // Device drivers stay with the machine, and some are found through its variables.
    command.envs(std::env::vars().filter(|(name, _)| name.starts_with("OCL_")));
    command.env_remove("CUDA_VISIBLE_DEVICES");
    let output = command
        .env("LD_DEBUG", "libs")
        .env("LD_DEBUG_OUTPUT", runner.path("loader"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let files = std::fs::read_dir(runner.path("")).unwrap().map(|entry| entry.unwrap().path());
    let logs: String = files.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let loaded: Vec<&str> = logs
        .lines()
        .filter(|line| line.contains("calling init") && line.contains(library))
        .collect();
    assert!(
        !loaded.is_empty() && loaded.iter().all(|line| line.contains("moved here/runtime")),
        "{loaded:?}"
    );

    let run = runner.open("run");
    let result = &run.cases[0];
    assert_eq!((result.status(), result.case.target()), (Status::Ok, backend.to_owned()));
    assert_eq!(run.setups[result.case.setup].route, Some(Route::Runtime));
}

#[test]
#[ignore = "needs DPC++ with a device"]
fn dpcpp_travels_with_its_kernels() {
    assert_runtime_travels("sycl:icpx", "libsycl.so");
}

mod gpu {
    use super::*;

    const FAULTY: &str = "void fill(sycl::nd_item<1> item, float* out) {
        out[item.get_global_id(0) + (FAULT == 2 ? 1ll << 44 : 0)] = 1;
    }
    void right(sycl::nd_item<1> item, float* out) { out[item.get_global_id(0)] = 1; }";

    const FAULT_SUITE: &str = "measure.rounds = 2
[kernel.fill]
sycl = 'fill.cpp'
entry = 'fill'
parameters = { FAULT = 1 }
threads = 256
block = 256
arguments = [{ name = 'out', type = 'f32', shape = 256, output = true }]
reference = { entry = 'right', threads = 256 }
[[experiment]]
name = 'faults'
workload = 'fill'
backends = 'sycl:acpp'
sweep.FAULT = [1, 2, 3, 4]
";

    #[test]
    #[ignore = "needs an NVIDIA GPU and AdaptiveCpp"]
    fn a_fault_under_a_runtime_costs_one_case() {
        let scratch = Scratch::with_toolchains();
        scratch.write("fill.cpp", FAULTY);
        scratch.measure(FAULT_SUITE).exits(1);
        let statuses: Vec<_> = scratch.open("run").cases.iter().map(|it| it.status()).collect();
        assert_eq!(statuses, [Status::Ok, Status::Crashed, Status::Ok, Status::Ok]);
    }

    #[test]
    #[ignore = "needs an H100 and AdaptiveCpp"]
    fn adaptivecpp_travels_with_its_kernels() {
        super::assert_runtime_travels("sycl:acpp", "libacpp-rt.so");
    }
}
