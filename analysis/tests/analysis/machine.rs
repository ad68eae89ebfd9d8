//! A simulated machine, for testing the gate where the truth is known.

use analysis::history::Night;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use records::{Case, CaseResult, Manifest, Origin, Outcome, Run, Setup};

/// Between neighbouring samples, as in nvbench's lz4 runs.
const CORRELATION: f64 = 0.8;
const SAMPLE_NOISE: f64 = 0.005;
/// The share of samples, and of whole rounds, that are 5% to 50% too slow.
const OUTLIER_RATE: f64 = 0.02;

pub struct Machine {
    random: ChaCha8Rng,
    pub cases: usize,
    pub rounds: u32,
    pub samples: usize,
    /// Each case's standard deviation between rounds.
    pub round_noise: Box<dyn Fn(usize) -> f64>,
    /// Moves all rounds of a case in one run together.
    pub night_noise: f64,
}

impl Machine {
    pub fn new(seed: u64, round_noise: f64) -> Self {
        let (random, round_noise) =
            (ChaCha8Rng::seed_from_u64(seed), Box::new(move |_| round_noise));
        Self { random, cases: 100, rounds: 10, samples: 10, round_noise, night_noise: 0.0 }
    }

    /// A run in which the first case takes `factor` times its usual time.
    pub fn run(&mut self, factor: f64) -> Run {
        let mut run = Run::new(Manifest::new("simulated", Origin::Measured));
        run.setups.push(Setup::default());
        for index in 0..self.cases {
            let usual = 1e-3 * (1 + index) as f64 * if index == 0 { factor } else { 1.0 };
            let tonight = usual * (self.night_noise * self.normal()).exp();
            let noise = (self.round_noise)(index);
            let rounds =
                (0..self.rounds).map(|round| (round, self.round(tonight, noise))).collect();
            let name = format!("case {index}");
            let case = Case { workload: name.clone(), name, ..Case::default() };
            run.cases.push(CaseResult { case, rounds, stale: false });
        }
        run
    }

    pub fn night(&mut self, factor: f64) -> Night {
        Night::new("night", self.run(factor))
    }

    fn round(&mut self, time: f64, noise: f64) -> Outcome {
        let level = time * (noise * self.normal()).exp() * self.disturbance();
        let (mut wander, count) = (self.normal(), self.samples);
        let sample = |_| {
            wander = CORRELATION * wander + (1.0 - CORRELATION.powi(2)).sqrt() * self.normal();
            level * (SAMPLE_NOISE * wander).exp() * self.disturbance()
        };
        Outcome::measured((0..count).map(sample).collect())
    }

    fn disturbance(&mut self) -> f64 {
        let draw = self.random.random::<f64>() / OUTLIER_RATE;
        if draw < 1.0 { 1.05 + 0.45 * draw } else { 1.0 }
    }

    fn normal(&mut self) -> f64 {
        let (radius, angle) = (1.0 - self.random.random::<f64>(), self.random.random::<f64>());
        (-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
    }
}
