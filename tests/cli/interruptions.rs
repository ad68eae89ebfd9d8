//! A run loses nothing, whatever ends it, and `--resume` completes it.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use records::{Entry, Run, Status};

use crate::measuring::probe_suite;
use crate::support::Scratch;

const RUN: [&str; 4] = ["run", "suite.toml", "--out", "run"];
const RESUME: [&str; 5] = ["run", "suite.toml", "--out", "run", "--resume"];

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "never saw {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn finished_rounds(scratch: &Scratch) -> usize {
    Run::open(&scratch.path("run"))
        .map_or(0, |run| run.cases.iter().map(|result| result.rounds.len()).sum())
}

/// Starts a run of several seconds, and returns once some of it is done.
fn start_long_run(scratch: &Scratch) -> Child {
    scratch.write(
        "suite.toml",
        probe_suite("cpu", "{ microseconds = [20_000, 20_001, 20_002, 20_003] }"),
    );
    let child = scratch.command(&RUN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("two results", || finished_rounds(scratch) >= 2);
    child
}

pub fn send(process: u32, signal: i32) {
    // SAFETY: a plain system call, on a process of this test that has not been reaped.
    assert_eq!(unsafe { libc::kill(process as i32, signal) }, 0);
}

fn processes_in(scratch: &Scratch) -> Vec<u32> {
    let folder = scratch.path("").canonicalize().unwrap();
    let is_here = |process: &fs::DirEntry| {
        fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == folder)
    };
    let processes = fs::read_dir("/proc").unwrap().flatten().filter(is_here);
    processes.filter_map(|process| process.file_name().to_str()?.parse().ok()).collect()
}

/// Starts a run, and returns once its worker is in a kernel that never ends.
fn start_hung_run(scratch: &Scratch) -> Child {
    scratch.write("suite.toml", probe_suite("cpu", "{ fault = \"hang\" }").replace("5s", "10min"));
    let child = scratch.command(&RUN).stderr(Stdio::null()).spawn().unwrap();
    wait_until("a worker", || processes_in(scratch).len() == 2);
    std::thread::sleep(Duration::from_millis(300));
    child
}

fn rewrite(scratch: &Scratch, change: impl FnOnce(&mut Run)) -> Run {
    let mut run = scratch.open("run");
    change(&mut run);
    fs::remove_dir_all(scratch.path("run")).unwrap();
    run.save(&scratch.path("run")).unwrap();
    run
}

/// Every earlier result is still there, and every case has each round once.
fn assert_resumes(scratch: &Scratch) {
    let before = scratch.open("run");
    scratch.run(&RESUME).exits(0);
    let after = scratch.open("run");
    assert!(after.is_complete());
    for (before, after) in before.cases.iter().zip(&after.cases) {
        assert!(before.rounds.iter().all(|round| after.rounds.contains(round)));
    }
    assert!(
        after.cases.iter().all(|result| result.rounds.iter().map(|(round, _)| *round).eq(0..3))
    );
}

#[test]
fn a_signal_keeps_every_finished_result() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let scratch = Scratch::bare();
        let mut child = start_long_run(&scratch);
        send(child.id(), signal);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert!((2..12).contains(&finished_rounds(&scratch)));
        scratch.run(&["report", "run", "--format", "markdown"]).exits(0).prints("Partial run");
        assert_resumes(&scratch);
    }
}

#[test]
fn no_worker_outlives_a_killed_run() {
    let scratch = Scratch::bare();
    let mut child = start_hung_run(&scratch);
    send(child.id(), libc::SIGKILL);
    child.wait().unwrap();
    wait_until("the worker end", || processes_in(&scratch).is_empty());
}

#[test]
fn a_signal_to_every_process_as_from_slurm_fails_no_case() {
    let scratch = Scratch::bare();
    let mut child = start_hung_run(&scratch);
    let worker = processes_in(&scratch).into_iter().find(|process| *process != child.id());
    send(worker.unwrap(), libc::SIGTERM);
    wait_until("the worker end", || processes_in(&scratch).len() == 1);
    send(child.id(), libc::SIGTERM);
    child.wait().unwrap();
    assert_eq!(scratch.open("run").cases[0].status(), Status::Pending);
}

#[test]
fn a_full_disk_keeps_every_finished_result() {
    let scratch = Scratch::bare();
    scratch.write(
        "suite.toml",
        probe_suite("cpu", "{ microseconds = [1, 2, 3, 4] }").replace("[[", "max_samples = 7\n[["),
    );
    let mut command = scratch.command(&RUN);
    let limit_file_size = || {
        let limit = libc::rlimit { rlim_cur: 3500, rlim_max: 3500 };
        // SAFETY: both calls are safe between fork and exec, and `limit` outlives its call.
        unsafe {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
        }
        Ok(())
    };
    // SAFETY: the closure neither allocates nor locks.
    let output = unsafe { command.pre_exec(limit_file_size) }.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2)
            && message.contains("cannot write to")
            && message.contains("--resume"),
        "{message}"
    );
    assert!(finished_rounds(&scratch) > 0);
    assert_resumes(&scratch);
}

