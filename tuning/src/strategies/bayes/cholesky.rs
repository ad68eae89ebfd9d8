//! A Cholesky factor that grows by a row at a time.
//!
//! Sums here and in the rest of the model have a fixed order and no fused multiply-add, so the
//! width of the processor's vectors does not change a trace.

/// The lower triangle `L` of `K = L Lᵀ`.
#[derive(Default)]
pub struct Cholesky {
    rows: Vec<Vec<f32>>,
}

impl Cholesky {
    #[inline(always)]
    pub fn row(&self, at: usize) -> &[f32] {
        &self.rows[at]
    }

    /// Adds a point with these correlations to the earlier ones, and a variance of `1 + noise`.
    #[inline(always)]
    pub fn push(&mut self, correlations: Vec<f32>, noise: f32) {
        let mut row = self.solve(correlations);
        // Only rounding can explain more than the whole signal.
        row.push(((1.0 - dot(&row, &row)).max(0.0) + noise).sqrt());
        self.rows.push(row);
    }

    /// `L⁻¹ values`.
    #[inline(always)]
    pub fn solve(&self, mut values: Vec<f32>) -> Vec<f32> {
        for (at, row) in self.rows.iter().enumerate() {
            values[at] = (values[at] - dot(&row[..at], &values[..at])) / row[at];
        }
        values
    }

    /// `L⁻ᵀ values`.
    #[inline(always)]
    pub fn solve_transposed(&self, mut values: Vec<f32>) -> Vec<f32> {
        for (at, row) in self.rows.iter().enumerate().rev() {
            let solved = values[at] / row[at];
            values[at] = solved;
            add_scaled(&mut values[..at], -solved, row);
        }
        values
    }

    /// The lower triangle of `K⁻¹`.
    #[inline(always)]
    pub fn inverse(&self) -> Vec<Vec<f32>> {
        let mut inverse: Vec<Vec<f32>> = Vec::with_capacity(self.rows.len());
        for (at, row) in self.rows.iter().enumerate() {
            let mut sum = vec![0.0; at + 1];
            sum[at] = 1.0 / row[at];
            for (earlier, factor) in inverse.iter().zip(row) {
                add_scaled(&mut sum, -factor / row[at], earlier);
            }
            inverse.push(sum);
        }
        // That was L⁻¹. A row of L⁻ᵀ L⁻¹ needs only the rows from its own on.
        for at in 0..inverse.len() {
            let mut sum = vec![0.0; at + 1];
            for later in &inverse[at..] {
                add_scaled(&mut sum, later[at], later);
            }
            inverse[at] = sum;
        }
        inverse
    }
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// `sums += factor * values`, as far as both reach.
#[inline(always)]
pub fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}
