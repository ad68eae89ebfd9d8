//! Random search.

use super::{Proposer, Strategy};
use crate::history::{History, Rng};

pub const STRATEGY: Strategy =
    Strategy::new("random", "uniform draws without replacement", |_| Box::new(Random));

struct Random;

impl Proposer for Random {
    fn propose(&mut self, history: &History, rng: &mut Rng) -> Vec<usize> {
        history.draw_unseen(history.remaining(), rng)
    }
}
