//! What the runner needs from a workload.

use std::path::PathBuf;

use records::{Cache, Outcome, Quantity, Settings, Value, Work};

use crate::{Bench, Description, Failure, Point, Program};

/// Gives the text of a file that a suite names, or says why it cannot.
pub type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<String, String>;

pub trait Workload: Send + Sync {
    fn description(&self) -> &Description;

    /// What a suite's problem comes to on a device of so many multiprocessors or processor threads,
    /// where its values depend on that. An error is a mistake in the suite.
    fn problems_on(
        &self,
        problem: &Settings,
        _compute_units: u32,
    ) -> Result<Vec<Settings>, String> {
        Ok(vec![problem.clone()])
    }

    /// The value that names a problem, given what a suite wrote for one of its axes.
    fn resolve(&self, _axis: &str, value: Value, _read: ReadFile<'_>) -> Result<Value, String> {
        Ok(value)
    }

    /// Defaults that suit this problem better than the description's. `point` has no parameters yet.
    fn default_parameters(&self, _point: &Point) -> Settings {
        Settings::new()
    }

    /// The user's files, other than source, whose contents decide what a point measures.
    fn input_files(&self, _point: &Point) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The job for a point, or the rule that its parameters break. Planning calls this for every
    /// point of a space, so it must be quick, and must not touch a device.
    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String>;
}

/// One case, ready to be compiled, validated and sampled.
pub trait Job {
    fn work(&self) -> Work;

    fn quantity(&self) -> Quantity {
        Quantity::Time
    }

    /// Whether each sample on a GPU should begin at a random moment.
    fn wants_stagger(&self) -> bool {
        true
    }

    /// Device memory, reference answers included.
    fn memory_bytes(&self) -> u64;

    /// What must be compiled first: the code under test, then any reference.
    fn programs(&self) -> Vec<&Program>;

    /// Proves that the answer is right, and leaves the bench ready for [`Job::sample`].
    /// Costs, metrics and facts go into `outcome`.
    fn validate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure>;

    /// Leaves the bench ready as [`Job::validate`] does, and as quickly as it can. It proves
    /// nothing, so only a job that has been validated may then be timed.
    fn activate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        self.validate(bench, outcome)
    }

    /// A buffer that must be filled again before each run, which [`Job::repeat`] does not do.
    fn consumed_buffer(&self) -> Option<&str> {
        None
    }

    /// Runs `count` times back to back, as an application would.
    fn repeat(&mut self, bench: &mut Bench, count: usize) -> Result<(), Failure> {
        self.sample(bench, count, Cache::Warm).map(drop)
    }

    /// Takes `count` samples, in the unit of [`Job::quantity`].
    fn sample(
        &mut self,
        bench: &mut Bench,
        count: usize,
        cache: Cache,
    ) -> Result<Vec<f64>, Failure>;
}
