//! CUDA against SYCL. Every ratio is CUDA's time over SYCL's: above 1, SYCL is faster.

mod overview;
mod settings;

use analysis::stats::Difference;
use analysis::study::{MARGIN, ModelComparison, Speedup};

pub(super) use overview::overview;
pub(super) use settings::by_setting;

use super::verdicts;
use crate::model::{Cell, Number, Unit};

const MEASURE: &str = "CUDA time over SYCL time";
const RESULTS: [&str; 4] = ["SYCL", "CUDA", "CUDA / SYCL", "Verdict"];

fn results(speedup: &Speedup) -> [Cell; 4] {
    verdicts::cells(speedup, |difference| match difference {
        Difference::Larger => "SYCL faster",
        Difference::Smaller => "CUDA faster",
        other => verdicts::word(other),
    })
}

fn explanation() -> String {
    let margin = Number::new(MARGIN * 100.0, Unit::Exact);
    format!("Above 1, SYCL is faster; “the same” means shown to be within {margin}%.")
}

/// The costs of primitives come in thousands and can be zero: they get a table, and no more.
fn is_primitive(model: &ModelComparison) -> bool {
    model.best.subject.summary.case.quantity.is_signed()
}
