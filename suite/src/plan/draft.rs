//! A plan in the making. Every case is counted, and made only while there is room for it.

use super::limits::Tally;
use super::{Plan, PlannedCase, PlannedSpace};
use crate::file::Experiment;
use crate::mistake::Mistake;

pub struct Draft {
    pub tally: Tally,
    plan: Plan,
    /// How many cases and spaces it keeps.
    room: usize,
    added: usize,
}

impl Draft {
    pub fn with_room(room: usize) -> Self {
        Self { tally: Tally::default(), plan: Plan::default(), room, added: 0 }
    }

    /// Cases and spaces, kept or not.
    pub fn added(&self) -> usize {
        self.added
    }

    pub fn add_case(
        &mut self,
        experiment: &Experiment,
        make: impl FnOnce() -> PlannedCase,
    ) -> Result<(), Mistake> {
        self.tally.add_cases(1, experiment)?;
        if self.take_room() {
            self.plan.cases.push(make());
        }
        Ok(())
    }

    pub fn add_space(
        &mut self,
        experiment: &Experiment,
        space: PlannedSpace,
    ) -> Result<(), Mistake> {
        self.tally.add_cases(space.screened() as u64, experiment)?;
        self.tally.add_evaluations(space.evaluations() as u64, experiment)?;
        if self.take_room() {
            self.plan.spaces.push(space);
        }
        Ok(())
    }

    pub fn rule_out(&mut self) {
        self.plan.ruled_out += 1;
    }

    /// The plan, if there was room for all of it.
    pub fn finish(mut self) -> Option<Plan> {
        (self.added <= self.room).then(|| {
            self.plan.link_occupancies();
            self.plan
        })
    }

    fn take_room(&mut self) -> bool {
        self.added += 1;
        self.added <= self.room
    }
}
