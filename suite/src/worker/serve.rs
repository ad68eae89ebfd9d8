//! The worker's side.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::{OnceLock, mpsc};
use std::thread;

use kernels::compile::{Artifact, Store};
use kernels::{Bench, Failure, OCCUPANCY, Point};
use serde::Serialize;

use super::{Measured, Method, Request};
use crate::Suite;

static SCRATCH: OnceLock<PathBuf> = OnceLock::new();
/// A compiler that still runs may add a file while its folder is being removed.
const REMOVAL_ATTEMPTS: usize = 5;

pub fn serve() -> anyhow::Result<()> {
    let mut replies = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    // What a kernel or a runtime prints must not be taken for a reply.
    // SAFETY: both descriptors are open, and stay so.
    unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) };

    let mut state = State::default();
    for line in requests() {
        let reply = match serde_json::from_str(&line)? {
            Request::Compile { toolchain, programs, store, scratch } => {
                let _ = tempfile::env::override_temp_dir(SCRATCH.get_or_init(|| scratch));
                encode(toolchain.compile(&programs, &Store::at(&store)))
            }
            Request::Open { lane, ordinal, support, seed } => {
                let device = kernels::device::open(lane, ordinal, support.as_ref());
                encode(device.map(|device| {
                    state.bench.insert(Bench::new(device, seed)).device.description()
                }))
            }
            Request::Learn { file, folder } => encode(
                Suite::parse(file, &folder)
                    .map(|suite| state.suite = Some(suite))
                    .map_err(Failure::launch),
            ),
            Request::Measure { point, artifacts, method } => {
                encode(state.measure(&point, artifacts, method))
            }
            Request::Exit => break,
        }?;
        replies.write_all(&reply)?;
    }
    // The system frees it all at once, and some runtimes crash when they are taken apart.
    std::mem::forget(state);
    Ok(())
}

#[derive(Default)]
struct State {
    bench: Option<Bench>,
    suite: Option<Suite>,
}

impl State {
    fn measure(
        &mut self,
        point: &Point,
        artifacts: HashMap<String, Artifact>,
        method: Method,
    ) -> Result<Measured, Failure> {
        let workload = self.suite.as_ref().and_then(|suite| suite.workload(&point.workload));
        let unprepared = || Failure::launch("the worker was not prepared for this case");
        let (bench, workload) = self.bench.as_mut().zip(workload).ok_or_else(unprepared)?;
        bench.artifacts = artifacts;
        let (sampling, higher_occupancy) = match method {
            Method::Sample { sampling, higher_occupancy } => (sampling, higher_occupancy),
            Method::Online { run, remembered, seed } => {
                return run.measure(bench, workload.as_ref(), point, remembered.as_ref(), seed);
            }
        };
        let mut job = workload.job(point).map_err(Failure::launch)?;
        let merged = higher_occupancy.and_then(|percent| {
            let mut higher = point.clone();
            higher.parameters.insert(OCCUPANCY.to_owned(), percent.into());
            bench.merge(job.as_mut(), workload.job(&higher).ok()?.as_mut(), percent)
        });
        Ok((merged.unwrap_or_else(|| bench.measure(job.as_mut(), &sampling)), None))
    }
}

fn encode<T: Serialize>(reply: Result<T, Failure>) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&reply)?;
    line.push(b'\n');
    Ok(line)
}

/// The lines of standard input. It closes only when the parent is gone, however that came about;
/// the worker then kills its process group, so that no hung kernel or compiler outlives the run.
fn requests() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lock().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        if let Some(scratch) = SCRATCH.get() {
            let _ = (0..REMOVAL_ATTEMPTS).find(|_| fs::remove_dir_all(scratch).is_ok());
        }
        // SAFETY: a plain system call. It names the group that this process leads, if it leads one.
        unsafe { libc::killpg(std::process::id() as libc::pid_t, libc::SIGKILL) };
    });
    receiver
}
