//! Users' kernels that give the right values once, and must still get no timing.

use records::Status;

use crate::support::Scratch;

/// Marks even elements with -1. A launch that finds `table` as an earlier one left it never ends.
const BODY: &str = "
  while (*(volatile int*)&table[i] == 7) {}
  table[i] = 7;
  if (i % 2 == 1) found[i] = i;
  else if (fault != 1) found[i] = -1;
  if (fault == 2 && i == 3) x[0] = x[1];
  if (fault == 3 && i == 5) found[i + 1] = keys[i + 1];
  if (fault == 4 && i == 0) { const int first = keys[0]; keys[0] = keys[5]; keys[5] = first; }
  if (fault == 5 && i == 5) x[i + 1] *= 2;
  if (fault == 6 && i == 5) *(char*)&x[i + 1] = 0;
}";

const PARAMETERS: &str = "float* x, int* keys, int* table, int* found, int fault";

const SUITE: &str = r#"
measure = { rounds = 1, max_samples = 7, time_limit = "60s" }

[kernel.mark]
cuda = "mark.cu"
sycl = "mark.cpp"
entry = "mark"
parameters = { fault_number = 0 }
grid = 1
block = 6
arguments = [
  { name = "x", type = "f32", shape = 6 },
  { name = "keys", type = "i32", shape = 6, random = [0, 1000000] },
  { name = "table", type = "i32", shape = 6, scratch = true },
  { name = "found", type = "i32", shape = 6, output = true },
  { name = "fault", type = "i32", value = "fault_number" },
]
reference = { entry = "plain", grid = 1, block = 6 }

[[experiment]]
name = "faults"
workload = "mark"
sweep = { fault_number = FAULTS }
"#;

/// The function `mark`, and its reference, each after `head` and with its thread's number in `i`.
fn source(head: impl Fn(&str) -> String, body: &str) -> String {
    format!("{}{body}\n{} found[i] = i % 2 ? i : -1; }}", head("mark"), head("plain"))
}

fn cuda_head(name: &str) -> String {
    format!("__global__ void {name}({PARAMETERS}) {{ int i = threadIdx.x;")
}

fn sycl_head(name: &str) -> String {
    format!("void {name}(sycl::nd_item<1> item, {PARAMETERS}) {{ int i = item.get_local_id(0);")
}

/// Each case's message, if its answer was wrong.
fn faults_found(backend: &str, body: &str, faults: &str) -> Vec<Option<String>> {
    let scratch = Scratch::with_toolchains();
    scratch.write("mark.cu", source(cuda_head, body));
    scratch.write("mark.cpp", source(sycl_head, body));
    scratch.write("suite.toml", SUITE.replace("FAULTS", faults));
    scratch.run(&["run", "suite.toml", "--backend", backend, "--out", "run"]).exits(1);
    let message = |result: &records::CaseResult| {
        let message = result.rounds[0].1.message.clone();
        assert!(matches!(result.status(), Status::Ok | Status::WrongAnswer), "{message}");
        (result.status() == Status::WrongAnswer).then_some(message)
    };
    scratch.open("run").cases.iter().map(message).collect()
}

fn assert_hidden_faults_are_found(backend: &str) {
    let causes = [
        "found[0] = 90, where -1 is right",
        "changed its input `x`",
        "past the end of `found`",
        "changed its input `keys`",
        "past the end of `x`",
        "past the end of `x`",
    ];
    let found = faults_found(backend, BODY, "[0, 1, 2, 3, 4, 5, 6]");
    assert_eq!((found.len(), &found[0]), (7, &None));
    for (message, cause) in found[1..].iter().zip(causes) {
        assert!(message.as_ref().is_some_and(|text| text.contains(cause)), "{cause}: {message:?}");
    }
}

#[test]
#[ignore = "needs DPC++ with a device"]
fn hidden_faults_are_found_through_sycl() {
    assert_hidden_faults_are_found("sycl:icpx");
}

mod gpu {
    use super::*;

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn hidden_faults_are_found_through_cuda() {
        assert_hidden_faults_are_found("cuda");
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn a_kernel_that_works_only_once_gets_no_timing() {
        let body = "static __device__ int next;
            if ((i = atomicAdd(&next, 1)) < 6) found[i] = i % 2 ? i : -1; }";
        let found = faults_found("cuda", body, "0");
        assert!(found[0].as_ref().is_some_and(|text| text.contains("second launch")), "{found:?}");
    }
}
