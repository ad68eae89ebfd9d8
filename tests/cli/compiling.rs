//! Compilers that hang, and the cache, with a script in the place of nvcc.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::interruptions::{send, wait_until};
use crate::support::{Finished, Scratch};

/// Its binary is its arguments. It notes each probe that it builds, and never finishes one of them.
const NVCC: &str = r#"#!/bin/sh
case "$*" in
--version) echo "Cuda compilation tools, release 13.0, V13.0.1"; exit ;;
*FAULT=hang*) : > "$TMPDIR/half.ptx"; /bin/sleep 600 & echo $! > "$NOTES/hung"; wait ;;
*FAULT=*) echo "$*" >> "$NOTES/built" ;;
esac
echo "$*" > kernel.cubin
"#;

fn machine(faults: &str, compile_time_limit: &str) -> Scratch {
    let scratch = Scratch::bare();
    scratch.write_program("bin/nvcc", NVCC);
    fs::create_dir(scratch.path("tmp")).unwrap();
    scratch.write(
        "suite.toml",
        format!(
            "[[experiment]]\nname = 'p'\nworkload = 'probe'\nbackends = 'cuda:nvcc'\n\
             sweep.fault = {faults}\nmeasure.compile_time_limit = '{compile_time_limit}'"
        ),
    );
    scratch
}

fn build(scratch: &Scratch, out: &str) -> Command {
    let mut command = scratch.command(&["build", "suite.toml", "--arch", "sm_90", "--out", out]);
    command.envs(
        [("PATH", "bin"), ("TMPDIR", "tmp"), ("NOTES", "")]
            .map(|(name, folder)| (name, scratch.path(folder))),
    );
    command
}

fn notes(scratch: &Scratch, name: &str) -> Vec<String> {
    fs::read_to_string(scratch.path(name)).unwrap_or_default().lines().map(str::to_owned).collect()
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Each probe's binary in a folder of kernels, in order.
fn probes(folder: &Path) -> Vec<String> {
    let texts = files_in(folder).filter_map(|path| fs::read_to_string(path).ok());
    let mut probes: Vec<String> = texts.filter(|text| text.contains("FAULT=")).collect();
    probes.sort();
    probes
}

fn assert_nothing_is_left(scratch: &Scratch) {
    let hung = format!("/proc/{}/cwd", notes(scratch, "hung")[0]);
    wait_until("the compiler end", || fs::read_link(&hung).is_err());
    wait_until("its files go", || files_in(&scratch.path("tmp")).count() == 0);
}

#[test]
fn a_compiler_that_never_finishes_costs_one_kernel() {
    let scratch = machine("['none', 'hang', 'nan']", "4s");
    let finished = Finished::of(&mut build(&scratch, "out"));
    finished.exits(1).says("fault=hang microseconds=1000: no result within the time limit of 4s");
    assert_eq!(probes(&scratch.path("out")).len(), 2);
    assert_nothing_is_left(&scratch);
}

#[test]
fn no_compiler_and_none_of_its_files_outlives_a_signal() {
    for signal in [libc::SIGINT, libc::SIGKILL] {
        let scratch = machine("'hang'", "10min");
        let mut child = build(&scratch, "out").stderr(Stdio::null()).spawn().unwrap();
        wait_until("the compiler", || !notes(&scratch, "hung").is_empty());
        send(child.id(), signal);
        child.wait().unwrap();
        assert_nothing_is_left(&scratch);
    }
}

#[test]
fn builds_share_the_cache_at_the_same_time() {
    let scratch = machine("['none', 'nan', 'unwritten', 'crash']", "5min");
    let start = |out| build(&scratch, out).stdout(Stdio::null()).spawn().unwrap();
    for mut child in ["a", "b", "c"].map(start) {
        assert!(child.wait().unwrap().success());
    }
    let built = notes(&scratch, "built");
    Finished::of(&mut build(&scratch, "later")).exits(0);
    assert_eq!(notes(&scratch, "built"), built);
    let cached = probes(&scratch.path("cache"));
    assert_eq!(cached.len(), 4);
    for out in ["a", "b", "c", "later"] {
        assert_eq!(probes(&scratch.path(out)), cached);
    }
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let scratch = machine("'none'", "5min");
    Finished::of(&mut build(&scratch, "first")).exits(0);
    for (extension, out, builds) in [("bin", "second", 2), ("json", "third", 3)] {
        for path in files_in(&scratch.path("cache")) {
            if path.extension().is_some_and(|found| found == extension) {
                fs::write(&path, &fs::read(&path).unwrap()[..10]).unwrap();
            }
        }
        Finished::of(&mut build(&scratch, out)).exits(0);
        assert_eq!(notes(&scratch, "built").len(), builds);
        assert_eq!(probes(&scratch.path(out)), probes(&scratch.path("first")));
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_no_fault_of_a_kernel() {
    let scratch = machine("['none', 'nan']", "5min");
    for variable in ["BENCH_SUITE_CACHE", "TMPDIR"] {
        let mut command = build(&scratch, "out");
        let finished = Finished::of(command.env(variable, scratch.path("suite.toml/below")));
        assert!(!finished.exits(2).says(variable).stderr.contains("fault="));
    }
}

#[test]
#[ignore = "needs DPC++"]
fn a_suite_of_searches_alone_takes_its_sycl_runtime_along() {
    let scratch = Scratch::with_toolchains();
    scratch
        .write("suite.toml", "[[experiment]]\nname = 'p'\nworkload = 'gemm'\nspace.bk = [8, 16]");
    scratch.build("suite.toml", "sycl:icpx").exits(0);
    assert!(files_in(&scratch.path("built")).any(|path| path.is_dir()));
}
