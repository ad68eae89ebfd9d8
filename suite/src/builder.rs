//! Compiling ahead of measurement: in parallel, in worker processes, into the cache.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use kernels::compile::{Artifact, CacheUse, Store, Toolchain};
use kernels::{Failure, Program};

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
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    cache: Store,
    /// Set when the builder is dropped.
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
    pub fn wait_for(&self, key: &str) -> Result<Result<Artifact, Failure>, Interrupted> {
        self.shared.wait_until(&self.interrupt, |state| state.results[key].clone())
    }

    /// Waits until no compiler is running.
    pub fn wait_for_all(&self) -> Result<(), Interrupted> {
        self.shared.wait_until(&self.interrupt, |state| (state.unfinished == 0).then_some(()))
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.shared.closing.signal.store(usize::MAX, std::sync::atomic::Ordering::Relaxed);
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
    let mut worker = None;
    loop {
        let mut batch = shared.wait_until(&shared.closing, |state| state.queue.pop_front())?;
        let compiled = compile(&batch, &mut worker, shared)?;
        let mut state = shared.lock();
        match compiled {
            // One bad kernel must not cost the others of its batch.
            Err(_) if batch.len() > 1 => {
                state.queue.push_front(batch.split_off(batch.len() / 2));
                state.queue.push_front(batch);
            }
            compiled => {
                state.unfinished -= batch.len();
                let result = |index: usize| {
                    compiled
                        .as_ref()
                        .map(|artifacts| artifacts[index].clone())
                        .map_err(Failure::clone)
                };
                state.results.extend(
                    batch
                        .into_iter()
                        .enumerate()
                        .map(|(index, unit)| (unit.key, Some(result(index)))),
                );
            }
        }
        shared.changed.notify_all();
    }
}

fn compile(
    batch: &[Unit],
    worker: &mut Option<Worker>,
    shared: &Shared,
) -> Result<Result<Vec<Artifact>, Failure>, Interrupted> {
    let worker = match worker
        .take()
        .filter(Worker::is_alive)
        .map_or_else(|| Worker::start(&shared.closing), Ok)
    {
        Ok(started) => worker.insert(started),
        Err(error) => return Ok(Err(Failure::compile(format!("{error:#}")))),
    };
    let programs = batch.iter().map(|unit| unit.program.clone()).collect();
    let request = Request::Compile {
        toolchain: Toolchain::clone(&batch[0].toolchain),
        programs,
        store: shared.cache.folder().to_owned(),
    };
    // Whatever became of the compiler, the kernel did not compile.
    Ok(worker.ask(&request, batch[0].time_limit)?.map_err(|failure| match failure.status {
        records::Status::Unsupported => failure,
        _ => Failure::compile(failure),
    }))
}
