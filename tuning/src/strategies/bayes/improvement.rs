//! Expected improvement, from a table: it is needed for every candidate at every proposal.

use std::sync::LazyLock;

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

const REACH: f32 = 8.0;
const STEPS_PER_UNIT: f32 = 32.0;
const STEPS: usize = (2.0 * REACH * STEPS_PER_UNIT) as usize;

/// `E[max(lead + Z, 0)]` for a standard normal `Z`, with `lead` from `-REACH` to `REACH`.
static TABLE: LazyLock<[f32; STEPS + 1]> = LazyLock::new(|| {
    let normal = Normal::standard();
    std::array::from_fn(|step| {
        let lead = f64::from(step as f32 / STEPS_PER_UNIT - REACH);
        (lead * normal.cdf(lead) + normal.pdf(lead)) as f32
    })
});

/// How far below `target` a normal score is expected to fall, counting a miss as zero.
#[inline(always)]
pub fn expected_improvement(mean: f32, deviation: f32, target: f32) -> f32 {
    let position = (((target - mean) / deviation + REACH) * STEPS_PER_UNIT).max(0.0);
    // Beyond the table, its last step goes on as a line.
    let step = (position as u32 as usize).min(STEPS - 1);
    let table = &*TABLE;
    deviation * (table[step] + (position - step as f32) * (table[step + 1] - table[step]))
}

#[cfg(test)]
mod tests {
    use super::expected_improvement;

    #[test]
    fn it_matches_known_values_inside_and_beyond_the_table() {
        for (mean, expected) in [(0.0, 0.797_885), (2.0, 0.166_631), (-40.0, 40.0), (40.0, 0.0)] {
            let found = expected_improvement(mean, 2.0, 0.0);
            assert!((found - expected).abs() < 1e-3, "{mean}: {found}");
        }
    }
}
