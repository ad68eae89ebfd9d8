//! The values of A and B, and how close to the right answer a product of them must come.

use std::sync::Arc;

use rayon::prelude::*;
use records::Value;

use super::Problem;
use crate::array::{Element, Fill, Tolerance, uniform};
use crate::{Axis, DefaultValue, Domain, Point};

/// `scaled` multiplies by powers of two up to this one, and down to its inverse.
const WIDEST_EXPONENT: i32 = 20;

/// The seeded streams of A's and B's values, and of the scales along m, k and n.
const VALUE_STREAMS: [u64; 2] = [0, 1];
const SCALE_STREAMS: [u64; 3] = [2, 3, 4];

#[derive(Clone, Copy)]
pub enum Inputs {
    Uniform,
    Signed,
    /// Each row of A and each column of B has a scale of its own. So has each column of A, and the
    /// matching row of B has its inverse: all terms of a sum count, however small their factors.
    Scaled,
}

impl Inputs {
    pub fn axis() -> Axis {
        let help = "in 0..1 if unset or uniform, in -1..1 if signed, or scaled by up to 2^±20 along each of m, n and k";
        let choices = ["uniform", "signed", "scaled"].map(Value::from).to_vec();
        Axis::new("inputs", help, Domain::Choice(choices), DefaultValue::Absent)
    }

    pub fn of(point: &Point) -> Self {
        match point.get("inputs").and_then(Value::as_text) {
            Some("signed") => Self::Signed,
            Some("scaled") => Self::Scaled,
            _ => Self::Uniform,
        }
    }

    /// Of A and of B.
    pub fn fills(self, Problem { m, n, k }: Problem) -> [Fill; 2] {
        let [along_m, along_k, along_n] = SCALE_STREAMS;
        match self {
            Self::Uniform => VALUE_STREAMS.map(Fill::random),
            Self::Signed => {
                VALUE_STREAMS.map(|stream| Fill::Uniform { low: -1.0, high: 1.0, stream })
            }
            Self::Scaled => [
                scaled(VALUE_STREAMS[0], (m, along_m), (k, along_k)),
                scaled(VALUE_STREAMS[1], (k, along_k), (n, along_n)),
            ],
        }
    }

    /// The k roundings of a sum add up as √k; the worst-case bound, k, would let a missing term
    /// pass. `term_roundings` is what each term may be off by before it is added.
    pub fn tolerance(self, k: usize, term_roundings: f64) -> Tolerance {
        let root = (k as f64).sqrt();
        let share = (4.0 * (1.0 + root) + term_roundings) * Element::F32.unit_roundoff();
        match self {
            // No term is negative, so errors are relative to the answer.
            Self::Uniform | Self::Scaled => Tolerance { absolute: 0.0, relative: share },
            // Terms cancel, so errors go with the partial sums, whose deviation is √k / 3.
            Self::Signed => Tolerance { absolute: share * root, relative: 0.0 },
        }
    }
}

/// Uniform values, divided by their row's scale and multiplied by their column's. Each of `rows`
/// and `columns` is a count and the stream of its scales.
fn scaled(stream: u64, rows: (usize, u64), columns: (usize, u64)) -> Fill {
    Fill::Generated(Arc::new(move |seed| {
        let scales = |(count, stream): (usize, u64)| -> Vec<f64> {
            let choices = f64::from(2 * WIDEST_EXPONENT + 1);
            let exponent = |index| (uniform(seed, stream, index) * choices) as i32;
            (0..count as u64).map(|index| 2_f64.powi(exponent(index) - WIDEST_EXPONENT)).collect()
        };
        let (row_scales, column_scales) = (scales(rows), scales(columns));
        let row_bytes = columns.0 * size_of::<f32>();
        let mut bytes = vec![0; rows.0 * row_bytes];
        bytes.par_chunks_mut(row_bytes).enumerate().for_each(|(row, bytes)| {
            for (column, element) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                let value = uniform(seed, stream, (row * columns.0 + column) as u64);
                *element = ((value * column_scales[column] / row_scales[row]) as f32).to_ne_bytes();
            }
        });
        Ok(bytes)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::HostBuffer;
    use crate::workloads::gemm::tensor::TERM_ROUNDINGS;

    const K: usize = 8192;

    /// A row of A and a column of B.
    fn operands(inputs: Inputs, seed: u64) -> [Vec<f32>; 2] {
        inputs.fills(Problem { m: 1, n: 1, k: K }).map(|fill| {
            let mut buffer = HostBuffer::new(Element::F32, K);
            match &fill {
                Fill::Generated(make) => buffer.view_mut().copy_from_slice(&make(seed).unwrap()),
                _ => buffer.fill(&fill, seed),
            }
            buffer.view().to_vec()
        })
    }

    #[test]
    fn the_check_admits_a_sum_in_fp32_and_misses_few_dropped_terms() {
        for inputs in [Inputs::Uniform, Inputs::Signed, Inputs::Scaled] {
            for seed in 0..20 {
                let [a, b] = operands(inputs, seed);
                let terms = || a.iter().zip(&b).map(|(&a, &b)| f64::from(a) * f64::from(b));
                let answer: f64 = terms().sum();
                let in_fp32: f32 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
                assert!(inputs.tolerance(K, 0.0).admits(in_fp32.into(), answer));
                let widest = inputs.tolerance(K, TERM_ROUNDINGS);
                assert!(
                    terms().filter(|term| widest.admits(answer - term, answer)).count() < K / 4
                );
            }
        }
    }

    #[test]
    fn scaled_inputs_span_more_than_fp16_can() {
        for values in operands(Inputs::Scaled, 1) {
            let largest = values.iter().copied().fold(0.0, f32::max);
            assert!(values.iter().filter(|&&value| value < largest / 2e9).count() > K / 5);
        }
    }
}
