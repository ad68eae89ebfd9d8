//! Simulated annealing. The temperature falls over the budget, and a step is judged by its
//! relative cost, so the unit of the costs does not matter.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Proposer, Strategy};
use crate::history::{History, Rng, Trial};

pub const STRATEGY: Strategy =
    Strategy::new("annealing", "simulated annealing that cools, on relative cost", |_| {
        Box::new(Annealing { current: None })
    });

/// A temperature is the relative loss that is accepted with probability 1/e.
const FIRST_TEMPERATURE: f64 = 0.2;
const LAST_TEMPERATURE: f64 = 0.005;

struct Annealing {
    current: Option<Trial>,
}

impl Proposer for Annealing {
    fn propose(&mut self, history: &History, rng: &mut Rng) -> Vec<usize> {
        if let Some(latest) = history.trials().last() {
            let progress = history.trials().len() as f64 / history.budget as f64;
            let moves =
                |from: Trial| rng.random::<f64>() < acceptance(from.cost, latest.cost, progress);
            if self.current.is_none_or(moves) {
                self.current = Some(*latest);
            }
        }
        let Some(current) = self.current.filter(|current| current.cost.is_finite()) else {
            return history.draw_unseen(1, rng);
        };
        let mut neighbours = history.grid.neighbours(current.row);
        neighbours.retain(|row| !history.is_seen(*row));
        let step = neighbours.choose(rng).copied();
        let step = step.or_else(|| history.nearest_unseen(history.grid.levels(current.row), rng));
        step.into_iter().collect()
    }
}

/// The chance of moving between two costs when `progress`, from 0 to 1, of the budget is spent.
fn acceptance(from: f64, to: f64, progress: f64) -> f64 {
    if to <= from {
        return 1.0;
    }
    let temperature = FIRST_TEMPERATURE * (LAST_TEMPERATURE / FIRST_TEMPERATURE).powf(progress);
    (-(to - from) / from.abs() / temperature).exp()
}

#[cfg(test)]
mod tests {
    use super::acceptance;

    #[test]
    fn a_worse_step_becomes_less_likely_as_the_budget_is_spent() {
        let chances = [0.0, 0.5, 1.0].map(|progress| acceptance(1.0, 1.1, progress));
        assert!(chances[0] > 0.5 && chances[1] < 0.1 && chances[2] < 1e-6, "{chances:?}");
    }

    #[test]
    fn a_failure_is_left_and_never_entered() {
        assert_eq!(acceptance(f64::INFINITY, 9.0, 0.5), 1.0);
        assert_eq!(acceptance(9.0, f64::INFINITY, 0.0), 0.0);
    }
}
