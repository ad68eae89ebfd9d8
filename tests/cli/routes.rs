//! SYCL's `runtime` route, on a machine that has no SYCL install.

use records::{Route, Status};

use crate::support::Scratch;

/// Only a space, with no listed case: the runtime must travel with that too.
const SUITE: &str = "measure.rounds = 1
[[experiment]]
name = 'product'
workload = 'gemm'
problem = { n = 64 }
space = { bm = 32 }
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
    #[test]
    #[ignore = "needs an H100 and AdaptiveCpp"]
    fn adaptivecpp_travels_with_its_kernels() {
        super::assert_runtime_travels("sycl:acpp", "libacpp-rt.so");
    }
}
