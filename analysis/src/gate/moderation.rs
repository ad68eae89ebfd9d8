//! Lets cases lend each other what they know about the noise.
//!
//! Ten rounds estimate a variance poorly, and a test among a hundred cases pays dearly for that.
//! As far as the cases' variances are alike, their common level is more evidence on each of them
//! (Smyth's empirical Bayes method, 2004). Here a case borrows the less, the noisier it is than
//! the rest: one noisy case among quiet ones must not raise alarms.

use statrs::function::gamma::digamma;

use super::contrast::{Contrast, Moments};

const LEAST_CASES: usize = 4;
/// The common level never counts for more degrees of freedom than this.
const MOST_FREEDOM: f64 = 40.0;

pub(super) fn moderate(mut contrasts: Vec<&mut Contrast>) {
    contrasts.retain(|contrast| contrast.freedom > 0.0);
    if contrasts.len() < LEAST_CASES {
        return;
    }
    let (variance, freedom) = common_level(&contrasts);
    for contrast in contrasts {
        let borrowed = freedom * (variance / contrast.variance).min(1.0).powi(2);
        let squares = contrast.variance * contrast.freedom + variance * borrowed;
        contrast.freedom += borrowed;
        contrast.variance = squares / contrast.freedom;
    }
}

/// The common variance and its degrees of freedom, from the moments of the variances' logarithms.
fn common_level(contrasts: &[&mut Contrast]) -> (f64, f64) {
    let bias = |freedom: f64| digamma(freedom / 2.0) - (freedom / 2.0).ln();
    let logs: Vec<f64> = contrasts.iter().map(|it| it.variance.ln() - bias(it.freedom)).collect();
    let logs = Moments::of(&logs);
    let mean_of =
        |of: fn(f64) -> f64| contrasts.iter().map(|it| of(it.freedom)).sum::<f64>() / logs.count;
    let by_chance = mean_of(|freedom| trigamma(freedom / 2.0));
    // One standard error more than was seen, as few cases can look alike by luck.
    let seen = logs.variance() * (1.0 + (2.0 / (logs.count - 1.0)).sqrt());
    // trigamma(x) is close to 1 / (x - 1/2).
    let likeness = 2.0 / (seen - by_chance).max(f64::EPSILON);
    let freedom = likeness.min(MOST_FREEDOM).min(mean_of(|it| it) * (logs.count - 1.0) / 4.0);
    ((logs.mean + bias(freedom.max(1.0))).exp(), freedom)
}

fn trigamma(x: f64) -> f64 {
    if x < 6.0 {
        return x.powi(-2) + trigamma(x + 1.0);
    }
    x.recip() + x.powi(-2) / 2.0 + x.powi(-3) / 6.0 - x.powi(-5) / 30.0
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    #[test]
    fn trigamma_has_its_known_values() {
        assert!((super::trigamma(1.0) - PI * PI / 6.0).abs() < 1e-6);
        assert!((super::trigamma(0.5) - PI * PI / 2.0).abs() < 1e-6);
    }
}
