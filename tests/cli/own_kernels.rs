//! Workloads from the user's own source files.

use std::fs;

use records::Status;

use crate::support::{Scratch, shipped};

const EXAMPLE: &str = "examples/vector-add/suite.toml";

/// Copies the example, with each `(file, old, new)` replaced.
fn example_with(scratch: &Scratch, changes: &[(&str, &str, &str)]) {
    for name in ["suite.toml", "add.cu", "add.cpp"] {
        let mut text = fs::read_to_string(shipped(&format!("examples/vector-add/{name}"))).unwrap();
        for (_, old, new) in changes.iter().filter(|(file, ..)| *file == name) {
            assert!(text.contains(old), "{old}");
            text = text.replacen(old, new, 1);
        }
        scratch.write(name, text);
    }
}

/// Version 1.0 of NumPy's format, by its specification.
fn npy(
    dtype: &str,
    fortran_order: &str,
    shape: &str,
    data: impl IntoIterator<Item = u8>,
) -> Vec<u8> {
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    b"\x93NUMPY\x01\x00\x76\x00"
        .iter()
        .copied()
        .chain(format!("{header:117}\n").bytes())
        .chain(data)
        .collect()
}

#[test]
fn a_vector_add_in_both_models_takes_at_most_25_lines_and_no_compiler_to_check() {
    assert!(fs::read_to_string(shipped(EXAMPLE)).unwrap().lines().count() <= 25);
    Scratch::bare().run(&["check", &shipped(EXAMPLE)]).exits(0).prints("4 cases");
}

#[test]
fn mistakes_are_shown_at_their_line() {
    let cases = [
        ("kernel.vector-add", "kernel.GEMM", 1, "another workload has this name"),
        ("\"add.cu\"", "\"sum.cu\"", 2, "sum.cu"),
        ("\"add\"", "\"sum\"", 4, "add.cu has no `sum`"),
        ("n = 16777216", "n = 3_000_000_000", 15, "to 2147483647"),
        ("BLOCK = 256", "N = 256", 6, "the name `n` is taken"),
        ("ceil_div(n, PER_THREAD)", "n / 7", 7, "where a whole number"),
        ("block = \"BLOCK\"", "block = \"BLOK\"", 8, "unknown name `BLOK`"),
        ("block = \"BLOCK\"", "grid = 1", 4, "either `threads` or `grid`"),
        ("block = \"BLOCK\"", "block = [64, 64]", 4, "4096 threads"),
        ("\"12 * n\"", "\"12 * BLOCK\"", 10, "the problem alone"),
        ("\"f32\"", "\"f16\"", 12, "unknown type"),
        ("shape = \"n\"", "shape = \"n\", value = 1", 12, "a scalar with only"),
        ("shape = \"n\"", "shape = \"n\", random = [1, 0]", 12, "above the first"),
        ("BLOCK = 256", "BLOCK = 256, UNROL = 2", 6, "no source has a macro"),
        ("flop = \"n\"", "defines = { LENGHT = 'n' }", 9, "no source has a macro"),
        ("n = 16777216", "n = 16777216, depth = 2", 5, "never gets this value"),
        (", output = true", "", 1, "no output to check"),
        ("reference =", "# reference =", 14, "right answer"),
        ("\"plain_add\"", "\"add\"", 17, "agrees with itself"),
        ("flop = \"n\"", "tolerance = { relative = 1 }", 9, "below 1"),
    ];
    for (old, new, line, cause) in cases {
        let scratch = Scratch::bare();
        example_with(&scratch, &[("suite.toml", old, new)]);
        scratch
            .run(&["check", "suite.toml"])
            .exits(2)
            .says(cause)
            .says(&format!("suite.toml:{line}:"));
    }
}

