//! Tail probabilities that keep their digits when they are tiny.

use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};
use statrs::function::gamma::checked_gamma_ur;

use super::{Stat, Undefined, finite};

/// What a test looks for: that the first side differs from, is less than, or exceeds the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alternative {
    TwoSided,
    Less,
    Greater,
}

/// The chances, if there is no effect, of a statistic at most and at least the one observed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tails {
    pub less: f64,
    pub greater: f64,
}

impl Tails {
    pub fn p_value(self, alternative: Alternative) -> f64 {
        let p = match alternative {
            Alternative::TwoSided => 2.0 * self.less.min(self.greater),
            Alternative::Less => self.less,
            Alternative::Greater => self.greater,
        };
        p.min(1.0)
    }
}

/// The chance that a standard normal variable exceeds `z`.
pub(super) fn normal_above(z: f64) -> f64 {
    // statrs's `erfc` is good to ten digits only; its incomplete gamma function has them all.
    let beyond = checked_gamma_ur(0.5, z * z / 2.0).map_or(0.5, |both_tails| both_tails / 2.0);
    if z > 0.0 { beyond } else { 1.0 - beyond }
}

/// Student's t distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Student(StudentsT);

impl Student {
    pub fn new(degrees_of_freedom: f64) -> Stat<Self> {
        let distribution = StudentsT::new(0.0, 1.0, finite(degrees_of_freedom)?);
        distribution.map(Self).map_err(|_| Undefined::NotFinite)
    }

    pub fn degrees_of_freedom(self) -> f64 {
        self.0.freedom()
    }

    pub fn tails(self, t: f64) -> Tails {
        Tails { less: self.0.cdf(t), greater: self.0.sf(t) }
    }

    /// The value that is exceeded with the chance `tail`, which is at most a half.
    pub fn critical(self, tail: f64) -> f64 {
        // The tail is convex, so Newton's steps from zero rise to the root and never pass it.
        let mut t = 0.0;
        for _ in 0..200 {
            let step = (self.0.sf(t) - tail) / self.0.pdf(t);
            t += step;
            if step <= 1e-9 * t {
                break;
            }
        }
        t
    }
}