#[test]
fn a_log_cut_at_any_byte_of_its_last_record_opens_and_resumes() {
    let scratch = Scratch::bare();
    scratch
        .measure(&probe_suite("cpu", "{ microseconds = 1 }").replace("[[", "max_samples = 2\n[["))
        .exits(0);
    let text = fs::read_to_string(scratch.path("run/results.jsonl")).unwrap();
    let (last, end) = (text.rfind("{\"round\":{").unwrap(), text.find("{\"session\"").unwrap());
    let manifest = scratch.open("run").manifest;
    for cut in last..end {
        scratch.write("run/results.jsonl", &text[..cut]);
        assert_eq!(finished_rounds(&scratch), 2);
        if cut % 100 == 0 {
            assert_resumes(&scratch);
        } else {
            let mut writer = records::Writer::resume(&scratch.path("run"), &manifest).unwrap();
            writer.append(serde_json::from_str(&text[last..end]).unwrap()).unwrap();
            assert_eq!(fs::read_to_string(scratch.path("run/results.jsonl")).unwrap(), text[..end]);
        }
    }
}

#[test]
fn resuming_measures_again_only_what_is_stale() {
    let scratch = Scratch::bare();
    scratch.measure(&probe_suite("cpu", "{ microseconds = [1, 2, 3] }")).exits(0);
    // As if the second case had been measured from another source, and the third by another compiler.
    let earlier = rewrite(&scratch, |earlier| {
        earlier.cases[1].case.source_hash = "older".to_owned();
        let mut setup = earlier.setups[0].clone();
        setup.compiler.as_mut().unwrap().version = "1.0".to_owned();
        earlier.setups.push(setup);
        earlier.cases[2].case.setup = 1;
    });

    scratch.run(&RESUME).exits(0);
    let resumed = scratch.open("run");
    let unchanged: Vec<bool> = earlier
        .cases
        .iter()
        .zip(&resumed.cases)
        .map(|(earlier, resumed)| earlier.rounds == resumed.rounds)
        .collect();
    assert_eq!((unchanged, resumed.cases.len()), (vec![true, false, false], 3));
    assert!(
        resumed.cases.iter().all(|result| result.case.setup == 0 && result.status() == Status::Ok)
    );
    let log = fs::read_to_string(scratch.path("run/results.jsonl")).unwrap();
    assert_eq!(
        log.lines()
            .filter(|line| matches!(serde_json::from_str(line).unwrap(), Entry::Stale { .. }))
            .count(),
        2
    );
}

#[test]
fn resuming_withdraws_what_is_no_longer_in_the_plan() {
    let scratch = Scratch::bare();
    scratch
        .measure(&probe_suite("cpu", "{ microseconds = [1, 2] }").replace("sweep", "space"))
        .exits(0);
    let finished = scratch.open("run");
    rewrite(&scratch, |run| {
        let (mut finalist, mut unmeasured) = (run.cases[2].clone(), run.cases[2].clone());
        finalist.case.name = "the leader of an earlier search".to_owned();
        unmeasured.case.name = "a case of another toolchain".to_owned();
        unmeasured.rounds.clear();
        run.cases.extend([finalist, unmeasured]);
    });
    scratch.run(&RESUME).exits(0);
    let resumed = scratch.open("run");
    assert!(resumed.is_complete());
    assert_eq!((resumed.cases, resumed.searches), (finished.cases, finished.searches));
}

#[test]
fn a_run_goes_on_with_more_back_ends_and_never_with_fewer() {
    let scratch = Scratch::bare();
    let suite = probe_suite("cpu", "{ microseconds = 1 }").replace("\"cpu\"", "['cuda', 'cpu']");
    scratch.measure(&suite).exits(0);
    let missing = scratch.open("run").manifest.missing_backends;
    rewrite(&scratch, |run| {
        drop(run.manifest.missing_backends.insert("cpu".into(), "none".into()))
    });
    scratch.run(&RESUME).exits(0);
    assert_eq!(scratch.open("run").manifest.missing_backends, missing);

    let begun_with_cuda = rewrite(&scratch, |run| run.manifest.missing_backends.clear());
    scratch.run(&RESUME).exits(2).says("was begun with cuda");
    assert_eq!(scratch.open("run"), begun_with_cuda);
}

#[test]
fn a_run_is_never_overwritten_and_has_one_writer() {
    let scratch = Scratch::bare();
    let mut child = start_long_run(&scratch);
    send(child.id(), libc::SIGSTOP);
    scratch.run(&RESUME).exits(2).says("another bench-suite is writing");
    scratch.run(&RUN).exits(2).says("never overwritten");
    send(child.id(), libc::SIGCONT);
    assert!(child.wait().unwrap().success());

    let finished = scratch.open("run");
    scratch.run(&RUN).exits(2).says("never overwritten");
    scratch
        .run(&[&RESUME[..], &["--filter", "20001"]].concat())
        .exits(2)
        .says("another --backend, --filter");
    scratch.write("suite.toml", probe_suite("cpu", "{}"));
    scratch.run(&RESUME).exits(2).says("before it was edited");
    assert_eq!(scratch.open("run"), finished);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Scratch::bare().command(&["list"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}
