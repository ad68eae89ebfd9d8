//! Holm's correction: the chance of any false finding in a family stays at most its level.

use super::{ALPHA, Stat};

/// The adjusted p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|a, b| p_values[*a].total_cmp(&p_values[*b]));
    let mut adjusted = vec![1.0; p_values.len()];
    let mut largest = 0.0_f64;
    for (rank, index) in order.into_iter().enumerate() {
        largest = largest.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted[index] = largest.min(1.0);
    }
    adjusted
}

/// [`holm`] over the tests that could be made. The others stay undefined and cost nothing.
pub fn holm_defined(p_values: impl IntoIterator<Item = Stat<f64>>) -> Vec<Stat<f64>> {
    let mut p_values: Vec<Stat<f64>> = p_values.into_iter().collect();
    let adjusted = holm(&p_values.iter().flatten().copied().collect::<Vec<_>>());
    for (p, adjusted) in p_values.iter_mut().flatten().zip(adjusted) {
        *p = adjusted;
    }
    p_values
}

/// Whether an adjusted p-value makes a finding. A test that could not be made shows nothing.
pub(crate) fn is_significant(p_value: Stat<f64>) -> bool {
    p_value.is_ok_and(|p| p < ALPHA)
}
