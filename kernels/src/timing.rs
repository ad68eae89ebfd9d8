//! When to stop warming up and when to stop sampling. It sees only numbers.

use std::time::Duration;

use records::{Cache, median};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub cache: Cache,
    pub min_samples: usize,
    pub max_samples: usize,
    /// Sampling stops once the standard error of the median is this share of the median.
    pub precision: f64,
    /// Sampling stops here even if it is still noisy, but never short of `min_samples`.
    pub time_cap: Duration,
    /// After each sample the device idles this many times as long, which keeps its clock up.
    pub rest: u32,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            cache: Cache::Cold,
            min_samples: 7,
            max_samples: 1000,
            precision: 0.002,
            time_cap: Duration::from_millis(250),
            rest: 0,
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Samples {
    pub values: Vec<f64>,
    pub warm_up_count: usize,
}

/// A warm-up batch lasts about this long, so that one slow sample cannot pass for a trend.
const WARM_UP_BATCH: Duration = Duration::from_millis(1);
const MAX_WARM_UP_BATCH_SAMPLES: u32 = 16;
/// Two medians this close have settled.
const SETTLED: f64 = 0.01;
/// A first sample stands apart if it is this share, and this many deviations, from the later ones.
const UNSETTLED: f64 = 0.05;
const UNSETTLED_DEVIATIONS: f64 = 5.0;
/// The standard error of a normal sample's median, in median absolute deviations per √n.
const MEDIAN_ERROR_PER_MAD: f64 = 1.2533 * 1.4826;

impl Sampling {
    /// Warms up, then samples. `take` gives that many samples; `elapsed` is the time since the call.
    pub fn collect<E>(
        &self,
        mut take: impl FnMut(usize) -> Result<Vec<f64>, E>,
        elapsed: impl Fn() -> Duration,
    ) -> Result<Samples, E> {
        let (mut values, warm_up_count) = self.warm_up(&mut take, &elapsed)?;
        let (start, inherited) = (elapsed(), values.len());
        self.take_minimum(&mut values, &mut take)?;
        let late_warm_up = unsettled_start(&values);
        values.drain(..late_warm_up);
        self.take_minimum(&mut values, &mut take)?;
        while values.len() < self.max_samples && !self.is_precise(&values) {
            let spent = elapsed() - start;
            let taken = values.len() + late_warm_up - inherited;
            let per_sample = spent.div_f64(taken.max(1) as f64);
            let affordable = self
                .time_cap
                .saturating_sub(spent)
                .div_duration_f64(per_sample.max(Duration::from_nanos(1)))
                as usize;
            let count =
                affordable.min(values.len().div_ceil(2)).min(self.max_samples - values.len());
            if count == 0 {
                break;
            }
            values.extend(take(count)?);
        }
        Ok(Samples { values, warm_up_count: warm_up_count + late_warm_up })
    }

    fn take_minimum<E>(
        &self,
        values: &mut Vec<f64>,
        take: &mut impl FnMut(usize) -> Result<Vec<f64>, E>,
    ) -> Result<(), E> {
        while values.len() < self.min_samples {
            values.extend(take(self.min_samples - values.len())?);
        }
        Ok(())
    }

    /// Discards batches until one agrees with the one before, or the time cap has passed. Returns
    /// what may count as samples already, and how many were discarded.
    fn warm_up<E>(
        &self,
        take: &mut impl FnMut(usize) -> Result<Vec<f64>, E>,
        elapsed: &impl Fn() -> Duration,
    ) -> Result<(Vec<f64>, usize), E> {
        let mut previous = take(1)?;
        let batch = (WARM_UP_BATCH.div_duration_f64(elapsed()) as u32)
            .clamp(1, MAX_WARM_UP_BATCH_SAMPLES) as usize;
        let mut discarded = 0;
        while elapsed() < self.time_cap {
            let current = take(batch)?;
            if previous.len() == batch && have_settled(&previous, &current) {
                // Both are steady, and on a slow kernel each is dear.
                previous.extend(current);
                let surplus = previous.len().saturating_sub(self.max_samples);
                return Ok((previous.split_off(surplus), discarded + surplus));
            }
            discarded += previous.len();
            previous = current;
        }
        Ok((Vec::new(), discarded + previous.len()))
    }

    fn is_precise(&self, values: &[f64]) -> bool {
        let (centre, error) = median_and_error(values);
        error <= self.precision * centre.abs()
    }
}

