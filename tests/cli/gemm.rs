//! Our own GEMM variants.

use records::Status;

use crate::support::Scratch;

fn suite(variants: &str, backends: &str, problem: &str) -> String {
    format!(
        "[measure]\nrounds = 1\nmax_samples = 1\ncache = \"warm\"\ntime_cap = \"0s\"\n[[experiment]]\nname = \"g\"\nworkload = \"gemm\"\nvariants = {variants}\nbackends = {backends}\nproblem = {problem}\n"
    )
}

#[test]
fn every_shape_has_a_default_that_breaks_no_rule() {
    let sizes = "[1, 33, 200, 400, 512, 700, 1024, 4096, 2097152]";
    let problem = format!("{{ m = {sizes}, n = {sizes}, k = [1, 64, 5000] }}");
    for variant in ["'tuned'", "'tensor'"] {
        let scratch = Scratch::bare();
        scratch.write("suite.toml", suite(variant, "'cuda'", &problem));
        scratch.run(&["check", "suite.toml"]).exits(0).prints(" 243 cases");
    }
}

#[test]
fn the_host_kernel_is_right_across_the_edges_of_tiles_and_slabs() {
    let scratch = Scratch::bare();
    let problem = "{ m = [5, 79], n = [15, 193], k = [1, 101], inputs = 'scaled' }";
    let sweep = "sweep = { bm = [1, 7, 36], bn = [3, 80], bk = [2, 50] }";
    scratch.measure(&(suite("'tuned'", "'cpu'", problem) + sweep)).exits(0);
    let run = scratch.open("run");
    assert_eq!(run.cases.iter().filter(|result| result.status() == Status::Ok).count(), 96);
}

#[test]
#[ignore = "needs NVRTC"]
fn tensor_is_unsupported_on_other_architectures_and_fails_no_build() {
    let scratch = Scratch::with_toolchains();
    scratch.write("suite.toml", suite("'tensor'", "'cuda'", "{ n = 64 }"));
    scratch
        .run(&["build", "suite.toml", "--arch", "sm_80", "--out", "built"])
        .exits(0)
        .says("needs the instructions of sm_90a, which sm_80 lacks");
}

mod gpu {
    use super::{Scratch, suite};

    #[test]
    #[ignore = "needs an sm_90 GPU and cuBLAS"]
    fn the_error_of_tensor_is_at_most_twice_that_of_cublas() {
        for inputs in ["uniform", "signed", "scaled"] {
            let scratch = Scratch::with_toolchains();
            let problem = format!("{{ n = 4096, inputs = '{inputs}' }}");
            scratch.measure(&suite("['tensor', 'vendor']", "'cuda'", &problem)).exits(0);
            let run = scratch.open("run");
            let [tensor, vendor] = [0, 1]
                .map(|case| run.cases[case].outcomes().next().unwrap().metrics["relative_error"]);
            assert!(tensor <= 2.0 * vendor, "{inputs}: {tensor} against {vendor}");
        }
    }
}
