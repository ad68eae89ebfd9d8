//! The parent's side: starting a worker, asking it, and ending it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use kernels::Failure;
use records::Status;
use serde::de::DeserializeOwned;

use super::{Request, SUBCOMMAND};
use crate::interrupt::{Interrupt, Interrupted, POLL};

/// Of a worker's messages, only the end is kept, to explain a crash.
const KEPT_MESSAGE_BYTES: usize = 2000;
const EXIT_GRACE: Duration = Duration::from_secs(5);

pub struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
    last_words: Receiver<String>,
    interrupt: Interrupt,
    is_alive: bool,
}

impl Worker {
    pub fn start(interrupt: &Interrupt) -> anyhow::Result<Self> {
        // By this name the program is found even after it was rebuilt or moved during a run.
        let mut command = Command::new(if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        });
        // A group of its own: Ctrl-C reaches only the parent, and a kill reaches compilers too.
        command
            .arg0("bench-suite")
            .arg(SUBCOMMAND)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot start a worker process")?;
        let (Some(requests), Some(output), Some(messages)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };

        let (reply, replies) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| reply.send(line))
        });
        let (say, last_words) = mpsc::channel();
        thread::spawn(move || say.send(tail(messages)));
        Ok(Self {
            child,
            requests,
            replies,
            last_words,
            interrupt: interrupt.clone(),
            is_alive: true,
        })
    }

    pub fn is_alive(&self) -> bool {
        self.is_alive
    }

    /// A worker that overruns `limit` is killed. After that, or a crash, it is no longer alive.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        limit: Duration,
    ) -> Result<Result<T, Failure>, Interrupted> {
        // A failed write means a dead worker, which the wait below finds.
        let _ = self.send(request);
        let start = Instant::now();
        loop {
            match self.replies.recv_timeout(POLL) {
                Ok(line) => {
                    return Ok(serde_json::from_str(&line).unwrap_or_else(|_| Err(self.death())));
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(Err(self.death())),
                Err(RecvTimeoutError::Timeout) if start.elapsed() > limit => {
                    let _ = self.kill();
                    return Ok(Err(Failure::new(
                        Status::TimedOut,
                        format!(
                            "no result within the time limit of {}",
                            humantime::format_duration(limit)
                        ),
                    )));
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.interrupt.check().inspect_err(|_| drop(self.kill()))?
                }
            }
        }
    }

    fn send(&mut self, request: &Request) -> io::Result<()> {
        self.requests.write_all((serde_json::to_string(request)? + "\n").as_bytes())
    }

    fn kill(&mut self) -> io::Result<std::process::ExitStatus> {
        if std::mem::take(&mut self.is_alive) {
            // SAFETY: a plain system call. The child is not yet reaped, so the group is still its own.
            unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
        }
        self.child.wait()
    }

    fn death(&mut self) -> Failure {
        let ending =
            self.kill().map_or_else(|error| error.to_string(), |status| status.to_string());
        let last_words = self.last_words.recv_timeout(EXIT_GRACE).unwrap_or_default();
        Failure::new(
            Status::Crashed,
            format!("the worker process ended with {ending}\n{last_words}").trim_end(),
        )
    }
}

impl Drop for Worker {
    /// Waits until it has gone, so that it no longer holds the device when the next one starts.
    fn drop(&mut self) {
        if self.is_alive && self.send(&Request::Exit).is_ok() {
            let _ = self.last_words.recv_timeout(EXIT_GRACE);
        }
        let _ = self.kill();
    }
}

fn tail(mut messages: impl Read) -> String {
    let (mut kept, mut chunk) = (VecDeque::new(), [0; 8192]);
    while let Ok(length @ 1..) = messages.read(&mut chunk) {
        kept.extend(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_MESSAGE_BYTES));
    }
    String::from_utf8_lossy(kept.make_contiguous()).into_owned()
}
