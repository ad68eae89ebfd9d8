//! Compiling the device code, and running it where that needs no GPU.

use records::{Route, Status};

use crate::support::{Scratch, shipped};

/// Builds all that `verify.toml` needs, and checks that each file is an NVIDIA ELF.
fn assert_builds_cubins(backend: &str) {
    let scratch = Scratch::with_toolchains();
    scratch.build(&shipped("suites/verify.toml"), backend).exits(0);
    let files =
        std::fs::read_dir(scratch.path("built")).unwrap().map(|entry| entry.unwrap().path());
    let binaries: Vec<Vec<u8>> = files
        .filter(|path| path.extension().unwrap() == "bin")
        .map(|path| std::fs::read(path).unwrap())
        .collect();
    const EM_CUDA: u8 = 190;
    assert!(
        binaries.len() > 5
            && binaries.iter().all(|bytes| bytes.starts_with(b"\x7fELF") && bytes[18] == EM_CUDA)
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn every_cuda_kernel_compiles_to_a_cubin() {
    assert_builds_cubins("cuda:nvrtc");
}

#[test]
#[ignore = "needs DPC++ and the CUDA toolkit"]
fn every_sycl_kernel_compiles_to_ptx_and_assembles() {
    assert_builds_cubins("sycl:driver");
}

#[test]
#[ignore = "needs nvcc"]
fn nvcc_can_be_chosen() {
    let scratch = Scratch::with_toolchains();
    scratch
        .run(&[
            "build",
            &shipped("suites/quick.toml"),
            "--backend",
            "cuda:nvcc",
            "--filter",
            "gemm",
            "--arch",
            "sm_80",
            "--out",
            "built",
        ])
        .exits(0);
    assert!(
        std::fs::read_to_string(scratch.path("built/toolchains.json"))
            .unwrap()
            .contains("\"nvcc\"")
    );
}

#[test]
#[ignore = "needs DPC++"]
fn the_sycl_kernels_run_and_validate_through_the_runtime() {
    let scratch = Scratch::with_toolchains();
    scratch
        .run(&["run", &shipped("suites/verify.toml"), "--backend", "sycl:icpx", "--out", "run"])
        .exits(0);
    let run = scratch.open("run");
    assert_eq!(run.setups[0].route, Some(Route::Runtime));
    for workload in ["copy", "prk-stencil", "gemm", "sync"] {
        let results: Vec<_> =
            run.cases.iter().filter(|result| result.case.workload == workload).collect();
        assert!(
            !results.is_empty() && results.iter().all(|result| result.status() == Status::Ok),
            "{workload}"
        );
    }
}

#[test]
#[ignore = "needs DPC++"]
fn the_runtime_is_also_reached_through_clang() {
    let scratch = Scratch::with_toolchains();
    scratch.write("suite.toml", "[[experiment]]\nname = 'g'\nworkload = 'gemm'\nproblem.n = 65");
    let own_bin = which::which("icpx").unwrap().canonicalize().unwrap().with_file_name("compiler");
    let path = format!("{}:{}", own_bin.display(), std::env::var("PATH").unwrap());
    let arguments = ["run", "suite.toml", "--backend", "sycl:clang", "--out", "run"];
    let output = scratch.command(&arguments).env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let run = scratch.open("run");
    assert_eq!(run.cases[0].status(), Status::Ok);
    assert_eq!(run.setups[0].compiler.as_ref().unwrap().name, "DPC++ (clang++)");
}

/// What `cuobjdump` prints for the first built file whose dump has `marker`.
fn dump_of_built(scratch: &Scratch, option: &str, marker: &str) -> String {
    let files = std::fs::read_dir(scratch.path("built")).unwrap();
    let mut dumps = files.map(|entry| {
        let mut command = std::process::Command::new("cuobjdump");
        let output = command.arg(option).arg(entry.unwrap().path()).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    });
    dumps.find(|dump| dump.contains(marker)).unwrap()
}

/// The driver launches with every argument, so the compiler may drop none that it finds unused.
#[test]
#[ignore = "needs DPC++ and the CUDA toolkit"]
fn the_driver_route_keeps_unused_arguments() {
    let scratch = Scratch::with_toolchains();
    scratch.write("suite.toml", "[[experiment]]\nname = \"g\"\nworkload = \"gemm\"\nbackends = \"sycl:driver\"\nproblem.n = 128");
    scratch.run(&["build", "suite.toml", "--arch", "sm_90", "--out", "built"]).exits(0);
    let dump = dump_of_built(&scratch, "-elf", "__sycl_kernel_");
    // The cache may hold it in one binary with the other configurations of a batch.
    let kernels: std::collections::HashSet<&str> =
        dump.split("__sycl_kernel_").skip(1).filter_map(|rest| rest.split('_').next()).collect();
    // Without guards the kernel never reads `m`, the fifth of its nine.
    assert_eq!(dump.matches("EIATTR_KPARAM_INFO").count(), 9 * kernels.len());
}

mod acpp {
    use super::*;

    /// With 4-byte reads this kernel takes twice as long.
    #[test]
    #[ignore = "needs AdaptiveCpp with its CUDA back end, and cuobjdump"]
    fn local_memory_is_read_16_bytes_at_a_time() {
        let scratch = Scratch::with_toolchains();
        let suite = "[[experiment]]\nname = 'g'\nworkload = 'gemm'\nproblem.n = 128\n\
                     sweep = { bm = 64, bn = 64, bk = 32, tm = 4, tn = 4 }";
        scratch.write("suite.toml", suite);
        scratch.build("suite.toml", "sycl:acpp").exits(0);
        let code = dump_of_built(&scratch, "-sass", "FFMA");
        assert!(code.contains(" LDS.128 ") && !code.contains(" LDS "));
    }
}
