//! Compiling ahead of measurement: in parallel, in worker processes, into the cache.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Context;
use kernels::compile::{Artifact, CacheUse, Store, Toolchain};
use kernels::{Failure, Program};
use records::Status;
use tempfile::TempDir;

use crate::interrupt::{Interrupt, Interrupted, POLL};
use crate::worker::{Request, Worker};

/// Past this, a SYCL compiler's start-up is a small share, and a batch only delays its first kernel.
const MAX_BATCH: usize = 32;

/// One program for one toolchain.
#[derive(Clone)]
pub struct Unit {
    pub key: String,
    pub toolchain: Arc<Toolchain>,
    pub program: Program,
    pub time_limit: Duration,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Vec<Unit>>,
    /// `None` while a unit is queued or being compiled.
    results: HashMap<String, Option<Result<Artifact, Failure>>>,
    unfinished: usize,
    /// Why this machine can compile nothing, such as a full cache.
    broken: Option<Failure>,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    cache: Store,
    /// Raised when the builder is dropped.
    closing: Interrupt,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_until<T>(
        &self,
        interrupt: &Interrupt,
        mut ready: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<T, Interrupted> {
        let mut state = self.lock();
        loop {
            interrupt.check()?;
            if let Some(value) = ready(&mut state) {
                return Ok(value);
            }
            state =
                self.changed.wait_timeout(state, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

pub struct Builder {
    shared: Arc<Shared>,
    prebuilt: Option<Store>,
    interrupt: Interrupt,
    threads: Mutex<Vec<JoinHandle<Result<(), Interrupted>>>>,
    cache_use: Option<CacheUse>,
}

impl Builder {
    pub fn new(prebuilt: Option<Store>, interrupt: &Interrupt) -> Self {
        let shared = Shared {
            state: Mutex::default(),
            changed: Condvar::new(),
            cache: Store::user_cache(),
            closing: Interrupt::default(),
        };
        let cache_use = CacheUse::begin(&shared.cache);
        Self {
            shared: Arc::new(shared),
            prebuilt,
            interrupt: interrupt.clone(),
            threads: Mutex::default(),
            cache_use,
        }
    }

    /// Starts on what is not built yet, in about this order.
    pub fn submit(&self, units: impl IntoIterator<Item = Unit>) {
        let mut state = self.shared.lock();
        let mut families: Vec<Vec<Unit>> = Vec::new();
        for unit in units {
            if state.results.contains_key(&unit.key) {
                continue;
            }
            let stored = self
                .prebuilt
                .iter()
                .chain([&self.shared.cache])
                .find_map(|store| store.get(&unit.key));
            let is_missing = stored.is_none();
            state.results.insert(unit.key.clone(), stored.map(Ok));
            if is_missing {
                state.unfinished += 1;
                let is_kin = |family: &&mut Vec<Unit>| {
                    family[0].program.batches_with(&unit.program)
                        && family[0].toolchain == unit.toolchain
                };
                match families.iter_mut().find(is_kin) {
                    Some(family) => family.push(unit),
                    None => families.push(vec![unit]),
                }
            }
        }
        let cores = kernels::device::processor::threads();
        let batch_size = state.unfinished.div_ceil(cores).clamp(1, MAX_BATCH);
        state.queue.extend(
            families.iter().flat_map(|family| family.chunks(batch_size)).map(<[Unit]>::to_vec),
        );

        let mut threads = self.threads.lock().unwrap_or_else(PoisonError::into_inner);
        while threads.len() < cores.min(state.queue.len()) {
            let shared = self.shared.clone();
            threads.push(thread::spawn(move || compile_batches(&shared)));
        }
        self.shared.changed.notify_all();
    }

    /// Waits for a unit that was submitted.
    pub fn wait_for(&self, key: &str) -> anyhow::Result<Result<Artifact, Failure>> {
        self.wait(|state| state.results[key].clone())
    }

    /// Waits until no compiler is running.
    pub fn wait_for_all(&self) -> anyhow::Result<()> {
        self.wait(|state| (state.unfinished == 0).then_some(()))
    }

    fn wait<T>(&self, ready: impl Fn(&State) -> Option<T>) -> anyhow::Result<T> {
        let ended =
            |state: &mut State| state.broken.clone().map(Err).or_else(|| ready(state).map(Ok));
        Ok(self.shared.wait_until(&self.interrupt, ended)??)
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.shared.closing.raise();
        self.shared.changed.notify_all();
        let threads =
            std::mem::take(self.threads.get_mut().unwrap_or_else(PoisonError::into_inner));
        let has_compiled = !threads.is_empty();
        threads.into_iter().for_each(|thread| drop(thread.join()));
        if let Some(cache_use) = self.cache_use.take().filter(|_| has_compiled) {
            cache_use.end_and_trim();
        }
    }
}

fn compile_batches(shared: &Shared) -> Result<(), Interrupted> {
    let mut compiler = None;
    loop {
        let batch = shared.wait_until(&shared.closing, |state| state.queue.pop_front())?;
        let compiled = compile(&batch, &mut compiler, shared)?;
        shared.lock().settle(batch, compiled);
        shared.changed.notify_all();
    }
}

impl State {
    fn settle(&mut self, batch: Vec<Unit>, compiled: Result<Vec<Artifact>, Failure>) {
        let results = match compiled {
            Ok(artifacts) => artifacts.into_iter().map(Ok).collect(),
            Err(failure) if failure.status == Status::Failed => {
                self.broken = Some(failure);
                return self.queue.clear();
            }
            // One bad kernel must not cost the others of its batch. Halving would wait out the
            // time limit at every step.
            Err(failure) if batch.len() > 1 => {
                let size =
                    if failure.status == Status::TimedOut { 1 } else { batch.len().div_ceil(2) };
                return batch
                    .chunks(size)
                    .rev()
                    .for_each(|part| self.queue.push_front(part.to_vec()));
            }
            Err(failure) if failure.status == Status::Unsupported => vec![Err(failure)],
            // Whatever became of the compiler, the kernel did not compile.
            Err(failure) => vec![Err(Failure::compile(failure))],
        };
        self.unfinished -= batch.len();
        self.results
            .extend(batch.into_iter().map(|unit| unit.key).zip(results.into_iter().map(Some)));
    }
}

/// Fields drop in order, so what a killed compiler wrote goes after it.
struct CompilingWorker {
    worker: Worker,
    scratch: TempDir,
}

impl CompilingWorker {
    fn start(interrupt: &Interrupt) -> anyhow::Result<Self> {
        let scratch = TempDir::with_prefix("bench-suite-")
            .context("cannot make a temporary folder. Name another place in TMPDIR")?;
        Ok(Self { worker: Worker::start(interrupt)?, scratch })
    }
}

/// Starts a worker if `slot` is empty, and leaves one there only if it is still alive.
fn compile(
    batch: &[Unit],
    slot: &mut Option<CompilingWorker>,
    shared: &Shared,
) -> Result<Result<Vec<Artifact>, Failure>, Interrupted> {
    let mut compiler = match slot.take().map_or_else(|| CompilingWorker::start(&shared.closing), Ok)
    {
        Ok(compiler) => compiler,
        Err(error) => return Ok(Err(Failure::environment(format!("{error:#}")))),
    };
    let request = Request::Compile {
        toolchain: Toolchain::clone(&batch[0].toolchain),
        programs: batch.iter().map(|unit| unit.program.clone()).collect(),
        store: shared.cache.folder().to_owned(),
        scratch: compiler.scratch.path().to_owned(),
    };
    let compiled = compiler.worker.ask(&request, batch[0].time_limit)?;
    *slot = compiler.worker.is_alive().then_some(compiler);
    Ok(compiled)
}
