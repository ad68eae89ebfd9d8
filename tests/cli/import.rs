//! `import`, on files written here in each program's layout.

use records::{Quantity, Run, Status};
use serde_json::json;

use crate::support::Scratch;

fn import_from(scratch: &Scratch, name: &str) -> Run {
    let reply = scratch.call(&format!("import {name} --out run"));
    assert_eq!(reply.code(), 0, "{}", reply.stderr);
    Run::open(&scratch.path("run")).unwrap()
}

fn import(text: &str) -> Run {
    let scratch = Scratch::bare();
    scratch.write("results", text);
    import_from(&scratch, "results")
}

/// Each case's name, status and round values.
fn outline(run: &Run) -> Vec<(&str, Status, Vec<f64>)> {
    run.cases.iter().map(|it| (it.case.name.as_str(), it.status(), it.round_values())).collect()
}

#[test]
fn a_spreadsheets_csv_reads_as_the_clean_one() {
    let clean = import("case,round,time_s\na,1,0.0015\na,1,0.0025\na,2,0.004\nb,1,1.25\n");
    assert_eq!(
        outline(&clean),
        [("a", Status::Ok, vec![0.002, 0.004]), ("b", Status::Ok, vec![1.25])]
    );
    let saved = "\u{feff}Timings;;\r\n\r\nRound;CASE;Time (ms)\r\n1;a;1,5\r\n1;a;2,5\r\n;;\r\n2;a;4\r\n1;b;1250";
    assert_eq!(import(saved).cases, clean.cases);
}

#[test]
fn names_that_differ_only_in_letter_case_are_pointed_out() {
    let scratch = Scratch::bare();
    scratch.write("times.csv", "case,round,time_s\ngemm,1,2\nGemm,2,3\n");
    let reply = scratch.call("import times.csv --out run");
    reply.exits(0).says("line 3: `Gemm` and `gemm` differ only in letter case");
    assert_eq!(scratch.open("run").cases.len(), 2);
}

