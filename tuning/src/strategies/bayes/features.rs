//! What the model knows of a point before any data, all from the values themselves: the ways in
//! which two points can be alike, and which values tend to be slow on a GPU. The data decides how
//! much each feature matters, and can overrule each handicap.

use crate::grid::{Axis, Grid, Level};

// The usual weights of the features. Each is divided by the number of axes.
const POSITION_WEIGHT: f32 = 2.7;
const CHOICE_WEIGHT: f32 = 0.7;
/// For the exact value of a number. It shrinks with the root of the number of levels.
const EXACT_VALUE_WEIGHT: f32 = 0.55;
const LARGE_POWER_OF_TWO_WEIGHT: f32 = 0.2;
const SMALL_POWER_OF_TWO_WEIGHT: f32 = 0.45;
const PRODUCT_WEIGHT: f32 = 1.3;

// Handicaps, in standard deviations of the score.
const NOT_A_POWER_OF_TWO: f32 = 1.2;
const END_OF_A_WIDE_RANGE: f32 = 0.2;
const END_OF_A_NARROW_RANGE: f32 = 0.05;

/// A size that reaches a warp is probably a count of threads or a tile's edge.
const LARGE_SIZE: f64 = 32.0;
/// With fewer levels than this, an end is as likely to win as the middle.
const LONG_AXIS: usize = 5;
/// The ratio of its ends from which a range is wide.
const WIDE_RANGE: f64 = 16.0;

/// Two points differ in a feature by their squared gap, up to 1.
#[inline(always)]
pub fn difference(a: f32, b: f32) -> f32 {
    let square = (a - b) * (a - b);
    if square < 1.0 { square } else { 1.0 }
}

/// A number for each point: the sum of a table per axis that it depends on.
#[derive(Default)]
struct Sum {
    tables: Vec<(usize, Vec<f32>)>,
}

impl Sum {
    fn add(&mut self, axis: usize, by_level: impl Iterator<Item = f32>) {
        self.tables.push((axis, by_level.collect()));
    }

    #[inline(always)]
    fn at(&self, levels: &[Level]) -> f32 {
        self.tables.iter().map(|(axis, table)| table[usize::from(levels[*axis])]).sum()
    }
}

#[derive(Default)]
pub struct Features {
    sums: Vec<Sum>,
    /// The weight that each feature is expected to have.
    pub usual_weights: Vec<f32>,
    handicap: Sum,
}

impl Features {
    pub fn new(grid: &Grid) -> Self {
        let mut features = Self::default();
        for (at, axis) in grid.axes.iter().enumerate() {
            features.describe(at, axis);
        }
        features.describe_product(grid);
        features.usual_weights.iter_mut().for_each(|weight| *weight /= grid.axes.len() as f32);
        features
    }

    #[inline(always)]
    pub fn of(&self, levels: &[Level]) -> impl Iterator<Item = f32> {
        self.sums.iter().map(|sum| sum.at(levels))
    }

    /// How much worse than the most likely winners a point is expected to score.
    #[inline(always)]
    pub fn handicap(&self, levels: &[Level]) -> f32 {
        self.handicap.at(levels)
    }

    /// The distance of two points under the usual weights.
    pub fn usual_distance(&self, a: &[Level], b: &[Level]) -> f32 {
        let pairs = self.of(a).zip(self.of(b)).zip(&self.usual_weights);
        pairs.map(|((a, b), weight)| weight * difference(a, b)).sum()
    }

    fn describe(&mut self, at: usize, axis: &Axis) {
        // Any two levels are at least 1 apart, so as a feature they are just equal or not.
        let levels = (0..axis.levels).map(|level| level as f32);
        if axis.numbers.is_none() || axis.levels == 2 {
            return self.add(at, CHOICE_WEIGHT, levels);
        }
        let positions = levels.clone().map(|level| level / (axis.levels - 1) as f32);
        self.add(at, POSITION_WEIGHT, positions.clone());
        let exact_value_weight = EXACT_VALUE_WEIGHT / (axis.levels as f32).sqrt();
        let Some(sizes) = sizes(axis) else {
            // Numbers from zero are often codes for methods, with no real order.
            return self.add(at, 2.0 * exact_value_weight, levels);
        };
        self.add(at, exact_value_weight, levels);

        // People choose a range to enclose the best value.
        if axis.levels >= LONG_AXIS {
            let is_wide = sizes[axis.levels - 1] >= WIDE_RANGE * sizes[0];
            let at_end = if is_wide { END_OF_A_WIDE_RANGE } else { END_OF_A_NARROW_RANGE };
            self.handicap.add(at, positions.map(|place| at_end * (2.0 * place - 1.0).powi(2)));
        }
        self.describe_powers_of_two(at, sizes);
    }

    fn describe_powers_of_two(&mut self, at: usize, sizes: &[f64]) {
        let is_power = |size: &f64| size.fract() == 0.0 && (*size as u64).is_power_of_two();
        if sizes.iter().all(is_power) || !sizes.iter().any(is_power) {
            return;
        }
        let others = sizes.iter().map(|size| f32::from(!is_power(size)));
        if sizes.iter().any(|size| *size >= LARGE_SIZE) {
            self.add(at, LARGE_POWER_OF_TWO_WEIGHT, others.clone());
            self.handicap.add(at, others.map(|other| NOT_A_POWER_OF_TWO * other));
        } else {
            self.add(at, SMALL_POWER_OF_TWO_WEIGHT, others);
        }
    }

    /// The logarithm of the product of all sizes: threads, registers and shared memory follow
    /// products, so halving one size and doubling another often changes little.
    fn describe_product(&mut self, grid: &Grid) {
        let axes = grid.axes.iter().enumerate();
        let factors: Vec<_> = axes.filter_map(|(at, axis)| Some((at, sizes(axis)?))).collect();
        if factors.len() < 2 {
            return;
        }
        let span = |sizes: &[f64]| sizes[sizes.len() - 1].ln() - sizes[0].ln();
        let spans = factors.iter().fold(0.0, |total, (_, sizes)| span(sizes).hypot(total));
        let mut sum = Sum::default();
        for (at, sizes) in factors {
            let share = |size: &f64| (size.ln() - sizes[0].ln()) / spans.max(f64::EPSILON);
            sum.add(at, sizes.iter().map(|size| share(size) as f32));
        }
        self.sums.push(sum);
        self.usual_weights.push(PRODUCT_WEIGHT);
    }

    fn add(&mut self, axis: usize, usual_weight: f32, by_level: impl Iterator<Item = f32>) {
        self.sums.push(Sum { tables: vec![(axis, by_level.collect())] });
        self.usual_weights.push(usual_weight);
    }
}

/// The numbers of an axis that may count something: more than two, and all above zero.
fn sizes(axis: &Axis) -> Option<&[f64]> {
    axis.numbers.as_deref().filter(|numbers| numbers.len() > 2 && numbers[0] > 0.0)
}
