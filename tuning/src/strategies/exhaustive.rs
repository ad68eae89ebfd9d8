//! A sweep of the whole space.

use super::{Proposer, Strategy};
use crate::history::{History, Rng};

pub const STRATEGY: Strategy =
    Strategy::new("exhaustive", "every valid point in turn, as far as the budget goes", |_| {
        Box::new(Exhaustive)
    });

struct Exhaustive;

impl Proposer for Exhaustive {
    fn propose(&mut self, history: &History, _: &mut Rng) -> Vec<usize> {
        let unseen = (0..history.grid.size()).filter(|row| !history.is_seen(*row));
        unseen.take(history.remaining()).collect()
    }
}