#[test]
fn a_kernel_that_uses_up_its_input_is_not_tuned_online() {
    let scratch = Scratch::bare();
    let online = ("suite.toml", "sweep =", "online = { launches = 100 }\nspace =");
    example_with(&scratch, &[online]);
    scratch.run(&["check", "suite.toml"]).exits(0);
    example_with(&scratch, &[online, ("suite.toml", "output = true", "output = true, fill = 0")]);
    scratch.run(&["check", "suite.toml"]).exits(2).says("`c` must be filled again");
}

#[test]
fn an_array_file_that_does_not_fit_is_refused() {
    let zeros = |count| vec![0; count];
    let cases = [
        (npy("<f8", "False", "(2, 3)", zeros(48)), "holds double"),
        (npy("<f2", "False", "(2, 3)", zeros(12)), "astype"),
        (npy("<f4", "False", "(3, 2)", zeros(24)), "shape is [3, 2]"),
        (npy("<f4", "True", "(2, 3)", zeros(24)), "Fortran order"),
        (npy("<f4", "False", "(2, 3)", zeros(20)), "20 bytes of data"),
        (b"1,2,3\n4,5,6\n".to_vec(), "numpy.save"),
    ];
    for (bytes, cause) in cases {
        let scratch = Scratch::bare();
        example_with(
            &scratch,
            &[("suite.toml", "shape = \"n\"", "shape = [2, 3], file = 'a.npy'")],
        );
        scratch.write("a.npy", bytes);
        scratch.run(&["check", "suite.toml"]).exits(2).says(cause).says("suite.toml:12:");
    }
}

