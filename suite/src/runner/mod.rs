//! Measuring a plan into a run folder.

mod attempt;
mod converged;
mod ledger;
mod rounds;
mod schedule;
mod search;
mod units;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use kernels::Lane;
use records::{Entry, Run, SearchMode, Seconds, Session, Stage, WallTime, Writer};

use self::ledger::Ledger;
use crate::interrupt::Interrupted;
use crate::plan::{Plan, PlannedCase, PlannedSpace};
use crate::{Machine, Suite};

/// Where a runner tells how far it is. A step is one round of one case.
pub trait Progress: Sync {
    /// So many more steps are to come.
    fn expect(&self, steps: usize);
    fn begin(&self, case: &str);
    fn advance(&self, steps: usize);
    fn note(&self, message: &str);
}

/// Measures what the run folder lacks of the plan, with one machine for each GPU in use. An
/// interruption leaves the run partial, and is no error. `started` is when the user's command began.
pub fn execute(
    suite: &Suite,
    plan: Plan,
    machines: &mut [Machine],
    writer: Writer,
    progress: &dyn Progress,
    started: Instant,
) -> anyhow::Result<Run> {
    let ledger = Mutex::new(Ledger::new(writer));
    let mut runners: Vec<Runner<'_>> = machines
        .iter_mut()
        .map(|machine| Runner {
            suite,
            machine,
            progress,
            ledger: &ledger,
            wall: WallTime::default(),
            file_hashes: HashMap::new(),
        })
        .collect();
    let complete = match measure_on_all(&mut runners, plan) {
        Err(error) if error.is::<Interrupted>() => false,
        other => other.map(|()| true)?,
    };
    let wall = wall_time(&runners, started.elapsed().into());
    let mut ledger = ledger.into_inner().unwrap_or_else(PoisonError::into_inner);
    if complete {
        ledger.withdraw_unclaimed()?;
    }
    ledger.writer.append(Entry::Session(Session { complete, wall }))?;
    Ok(ledger.writer.finish()?)
}

fn measure_on_all(runners: &mut [Runner<'_>], plan: Plan) -> anyhow::Result<()> {
    if let [only] = runners {
        return only.measure_plan(plan);
    }
    // The host is timed afterwards, when no other worker is using it.
    let mut parts = plan.deal(2, |planned| usize::from(planned.point.target.lane() == Lane::Host));
    let (on_host, on_devices) = (parts.remove(1), parts.remove(0).split(runners.len()));
    let results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = runners
            .iter_mut()
            .zip(on_devices)
            .map(|(runner, part)| scope.spawn(|| runner.measure_plan(part)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    results.into_iter().collect::<anyhow::Result<()>>()?;
    runners[0].measure_plan(on_host)
}

/// Each part is the mean over the devices, and waiting is the rest.
fn wall_time(runners: &[Runner<'_>], total: Seconds) -> WallTime {
    let mean = |part: fn(&WallTime) -> Seconds| {
        Seconds(
            runners.iter().map(|runner| part(&runner.wall).0).sum::<f64>() / runners.len() as f64,
        )
    };
    let parts @ [compiling, preparing, validating, measuring] = [
        mean(|wall| wall.compiling),
        mean(|wall| wall.preparing),
        mean(|wall| wall.validating),
        mean(|wall| wall.measuring),
    ];
    let waiting = Seconds((total.0 - parts.iter().map(|part| part.0).sum::<f64>()).max(0.0));
    WallTime { total, compiling, preparing, validating, measuring, waiting }
}

/// Measures on one machine's devices.
struct Runner<'a> {
    suite: &'a Suite,
    machine: &'a mut Machine,
    progress: &'a dyn Progress,
    ledger: &'a Mutex<Ledger>,
    wall: WallTime,
    /// Each input file is read once. One that cannot be read has no hash.
    file_hashes: HashMap<PathBuf, Option<String>>,
}

impl<'a> Runner<'a> {
    fn ledger(&self) -> MutexGuard<'a, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn measure_plan(&mut self, plan: Plan) -> anyhow::Result<()> {
        let replayed = |space: &PlannedSpace| {
            if space.mode() == SearchMode::Replayed { space.size() } else { 0 }
        };
        let points = plan.spaces.iter().flat_map(|space| {
            (0..replayed(space)).map(|point| space.case(point, Stage::Screening))
        });
        // A library beside a search is compared with its finalists, so it shares their rounds.
        let searched: HashSet<&String> =
            plan.spaces.iter().map(|space| &space.example().case.experiment).collect();
        let (mut finalists, mut cases): (Vec<PlannedCase>, Vec<PlannedCase>) =
            plan.cases.into_iter().partition(|planned| searched.contains(&planned.case.experiment));
        let listed = cases.len();
        cases.extend(points);
        let mut indices = self.measure(&cases, None)?.into_iter().skip(listed);
        for space in &plan.spaces {
            finalists.extend(
                self.search(space, indices.by_ref().take(replayed(space)).enumerate().collect())?,
            );
        }
        self.measure(&finalists, None).map(drop)
    }

    /// Counts the time that `wait` takes as time lost to compilers.
    fn compiling<T>(&mut self, wait: impl FnOnce(&mut Machine) -> T) -> T {
        let start = Instant::now();
        let result = wait(self.machine);
        self.wall.compiling += start.elapsed().into();
        result
    }
}