#[test]
fn bad_files_are_refused_with_the_file_the_place_and_the_cause() {
    let google =
        |row: &str| format!(r#"{{"context": {{}}, "benchmarks": [{{"name": "a", {row}}}]}}"#);
    let stencil = "Parallel Research Kernels\nC++11 Stencil execution\nSolution validates\n";
    let rate = "Rate (MFlops/s): 10 Avg time (s): 0.125";
    for (text, expected) in [
        ("case,round,time_s\na,1,-2\n", ", line 2: the time -2 is negative"),
        ("case,round,time_s\na,1,0\n", ", line 2: the time is 0"),
        ("case,round,time_s\na,1,\n", ", line 2: the time is empty"),
        ("case,round,time\na,1,2\n", ", line 1: the column `time` has no known unit"),
        ("case,round,Backend,time_s\na,1,cuda,2\na,1,sycl,3\n", ", line 3: the `backend` differs"),
        (
            "case,round,variant,time_s\na,1,,2\na,2,x,2\na,3,y,3\n",
            ", line 4: the `variant` differs",
        ),
        ("case,time_s\na,2\n", ", line 1: there is no column `round`"),
        ("case,round,time_s,time_ms\na,1,2,2000\n", ", line 1: there are several columns"),
        ("case,round,time_s\na,1,2\na,2", ", line 3: the row ends before"),
        ("case,round,time_ms\na,1,125.3\na,2,1", ", line 3: the file seems truncated"),
        ("case,round,time_s\n", " holds no results"),
        ("", " holds no results"),
        ("hello\n", " is in no format"),
        ("{\"benchmarks\": [\n{\"name\": \"a", ", line 2, column 11: the file is truncated"),
        (&google(r#""real_time": 2"#), ", benchmarks[0] (`a`): the time has no unit"),
        (
            &google(r#""real_time": -2, "time_unit": "ns""#),
            ", benchmarks[0] (`a`): the time -2 is negative",
        ),
        (
            r#"{"results": [{"command": "a", "times": [-1]}]}"#,
            ", results[0]: the time -1 is negative",
        ),
        (
            r#"{"schema_version": 3, "results": [{"command": "a"}]}"#,
            ", results[0]: in hyperfine's schema_version 3",
        ),
        (
            &format!("Solution validates\n{rate}\n{stencil}"),
            ", line 1: this run lacks its first line",
        ),
        (stencil, ", line 3: the file is truncated"),
        (&format!("{stencil}Rate (MFlops/s): 10 Avg ti"), ", line 4: the time is missing"),
        (
            &format!("{stencil}{rate}\n{stencil}{}", &rate[..rate.len() - 2]),
            ", line 8: the file is truncated",
        ),
        ("BabelStream\nVersion: 4.0\n", ", line 2: the file is truncated"),
        ("Function MB/s Min (sec) Max Average\nCopy 1000.0 0.1", ", line 2: the row of Copy needs"),
        (
            "function,n_elements,sizeof,bandwidth\nCopy,1,8,2\n",
            ", line 1: there is no bandwidth with a unit",
        ),
    ] {
        let scratch = Scratch::bare();
        scratch.write("bad.txt", text);
        let reply = scratch.call("import bad.txt --out run");
        assert!(reply.stderr.contains(&format!("bad.txt{expected}")), "{text}: {}", reply.stderr);
        assert!(reply.code() == 2 && !scratch.path("run").exists());
    }
}

#[test]
fn google_benchmark_rows_of_every_kind() {
    let run = import(
        r#"{"context": {}, "benchmarks": [
        {"name": "NaN_mean", "real_time": 2, "time_unit": "ms", "ratio": NaN, "peak": -Infinity},
        {"name": "broken", "error_occurred": true, "error_message": "no", "real_time": 0, "time_unit": "ns"},
        {"name": "idle", "skipped": true, "skip_message": "no", "real_time": 0, "time_unit": "ns"},
        {"name": "brief_mean", "run_name": "brief", "run_type": "aggregate", "aggregate_name": "mean",
         "repetitions": 9, "real_time": 4, "time_unit": "us"},
        {"name": "brief_cv", "run_name": "brief", "run_type": "aggregate", "aggregate_name": "cv",
         "real_time": 0.01, "time_unit": "us"},
        {"name": "sort_BigO", "run_type": "aggregate", "aggregate_name": "BigO", "real_coefficient": 3}]}"#,
    );
    let expected = [
        ("NaN_mean", Status::Ok, vec![0.002]),
        ("broken", Status::Failed, vec![]),
        ("idle", Status::Unsupported, vec![]),
        ("brief", Status::Ok, vec![4e-6]),
    ];
    assert_eq!(outline(&run), expected);
}

#[test]
fn hyperfine_of_both_layouts() {
    let time =
        |value| json!({"time_wall_clock": {"value": value, "unit": "second"}, "exit_code": 0});
    let new = json!({"schema_version": 2, "results": [{"command": "a", "measurements": [time(1), time(2)]}]});
    assert_eq!(outline(&import(&new.to_string())), [("a", Status::Ok, vec![1.0, 2.0])]);
    let old = json!({"results": [
        {"command": "a", "times": [1, 2], "exit_codes": [0, 1]},
        {"command": "b", "times": [0.0, 2], "parameters": {"n": "7"}},
    ]});
    let run = import(&old.to_string());
    assert_eq!(
        outline(&run),
        [("a", Status::Failed, vec![]), ("b (n=7)", Status::Ok, vec![0.0, 2.0])]
    );
    assert_eq!(run.cases[1].case.quantity, Quantity::TimeDifference);
}

#[test]
fn nvbench_samples_count_only_if_they_are_this_runs() {
    let state = json!({"name": "Device=0", "summaries": [
        {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "2"}]},
        {"tag": "nv/json/bin:nv/cold/sample_times",
         "data": [{"name": "filename", "value": "far/out.json-bin/0.bin"}, {"name": "size", "value": "3"}]},
    ]});
    let thrown =
        json!({"name": "T=F16", "is_skipped": true, "skip_reason": "Unexpected error: bad"});
    let file = json!({"meta": {"version": {"json": {"major": 1}}}, "devices": [],
                      "benchmarks": [{"name": "a", "states": [state, thrown]}]});
    for (samples, value) in [([1_f32, 1.0, 4.0], 1.0), ([5.0, 5.0, 5.0], 2.0)] {
        let scratch = Scratch::bare();
        scratch.write("renamed.json", file.to_string());
        scratch.write("out.json-bin/0.bin", samples.map(f32::to_le_bytes).concat());
        let expected =
            [("a/Device=0", Status::Ok, vec![value]), ("a/T=F16", Status::Failed, vec![])];
        assert_eq!(outline(&import_from(&scratch, "renamed.json")), expected);
    }
}

