//! What a right answer is.

use super::{BufferId, Fill};

/// Fill the buffers, run the kernel, look at what it left.
#[derive(Clone)]
pub struct Check {
    /// Fills that replace the buffers' own.
    pub fills: Vec<(BufferId, Fill)>,
    pub passes: usize,
    pub expectations: Vec<Expectation>,
}

impl Check {
    /// After one pass, every element of `output` agrees with `answer`.
    pub fn elements(output: BufferId, answer: BufferId, tolerance: Tolerance) -> Self {
        Self {
            fills: Vec::new(),
            passes: 1,
            expectations: vec![Expectation::Elements { output, answer, tolerance }],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Expectation {
    Elements {
        output: BufferId,
        answer: BufferId,
        tolerance: Tolerance,
    },
    /// The sum of magnitudes, divided by `count`, is `expected`.
    MeanMagnitude {
        output: BufferId,
        count: usize,
        expected: f64,
        tolerance: f64,
    },
}

/// An element is right if it is within `absolute + relative · |answer|` of its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

impl Tolerance {
    pub const EXACT: Self = Self { absolute: 0.0, relative: 0.0 };

    /// Never true of a NaN or an infinity on either side.
    pub fn admits(self, actual: f64, answer: f64) -> bool {
        let error = (actual - answer).abs();
        error.is_finite() && error <= self.absolute + self.relative * answer.abs()
    }
}

/// One buffer against another. The layout is that of `Comparison` in `support.cu`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Comparison {
    pub wrong: u64,
    /// `u64::MAX` if none is wrong.
    pub first_wrong: u64,
    pub magnitude_sum: f64,
    pub squared_error_sum: f64,
    pub squared_answer_sum: f64,
}

impl Comparison {
    pub const EMPTY: Self = Self {
        wrong: 0,
        first_wrong: u64::MAX,
        magnitude_sum: 0.0,
        squared_error_sum: 0.0,
        squared_answer_sum: 0.0,
    };

    pub fn join(self, other: Self) -> Self {
        Self {
            wrong: self.wrong + other.wrong,
            first_wrong: self.first_wrong.min(other.first_wrong),
            magnitude_sum: self.magnitude_sum + other.magnitude_sum,
            squared_error_sum: self.squared_error_sum + other.squared_error_sum,
            squared_answer_sum: self.squared_answer_sum + other.squared_answer_sum,
        }
    }

    /// ‖output − answer‖ / ‖answer‖, where that is defined.
    pub fn relative_error(&self) -> Option<f64> {
        Some((self.squared_error_sum / self.squared_answer_sum).sqrt())
            .filter(|error| error.is_finite())
    }
}