#[test]
#[ignore = "needs NVRTC and nvcc"]
fn the_example_compiles_for_cuda_under_its_plain_names() {
    for backend in ["cuda:nvrtc", "cuda:nvcc"] {
        let scratch = Scratch::with_toolchains();
        example_with(&scratch, &[]);
        scratch.build("suite.toml", backend).exits(0);
        let holds_add = |entry: &std::io::Result<fs::DirEntry>| {
            let bytes = fs::read(entry.as_ref().unwrap().path()).unwrap();
            String::from_utf8_lossy(&bytes).contains(".text.add\0")
        };
        assert_eq!(fs::read_dir(scratch.path("built")).unwrap().filter(holds_add).count(), 2);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn arguments_that_differ_from_the_kernels_do_not_compile() {
    let cases = [
        ("int n)", "float n)", "gives n the type int"),
        ("const float* b", "const double* b", "gives b the type float*"),
        ("int n)", "int n, int m)", "lists 4 arguments"),
    ];
    for (old, new, cause) in cases {
        let scratch = Scratch::with_toolchains();
        example_with(&scratch, &[("add.cu", old, new)]);
        scratch.build("suite.toml", "cuda:nvrtc").exits(1).says(cause);
    }
}

#[test]
#[ignore = "needs NVRTC and DPC++"]
fn compiler_errors_name_the_users_file_and_line() {
    let scratch = Scratch::with_toolchains();
    let include = "#include \"lib/first.h\"\n// BLOCK";
    let changes = [
        ("add.cu", "// BLOCK", include),
        ("add.cpp", "// BLOCK", include),
        ("suite.toml", "[1, 4]", "1"),
    ];
    example_with(&scratch, &changes);
    scratch.write("lib/first.h", "#include \"../lib/second.h\"\n");
    scratch.write("lib/second.h", "\u{feff}#pragma once\r\n\r\nint broken = nowhere;\r\n");
    scratch.build("suite.toml", "cuda:nvrtc").exits(1).says("lib/second.h(3)");
    scratch.build("suite.toml", "sycl:icpx").exits(1).says("lib/second.h:3:");
}

#[test]
#[ignore = "needs NVRTC, nvcc and DPC++"]
fn a_source_cannot_override_a_parameter() {
    for (backend, file) in
        [("cuda:nvrtc", "add.cu"), ("cuda:nvcc", "add.cu"), ("sycl:icpx", "add.cpp")]
    {
        let scratch = Scratch::with_toolchains();
        let leftover = (file, "// BLOCK", "#undef PER_THREAD\n#define PER_THREAD 1\n// BLOCK");
        example_with(&scratch, &[leftover, ("suite.toml", "[1, 4]", "4")]);
        scratch.build("suite.toml", backend).exits(1).says("defines PER_THREAD itself");
    }
}

#[test]
#[ignore = "needs NVRTC and nvcc"]
fn cuda_source_may_use_the_toolkits_headers_and_any_name_for_a_macro() {
    let groups =
        "#include <cooperative_groups.h>\n#ifndef BLOCK\n#define BLOCK 1\n#endif\n// BLOCK";
    let changes = [
        vec![("add.cu", "// BLOCK", groups)],
        vec![
            ("suite.toml", "BLOCK = 256", "BLOCK = 256, T = 'Pair<int, 2>', count = 3"),
            (
                "add.cu",
                "// BLOCK",
                "template <class, int> struct Pair {};\n__device__ T pairs[count];\n// BLOCK",
            ),
        ],
    ];
    for (backend, changes) in changes.iter().flat_map(|it| [("cuda:nvrtc", it), ("cuda:nvcc", it)])
    {
        let scratch = Scratch::with_toolchains();
        example_with(&scratch, changes);
        scratch.build("suite.toml", backend).exits(0);
    }
    let scratch = Scratch::with_toolchains();
    example_with(&scratch, &[("add.cu", "// BLOCK", "#include <vector>\n// BLOCK")]);
    scratch.build("suite.toml", "cuda:nvrtc").exits(1).says("choose `cuda:nvcc`");
}

fn assert_example_runs(backend: &str) {
    let scratch = Scratch::with_toolchains();
    let small = "problem = { n = 100003 }\nmeasure.rounds = 1\nsweep =";
    example_with(&scratch, &[("suite.toml", "sweep =", small)]);
    scratch.run(&["run", "suite.toml", "--backend", backend, "--out", "run"]).exits(0);
    let run = scratch.open("run");
    assert_eq!(run.cases.iter().map(|result| result.status()).collect::<Vec<_>>(), [Status::Ok; 2]);
    assert_eq!(run.cases[0].case.work.bytes, Some(12.0 * 100003.0));
    let kept = run.manifest.suite.unwrap().attachments;
    assert_eq!(kept["add.cpp"], fs::read_to_string(scratch.path("add.cpp")).unwrap());
}

/// `y` is updated in place and `count` is checked against a file. A launch that finds `y` other
/// than its file left it never ends.
const UPDATE_BODY: &str = "
  while (*(volatile float*)&y[i] != 10 * i) {}
  y[i] += scale * x[i] + (FAULT == 1 && i == 4);
  if (FAULT != 2 || i != 5) count[i] = (1ull << 60) + i + (FAULT == 3);
}";

const UPDATE_SUITE: &str = r#"
measure = { rounds = 1, max_samples = 7, time_limit = "60s" }

[kernel.update]
cuda = "update.cu"
sycl = "update.cpp"
entry = "update"
parameters = { FAULT = 0 }
grid = 1
block = 6
arguments = [
  { name = "x", file = "x.npy" },
  { name = "y", file = "y.npy", expected = "answer.npy" },
  { name = "count", expected = "count.npy" },
  { name = "scale", type = "float", value = 0.5 },
]

[[experiment]]
name = "faults"
workload = "update"
sweep = { FAULT = [0, 1, 2, 3] }
"#;

fn assert_files_give_inputs_and_answers(backend: &str) {
    let scratch = Scratch::with_toolchains();
    let parameters = "const float* x, float* y, unsigned long long* count, float scale) {";
    scratch.write(
        "update.cu",
        format!("__global__ void update({parameters} int i = threadIdx.x;{UPDATE_BODY}"),
    );
    scratch.write("update.cpp", format!("void update(sycl::nd_item<1> item, {parameters} int i = item.get_local_id(0);{UPDATE_BODY}"));
    let six = || 0..6_u8;
    scratch.write(
        "x.npy",
        npy(">f4", "False", "(6,)", six().flat_map(|i| f32::from(i).to_be_bytes())),
    );
    scratch.write(
        "y.npy",
        npy("<f4", "False", "(2, 3)", six().flat_map(|i| f32::from(10 * i).to_le_bytes())),
    );
    scratch.write(
        "answer.npy",
        npy("<f8", "False", "(2, 3)", six().flat_map(|i| (10.5 * f64::from(i)).to_le_bytes())),
    );
    scratch.write(
        "count.npy",
        npy("<u8", "False", "(6,)", six().flat_map(|i| ((1 << 60) + u64::from(i)).to_le_bytes())),
    );
    scratch.write("suite.toml", UPDATE_SUITE);
    let finished =
        scratch.run(&["run", "suite.toml", "--backend", backend, "--out", "run"]).exits(1);
    finished
        .says("y[4] = 43.0, where 42.0 is right")
        .says("count[5] =")
        .says("count[0] is wrong in its low bits");
    let statuses: Vec<Status> =
        scratch.open("run").cases.iter().map(|result| result.status()).collect();
    assert_eq!(
        statuses,
        [Status::Ok, Status::WrongAnswer, Status::WrongAnswer, Status::WrongAnswer]
    );

    // With another input, the answer that was right is no longer.
    scratch.write("x.npy", npy("<f4", "False", "(6,)", [0; 24]));
    scratch.run(&["run", "suite.toml", "--backend", backend, "--out", "run", "--resume"]).exits(1);
    assert!(scratch.open("run").cases.iter().all(|result| result.status() == Status::WrongAnswer));
}

#[test]
#[ignore = "needs DPC++ with a device"]
fn other_data_is_never_taken_for_the_same() {
    let scratch = Scratch::with_toolchains();
    let two = "measure.rounds = 2\nbackends = 'sycl:icpx'\n[[experiment]]\nname = 'second'\nworkload = 'vector-add'\nproblem.n = 5\nmeasure.rounds = 2\nbackends = 'sycl:icpx'";
    let changes = [
        ("suite.toml", "n = 16777216", "n = 6"),
        ("suite.toml", "shape = \"n\"", "file = 'a.npy'"),
        ("suite.toml", "sweep = { PER_THREAD = [1, 4] }", two),
    ];
    example_with(&scratch, &changes);
    for (byte, shard, folder) in [(1, "1/2", "one"), (2, "2/2", "two")] {
        scratch.write("a.npy", npy("<f4", "False", "(6,)", [byte; 24]));
        scratch.run(&["run", "suite.toml", "--shard", shard, "--out", folder]).exits(0);
    }
    scratch.run(&["merge", "one", "two", "--out", "both"]).exits(2).says("other array files");
    let repeat = scratch.run(&["reproduce", "one", "--out", "again"]);
    repeat.prints("array files of vector-add: ").prints("array files: ");
}

#[test]
#[ignore = "needs DPC++ with a device"]
fn the_example_runs_through_sycl() {
    assert_example_runs("sycl:icpx");
}

#[test]
#[ignore = "needs DPC++ with a device"]
fn files_give_inputs_and_answers_through_sycl() {
    assert_files_give_inputs_and_answers("sycl:icpx");
}

mod acpp {
    #[test]
    #[ignore = "needs AdaptiveCpp"]
    fn the_example_runs_ahead_of_time_and_through_the_jit() {
        super::assert_example_runs("sycl:acpp");
        super::assert_example_runs("sycl:acpp-generic");
    }
}

mod gpu {
    #[test]
    #[ignore = "needs an NVIDIA GPU and DPC++"]
    fn own_kernels_run_through_the_cuda_driver() {
        for backend in ["cuda", "sycl:driver"] {
            super::assert_example_runs(backend);
            super::assert_files_give_inputs_and_answers(backend);
        }
    }
}
