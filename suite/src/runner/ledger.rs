//! Entering planned cases in the run folder, where an earlier session may have begun them.

use std::collections::{BTreeSet, HashMap};

use records::{Case, CaseResult, Entry, Setup, Writer};

pub struct Ledger {
    pub writer: Writer,
    by_name: HashMap<String, usize>,
    /// The cases of earlier sessions that this one has not entered.
    unclaimed: BTreeSet<usize>,
}

impl Ledger {
    pub fn new(writer: Writer) -> Self {
        let live = writer.run().cases.iter().enumerate().filter(|(_, result)| !result.stale);
        let by_name: HashMap<_, _> =
            live.map(|(index, result)| (result.case.name.clone(), index)).collect();
        Self { unclaimed: by_name.values().copied().collect(), by_name, writer }
    }

    /// Once the whole plan is entered: withdraws what is no longer in it, such as the cases of
    /// another toolchain, and the finalists of a search that has since come to others.
    pub fn withdraw_unclaimed(&mut self) -> Result<(), records::Error> {
        let unclaimed = std::mem::take(&mut self.unclaimed);
        unclaimed.into_iter().try_for_each(|case| self.writer.append(Entry::Stale { case }))
    }

    pub fn result(&self, case: usize) -> &CaseResult {
        &self.writer.run().cases[case]
    }

    pub fn rounds_left(&self, case: usize) -> usize {
        let result = self.result(case);
        if result.is_finished() {
            0
        } else {
            result.case.planned_rounds as usize - result.rounds.len()
        }
    }

    pub fn is_due(&self, case: usize, round: u32) -> bool {
        let result = self.result(case);
        !result.is_finished() && round < result.case.planned_rounds && !result.has_round(round)
    }

    /// The index of the case. Earlier results stand only if nothing about it has changed.
    pub fn enter(&mut self, mut case: Case, setup: &Setup) -> Result<usize, records::Error> {
        if let Some(&index) = self.by_name.get(&case.name) {
            self.unclaimed.remove(&index);
            let earlier = &self.writer.run().cases[index].case;
            case.setup = earlier.setup;
            if *earlier == case && is_alike(self.writer.run().setup_of(earlier), setup) {
                return Ok(index);
            }
            self.writer.append(Entry::Stale { case: index })?;
        }
        case.setup = self.writer.setup_index(setup)?;
        let name = case.name.clone();
        let index = self.writer.declare(case)?;
        self.by_name.insert(name, index);
        Ok(index)
    }
}

/// A requeued job may get another card of the same model; that alone makes nothing stale.
fn is_alike(earlier: &Setup, now: &Setup) -> bool {
    let mut earlier = earlier.clone();
    earlier.device.uuid.clone_from(&now.device.uuid);
    earlier.device.memory_bytes = now.device.memory_bytes;
    earlier == *now
}
