//! The `jacobi` and `convolution` workloads.

use records::Status;

use crate::support::Scratch;

fn convolution(filter: &str, more: &str) -> String {
    format!(
        "[[experiment]]\nname = \"c\"\nworkload = \"convolution\"\nproblem = {{ rows = 37, columns = 70, filter = {filter} }}\n\
         measure = {{ rounds = 1, max_samples = 1, cache = \"warm\", time_cap = \"0s\" }}\n{more}"
    )
}

#[test]
fn the_papers_stencil_space_has_its_published_number_of_points() {
    let scratch = Scratch::bare();
    for (threads, points) in [(512, 200), (1024, 264)] {
        let suite = format!(
            "[[experiment]]\nname = \"j\"\nworkload = \"jacobi\"\nbackends = \"cpu\"\n\
             sweep = {{ bm = [16, 32, 64], bn = [32, 64, 128], bk = [0, 1, 2, 8], tm = [1, 2, 4], tn = [1, 2, 4] }}\n\
             constraints = \"(bm / tm) * (bn / tn) <= {threads}\""
        );
        scratch.write("suite.toml", suite);
        let listed = scratch.run(&["run", "suite.toml", "--dry-run"]).exits(0).stdout;
        assert_eq!(listed.matches("j/published/cpu/").count(), points);
    }
}

#[test]
fn a_filter_file_lies_beside_its_suite_and_its_coefficients_name_the_case() {
    let scratch = Scratch::bare();
    scratch.write("study/edges.txt", "\u{feff}# Sobel\r\n-1,-2,-1\r\n\r\n0\t0\t0\r\n1 2 1\r\n");
    scratch.write("study/blur.csv", "0,5;1;0,25\n2;4;-2\n1;3;1/8\n");
    let filters = r#"["edges.txt", "Sobel", "blur.csv", "0.5 1 0.25; 2 4 -2; 1 3 0.125"]"#;
    scratch.write("study/suite.toml", convolution(filters, "backends = \"cpu\""));
    scratch.run(&["run", "study/suite.toml", "--out", "run"]).exits(0);

    let run = scratch.open("run");
    assert!(run.cases.iter().all(|result| result.status() == Status::Ok));
    let mut filters: Vec<_> =
        run.cases.iter().map(|result| result.case.problem["filter"].to_string()).collect();
    filters.sort();
    assert_eq!(filters, ["0.5,1,0.25,2,4,-2,1,3,0.125", "sobel"]);
}

#[test]
fn a_bad_filter_is_shown_at_its_line() {
    let scratch = Scratch::bare();
    scratch.write("short.txt", "1 2 3\n4 5\n7 8 9\n");
    for (filter, fault) in [
        ("\"short.txt\"", "line 2 has 2 numbers"),
        ("\"sobol\"", "A filter is `sobel`, `dense`"),
        ("\"1 2 3\"", "3 numbers, not 9"),
        ("[1, 2, 1, 2, 4, 2, 1, 2, 1]", "in quotes"),
    ] {
        scratch.write("suite.toml", convolution(filter, ""));
        scratch.run(&["check", "suite.toml"]).exits(2).says("suite.toml:4").says(fault);
    }
}

/// Arrays this large are written past the cache, and rows this long are taken in strips.
#[test]
fn the_host_kernels_are_right_where_they_stream() {
    let scratch = Scratch::bare();
    let experiment = |workload: &str, problem: &str| {
        format!(
            "[[experiment]]\nname = \"{workload}\"\nworkload = \"{workload}\"\nvariants = \"tuned\"\nproblem = {problem}\n"
        )
    };
    let suite = [
        "[measure]\nrounds = 1\nmax_samples = 1\ncache = \"warm\"\ntime_cap = \"0s\"\n",
        &experiment("convolution", "{ rows = 257, columns = 16411, filter = \"dense\" }"),
        &experiment("prk-stencil", "{ n = 2237, radius = 5, iterations = 1 }"),
    ];
    scratch.measure(&suite.concat()).exits(0).prints("2 ok");
}

#[test]
#[ignore = "needs DPC++"]
fn the_specialization_constant_is_native_on_the_cpu_device() {
    let scratch = Scratch::with_toolchains();
    let sweep = "sweep.coefficients = [\"argument\", \"specialized\"]";
    scratch.write("suite.toml", convolution("[\"sobel\", \"dense\"]", sweep));
    scratch.run(&["run", "suite.toml", "--backend", "sycl:icpx", "--out", "run"]).exits(0);
    let run = scratch.open("run");
    assert_eq!(run.cases.len(), 4);
    for result in &run.cases {
        let is_specialized = result.case.parameters["coefficients"] == "specialized".into();
        let kind = result.outcomes().next().unwrap().facts.get("specialization");
        assert_eq!(result.status(), Status::Ok);
        assert_eq!(kind.map(String::as_str), is_specialized.then_some("native"));
    }
}
