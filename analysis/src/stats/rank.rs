//! Rank tests. Small samples get the exact permutation distribution, ties included.

use super::distribution::{Tails, normal_above};
use super::{Alternative, Stat, Undefined, require};

/// The most values, of both sides together, whose exact distribution is counted.
const EXACT_LIMIT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankTest {
    /// Mann-Whitney's U of the first side, or Wilcoxon's sum of the positive ranks.
    pub statistic: f64,
    tails: Tails,
}

impl RankTest {
    pub fn p_value(&self, alternative: Alternative) -> f64 {
        self.tails.p_value(alternative)
    }
}

/// Mann-Whitney's U test: exact up to 100 values in all, and [`mann_whitney_normal`] beyond.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> Stat<RankTest> {
    let approximate = mann_whitney_normal(first, second)?;
    if first.len() + second.len() > EXACT_LIMIT {
        return Ok(approximate);
    }
    let ranks = doubled_ranks(&[first, second].concat());
    let observed = ranks[..first.len()].iter().sum();
    let tails = counted_tails(&sums_of_subsets(&ranks, first.len()), observed);
    Ok(RankTest { tails, ..approximate })
}

/// Mann-Whitney's U test by the normal approximation, corrected for ties and continuity.
pub fn mann_whitney_normal(first: &[f64], second: &[f64]) -> Stat<RankTest> {
    require(first, 1)?;
    require(second, 1)?;
    let ranks = doubled_ranks(&[first, second].concat());
    let (n, m) = (first.len() as f64, second.len() as f64);
    let centre = (n + m + 1.0) / 2.0;
    let spread: f64 = ranks.iter().map(|rank| (*rank as f64 / 2.0 - centre).powi(2)).sum();
    if spread == 0.0 {
        return Err(Undefined::NoVariation);
    }
    let statistic = u_statistic(&ranks[..first.len()]);
    let sd = (n * m * spread / ((n + m) * (n + m - 1.0))).sqrt();
    let excess = statistic - n * m / 2.0;
    let tails = Tails {
        less: normal_above((-excess - 0.5) / sd),
        greater: normal_above((excess - 0.5) / sd),
    };
    Ok(RankTest { statistic, tails })
}

/// Wilcoxon's signed-rank test. Zeros are dropped; up to 100 other differences it is exact.
pub fn wilcoxon(differences: &[f64]) -> Stat<RankTest> {
    require(differences, 1)?;
    let signed: Vec<f64> = differences.iter().copied().filter(|value| *value != 0.0).collect();
    if signed.is_empty() {
        return Err(Undefined::NoVariation);
    }
    let ranks = doubled_ranks(&signed.iter().map(|value| value.abs()).collect::<Vec<_>>());
    let positive = ranks.iter().zip(&signed).filter(|(_, value)| **value > 0.0);
    let observed: usize = positive.map(|(rank, _)| rank).sum();
    let tails = if ranks.len() <= EXACT_LIMIT {
        counted_tails(&sums_of_all_subsets(&ranks), observed)
    } else {
        let variance: f64 = ranks.iter().map(|rank| (*rank as f64).powi(2) / 4.0).sum();
        let z = (observed as f64 - ranks.iter().sum::<usize>() as f64 / 2.0) / variance.sqrt();
        Tails { less: normal_above(-z), greater: normal_above(z) }
    };
    Ok(RankTest { statistic: observed as f64 / 2.0, tails })
}

/// U of the side that holds these doubled ranks.
pub(super) fn u_statistic(ranks: &[usize]) -> f64 {
    (ranks.iter().sum::<usize>() - ranks.len() * (ranks.len() + 1)) as f64 / 2.0
}

/// Twice the rank of each value, so that the mean rank of a tie is whole too.
pub(super) fn doubled_ranks(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|a, b| values[*a].total_cmp(&values[*b]));
    let mut ranks = vec![0; values.len()];
    let mut below = 0;
    for tie in order.chunk_by(|a, b| values[*a] == values[*b]) {
        for index in tie {
            ranks[*index] = 2 * below + tie.len() + 1;
        }
        below += tie.len();
    }
    ranks
}

/// For each sum, how many subsets of `size` ranks have it.
fn sums_of_subsets(ranks: &[usize], size: usize) -> Vec<f64> {
    let mut by_size = vec![Vec::new(); size + 1];
    by_size[0].push(1.0);
    for rank in ranks {
        for taken in (0..size).rev() {
            let (smaller, larger) = by_size.split_at_mut(taken + 1);
            add_shifted(&mut larger[0], &smaller[taken], *rank);
        }
    }
    by_size.swap_remove(size)
}

/// For each sum, how many subsets of any size have it.
fn sums_of_all_subsets(ranks: &[usize]) -> Vec<f64> {
    let mut counts = vec![1.0];
    for rank in ranks {
        let without = counts.clone();
        add_shifted(&mut counts, &without, *rank);
    }
    counts
}

fn add_shifted(counts: &mut Vec<f64>, addend: &[f64], shift: usize) {
    counts.resize(counts.len().max(addend.len() + shift), 0.0);
    for (count, added) in counts[shift..].iter_mut().zip(addend) {
        *count += added;
    }
}

fn counted_tails(counts: &[f64], observed: usize) -> Tails {
    let total: f64 = counts.iter().sum();
    Tails {
        less: counts[..=observed].iter().sum::<f64>() / total,
        greater: counts[observed..].iter().sum::<f64>() / total,
    }
}
