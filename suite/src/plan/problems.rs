//! The problems of an experiment, one written problem at a time, as they come out on each device.

use std::collections::BTreeMap;
use std::ops::Range;
use std::slice;

use records::Settings;

use super::combinations::Combinations;
use super::distinct::DistinctSettings;
use super::limits::Tally;
use crate::file::{Design, Experiment, Grid, defaults};
use crate::mistake::Mistake;

pub struct Problems<'a> {
    experiment: &'a Experiment,
    later_grids: slice::Iter<'a, Grid>,
    grid: Combinations,
    later_indices: Range<u64>,
    written: Settings,
    by_compute_units: BTreeMap<u32, OnDevice>,
}

#[derive(Default)]
struct OnDevice {
    /// What the written problem comes to, less those that an earlier one came to.
    problems: Vec<Settings>,
    seen: DistinctSettings,
}

impl<'a> Problems<'a> {
    pub fn new(
        experiment: &'a Experiment,
        design: &'a Design,
        compute_units: impl Iterator<Item = u32>,
    ) -> Self {
        Self {
            experiment,
            later_grids: design.problems.iter(),
            grid: Combinations::default(),
            later_indices: 0..0,
            written: Settings::new(),
            by_compute_units: compute_units.map(|units| (units, OnDevice::default())).collect(),
        }
    }

    /// Moves on to the next written problem, if there is one and a device for it.
    pub fn advance(&mut self, tally: &mut Tally) -> Result<bool, Mistake> {
        if self.by_compute_units.is_empty() || !self.step() {
            return Ok(false);
        }
        let Experiment { workload, name, .. } = self.experiment;
        for (units, OnDevice { problems, seen }) in &mut self.by_compute_units {
            *problems =
                workload.problems_on(&self.written, *units).map_err(|why| name.mistake(why))?;
            let with_repeats = problems.len();
            problems.retain(|problem| seen.insert(problem));
            // Repeats give no case, so nothing else would bound the time that they take.
            tally.add_combinations((with_repeats - problems.len()) as u64, self.experiment)?;
        }
        Ok(true)
    }

    pub fn on(&mut self, compute_units: u32) -> &mut [Settings] {
        self.by_compute_units.get_mut(&compute_units).map_or(&mut [], |device| &mut device.problems)
    }

    fn step(&mut self) -> bool {
        loop {
            if let Some(index) = self.later_indices.next() {
                self.grid.step_to(index, &mut self.written);
                return true;
            }
            let Some(grid) = self.later_grids.next() else { return false };
            let axes = &self.experiment.workload.description().problem;
            self.grid = Combinations::new(axes, grid);
            (self.later_indices, self.written) =
                (0..self.grid.count(), defaults(axes, Settings::new()));
        }
    }
}