fn have_settled(previous: &[f64], current: &[f64]) -> bool {
    let (before, _) = median_and_error(previous);
    let (now, error) = median_and_error(current);
    (before - now).abs() <= (SETTLED * now.abs()).max(2.0 * error)
}

/// How many of the first values stand apart from the later half. Warming up misses launches that
/// are equally slow, and those that come after its time cap.
fn unsettled_start(values: &[f64]) -> usize {
    let later = &values[values.len().div_ceil(2)..];
    if later.len() < 2 {
        return 0;
    }
    let (steady, error) = median_and_error(later);
    let spread = error * (later.len() as f64).sqrt();
    let margin = (UNSETTLED * steady.abs()).max(UNSETTLED_DEVIATIONS * spread);
    values.iter().take_while(|value| (*value - steady).abs() > margin).count()
}

fn median_and_error(values: &[f64]) -> (f64, f64) {
    let centre = median(values).unwrap_or_default();
    let deviations: Vec<f64> = values.iter().map(|value| (value - centre).abs()).collect();
    let spread = median(&deviations).unwrap_or_default();
    (centre, MEDIAN_ERROR_PER_MAD * spread / (values.len() as f64).sqrt())
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::convert::Infallible;

    use super::*;

    /// Samples a scripted kernel on a clock that only the kernel advances.
    fn collect(sampling: Sampling, seconds_of_launch: impl Fn(usize) -> f64) -> (Samples, f64) {
        let (launches, clock) = (Cell::new(0), Cell::new(0.0));
        let launch = |_| {
            let seconds = seconds_of_launch(launches.replace(launches.get() + 1));
            clock.set(clock.get() + seconds);
            seconds
        };
        let take = |count| Ok::<_, Infallible>((0..count).map(launch).collect());
        let Ok(samples) = sampling.collect(take, || Duration::from_secs_f64(clock.get()));
        assert_eq!(samples.values.len() + samples.warm_up_count, launches.get());
        (samples, clock.get())
    }

    fn jitter(launch: usize) -> f64 {
        (launch as f64 * 0.618_033_988_75).fract() - 0.5
    }

    #[test]
    fn a_steady_slow_kernel_takes_only_the_minimum() {
        let (samples, _) = collect(Sampling::default(), |_| 0.04);
        assert_eq!(samples, Samples { values: vec![0.04; 7], warm_up_count: 0 });
    }

    #[test]
    fn slow_first_launches_reach_no_sample() {
        for steady in [1e-5, 1e-4, 5e-3] {
            let (samples, _) = collect(Sampling::default(), |launch| {
                steady * (1.0 + 8.0 * 0.5_f64.powi(launch as i32))
            });
            assert!(samples.warm_up_count >= 8, "{samples:?}");
            assert!(samples.values.iter().all(|sample| *sample < 1.02 * steady), "{samples:?}");
        }
    }

    #[test]
    fn equally_slow_first_launches_reach_no_sample_however_long_the_kernel() {
        for steady in [1e-4, 5e-3, 0.1, 3.0] {
            for slow_launches in 1..=5 {
                let (samples, _) = collect(Sampling::default(), |launch| {
                    steady
                        * (if launch < slow_launches { 3.0 } else { 1.0 } + 0.002 * jitter(launch))
                });
                assert!(samples.values.len() >= 7);
                assert!(samples.values.iter().all(|sample| *sample < 1.01 * steady), "{samples:?}");
            }
        }
    }

    #[test]
    fn a_device_that_throttles_more_and_more_still_ends_on_time() {
        let (samples, seconds) =
            collect(Sampling::default(), |launch| 1e-3 * (1.0 + 0.05 * launch as f64));
        assert!(samples.values.len() >= 7 && seconds < 0.55, "{seconds}");
    }

    #[test]
    fn noise_draws_more_samples() {
        let count = |noise: f64| {
            collect(Sampling::default(), |launch| 1e-4 * (1.0 + noise * jitter(launch)))
                .0
                .values
                .len()
        };
        assert!(count(0.1) > 4 * count(0.01));
    }

    #[test]
    fn a_kernel_that_never_settles_still_ends_on_time() {
        let (samples, seconds) =
            collect(Sampling::default(), |launch| [1e-3, 3e-3, 2e-3][launch % 3]);
        assert!(samples.values.len() >= 7);
        assert!(seconds < 0.52, "{seconds}");
    }

    #[test]
    fn the_sample_limit_holds() {
        let sampling = Sampling { min_samples: 1, max_samples: 3, ..Sampling::default() };
        assert_eq!(collect(sampling, |_| 1e-6).0.values.len(), 3);
    }
}
