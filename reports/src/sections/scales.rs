//! Whether an axis is linear or logarithmic.

use crate::model::Scale;

/// Logarithmic for settings, in rising order, that grow by factors and not by steps.
pub(super) fn setting_scale(sorted: &[f64]) -> Scale {
    match sorted {
        [first, .., last] if *first > 0.0 && last / first >= 4.0 => {
            let middle = sorted[(sorted.len() - 1) / 2];
            let divide = (first * last).sqrt().midpoint(first.midpoint(*last));
            if middle < divide { Scale::Log } else { Scale::Linear }
        }
        _ => Scale::Linear,
    }
}

/// From zero, unless that would flatten the smallest values.
pub(super) fn value_scale(values: impl Iterator<Item = f64>) -> Scale {
    let (least, most) = values.fold((f64::INFINITY, 0.0), |(least, most): (f64, f64), one| {
        (least.min(one), most.max(one))
    });
    if least > 0.0 && most / least > 100.0 { Scale::Log } else { Scale::FromZero }
}
