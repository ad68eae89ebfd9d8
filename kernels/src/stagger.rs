//! Random pauses between a GPU's samples.
//!
//! An H100 adds about 0.7 µs to whichever kernel runs at one moment in every 100 µs. Evenly spaced
//! samples beat against that: dozens in a row are hit, or none, and either run looks precise.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const LONGEST_PAUSE: Duration = Duration::from_micros(100);

pub struct Stagger(ChaCha8Rng);

impl Stagger {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn next_pause(&mut self) -> Duration {
        LONGEST_PAUSE.mul_f64(self.0.random())
    }

    /// Spins, as a sleep is too coarse for this.
    pub fn pause(&mut self) {
        let end = Instant::now() + self.next_pause();
        while Instant::now() < end {
            std::hint::spin_loop();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::convert::Infallible;

    use super::*;
    use crate::timing::Sampling;

    /// The median, in µs, of a 27 µs kernel on a card that stalls every 100 µs. Without a pause
    /// its samples begin 99 µs apart.
    fn median_from(start_us: f64, mut pause: impl FnMut() -> Duration) -> f64 {
        let now_us = Cell::new(start_us);
        let mut launch = |_| {
            now_us.set(now_us.get() + 99.0 + 1e6 * pause().as_secs_f64());
            let is_hit = now_us.get() % 100.0 < 27.0;
            27.0 + if is_hit { 0.7 } else { 0.0 }
        };
        let Ok(samples) = Sampling::default().collect(
            |count| Ok::<_, Infallible>((0..count).map(&mut launch).collect()),
            || Duration::from_secs_f64((now_us.get() - start_us) / 1e6),
        );
        records::median(&samples.values).unwrap()
    }

    #[test]
    fn a_periodic_stall_does_not_pass_for_the_time_of_a_kernel() {
        let (mut even_misses, mut staggered_misses) = (0, 0);
        for start_us in 0..100_u32 {
            let mut stagger = Stagger::new(start_us.into());
            let is_off = |median: f64| u32::from(median > 27.1);
            even_misses += is_off(median_from(start_us.into(), || Duration::ZERO));
            staggered_misses += is_off(median_from(start_us.into(), || stagger.next_pause()));
        }
        assert!(even_misses >= 15 && staggered_misses <= 4, "{even_misses}, {staggered_misses}");
    }
}
