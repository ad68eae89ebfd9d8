//! A worker's device, and the order in which a case is measured on it.

use std::collections::HashMap;
use std::time::Instant;

use records::{DeviceKind, Outcome, Status};

use crate::array::{Buffer, Prepared};
use crate::compile::Artifact;
use crate::device::Device;
use crate::stagger::Stagger;
use crate::timing::Sampling;
use crate::{Failure, Job, Program};

pub struct Bench {
    pub device: Box<dyn Device>,
    pub seed: u64,
    /// The compiled programs of the case in hand, by [`Program::hash`].
    pub artifacts: HashMap<String, Artifact>,
    /// What the last case left on the device for the next one.
    pub(crate) prepared: Option<Prepared>,
    /// Only a GPU has one.
    stagger: Option<Stagger>,
}

impl Bench {
    pub fn new(device: Box<dyn Device>, seed: u64) -> Self {
        let stagger = (device.description().kind == DeviceKind::Gpu).then(|| Stagger::new(seed));
        Self { device, seed, artifacts: HashMap::new(), prepared: None, stagger }
    }

    pub fn artifact(&self, program: &Program) -> Result<Artifact, Failure> {
        let artifact = self.artifacts.get(&program.hash()).cloned();
        artifact.ok_or_else(|| Failure::compile(format!("{} was not compiled", program.entry.name)))
    }

    /// Refuses buffers that cannot fit before it allocates any.
    pub(crate) fn allocate(&mut self, buffers: &[Buffer]) -> Result<(), Failure> {
        let (needed, free) = (Buffer::total_bytes(buffers), self.device.available_bytes()?);
        if needed > free {
            return Err(Failure::new(
                Status::TooLarge,
                format!(
                    "the problem needs {needed} bytes with its reference answer, and {free} are free. Choose a smaller size"
                ),
            ));
        }
        self.device.allocate(buffers)
    }

    /// No time without a right answer: sampling begins only after validation has passed.
    pub fn measure(&mut self, job: &mut dyn Job, sampling: &Sampling) -> Outcome {
        let mut outcome = Outcome::default();
        if let Err(failure) = self.validate_and_sample(job, sampling, &mut outcome) {
            (outcome.status, outcome.message) = (failure.status, failure.message);
        }
        outcome
    }

    /// The outcome of `job` if it comes to the same resident blocks as `higher`, its twin at the
    /// occupancy `percent`. Measuring both would only add noise to a plateau.
    pub fn merge(
        &mut self,
        job: &mut dyn Job,
        higher: &mut dyn Job,
        percent: i64,
    ) -> Option<Outcome> {
        let (mut own, mut other) = (Outcome::default(), Outcome::default());
        job.activate(self, &mut own).and_then(|()| higher.activate(self, &mut other)).ok()?;
        let blocks = *own.metrics.get(crate::RESIDENT_BLOCKS)?;
        let message = format!("{blocks} resident blocks, the same as at occupancy={percent}");
        (other.metrics.get(crate::RESIDENT_BLOCKS) == Some(&blocks)).then_some(Outcome {
            status: Status::Merged,
            message,
            ..own
        })
    }

    fn sample(
        &mut self,
        job: &mut dyn Job,
        count: usize,
        sampling: &Sampling,
    ) -> Result<Vec<f64>, Failure> {
        let staggers = self.stagger.is_some() && job.wants_stagger();
        // A CPU's threads stay awake through a batch.
        if sampling.rest == 0 && !staggers {
            return job.sample(self, count, sampling.cache);
        }
        let mut samples = Vec::with_capacity(count);
        for _ in 0..count {
            if staggers && let Some(stagger) = &mut self.stagger {
                stagger.pause();
            }
            let start = Instant::now();
            samples.extend(job.sample(self, 1, sampling.cache)?);
            std::thread::sleep(start.elapsed() * sampling.rest);
        }
        Ok(samples)
    }

    fn validate_and_sample(
        &mut self,
        job: &mut dyn Job,
        sampling: &Sampling,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        job.validate(self, outcome)?;
        let start = Instant::now();
        let samples =
            sampling.collect(|count| self.sample(job, count, sampling), || start.elapsed())?;
        outcome.costs.measure = start.elapsed().into();
        self.device.observe(outcome);
        outcome.conditions.warm_up_samples = samples.warm_up_count as u32;

        let signed = job.quantity().is_signed();
        if let Some(sample) =
            samples.values.iter().find(|sample| !sample.is_finite() || (**sample <= 0.0 && !signed))
        {
            return Err(Failure::new(
                Status::Unsupported,
                format!(
                    "the device's timer gave {sample}: the problem is too small for it to resolve"
                ),
            ));
        }
        outcome.samples = samples.values;
        Ok(())
    }
}