#[test]
fn criterion_folders_are_rounds_and_their_old_baselines_are_not() {
    let scratch = Scratch::bare();
    for (folder, time) in [("all/1/fib/new", 2e9), ("all/1/fib/base", 9e9), ("all/2/fib/new", 4e9)]
    {
        scratch.write(
            &format!("{folder}/sample.json"),
            json!({"iters": [2], "times": [time]}).to_string(),
        );
        scratch
            .write(&format!("{folder}/benchmark.json"), r#"{"group_id": "fib", "value_str": "9"}"#);
    }
    assert_eq!(outline(&import_from(&scratch, "all")), [("fib/9", Status::Ok, vec![1.0, 2.0])]);
}

#[test]
fn babelstream_runs_between_their_chatter() {
    let block = |complaint: &str, kernel: &str, megabytes: u32| {
        format!(
            "Using CUDA device H100\nDriver: 12080\nphase,n_elements,sizeof,max_mbytes_per_sec,runtime\n\
             Init,1000000,8,1,1\nRead,1000000,8,1,1\n{complaint}\
             function,num_times,n_elements,sizeof,max_mbytes_per_sec,min_runtime,max_runtime,avg_runtime\n\
             {kernel},100,1000000,8,{megabytes},0,0,0\n"
        )
    };
    let blocks = [
        block("", "Copy", 16),
        block("Validation failed on a[]\n", "Add", 9),
        block("", "Copy", 8),
    ];
    let expected = [
        ("Copy/element_bytes=8 elements=1000000", Status::Ok, vec![1.0, 2.0]),
        ("Add/element_bytes=8 elements=1000000", Status::WrongAnswer, vec![]),
    ];
    assert_eq!(outline(&import(&blocks.concat())), expected);
    let added = "link,rep,function,n_elements,sizeof,max_GB_per_sec\n\
                 tcp,1,Dot,125000000,8,1\ntcp,2,Dot,125000000,8,2\nshm,1,Dot,125000000,8,4\n";
    let rounds: Vec<_> = import(added).cases.iter().map(|it| it.round_values()).collect();
    assert_eq!(rounds, [vec![2.0, 1.0], vec![0.5]]);
}

#[test]
fn babelstream_text_in_other_units() {
    let run = import(
        "BabelStream\nNumber of elements: 1048576\nPrecision: float\nArray size: 4.0 MiB\n\
         Function    MiB/s       Min (sec)   Max         Average\n\
         Nstream     16000000.0000.00000     0.00000     0.00000\n",
    );
    assert_eq!(run.cases[0].round_values(), [1e-6]);
}

#[test]
fn prk_gives_a_time_only_with_a_valid_solution() {
    let start =
        "Parallel Research Kernels\nC++11/SYCL STREAM triad: A = B + scalar * C\nVector length =";
    let run = import(&format!(
        "{start} 1\nSolution validates\n32B Rate (MB/s): 4 Avg time (s): 0.5\n\
         Solution validates\n64B Rate (MB/s): 4 Avg time (s): 1\n\
         {start} 2\nERROR: solution did not validate\n{start} 3\nRate (MB/s): 4 Avg time (s): 1\n"
    ));
    let expected = [
        ("prk-nstream/sycl/n=1 precision=32B", Status::Ok, vec![0.5]),
        ("prk-nstream/sycl/n=1", Status::Ok, vec![1.0]),
        ("prk-nstream/sycl/n=2", Status::Failed, vec![]),
        ("prk-nstream/sycl/n=3", Status::Failed, vec![]),
    ];
    assert_eq!(outline(&run), expected);
}
