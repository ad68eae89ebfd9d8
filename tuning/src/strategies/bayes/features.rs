//! What the model knows about a point: a few numbers per axis, each a way in which two values can
//! be alike. The data decides which of them matter.

use crate::grid::{Axis, Grid, Level};

/// Two points differ in a feature by their squared gap, up to 1.
#[inline(always)]
pub fn difference(a: f32, b: f32) -> f32 {
    let square = (a - b) * (a - b);
    if square < 1.0 { square } else { 1.0 }
}

/// A function of one axis.
struct Table {
    axis: usize,
    by_level: Vec<f32>,
}

impl Table {
    fn at(&self, levels: &[Level]) -> f32 {
        self.by_level[usize::from(levels[self.axis])]
    }
}

pub struct Features {
    tables: Vec<Table>,
    /// The weight that each feature is expected to have, before any data.
    pub usual_weights: Vec<f32>,
    handicaps: Vec<Table>,
}

impl Features {
    pub fn new(grid: &Grid) -> Self {
        let mut features = Self { tables: vec![], usual_weights: vec![], handicaps: vec![] };
        for (at, axis) in grid.axes.iter().enumerate() {
            features.describe(at, axis);
        }
        let axes = grid.axes.len() as f32;
        features.usual_weights.iter_mut().for_each(|weight| *weight /= axes);
        features
    }

    fn describe(&mut self, at: usize, axis: &Axis) {
        let levels = || (0..axis.levels).map(|level| level as f32);
        let Some(numbers) = axis.numbers.as_ref().filter(|_| axis.levels > 2) else {
            return self.add(at, 1.5, levels());
        };
        self.add(at, 3.0, levels().map(|level| level / (axis.levels - 1) as f32));
        self.add(at, 0.5, levels());
        let odd_sizes = || numbers.iter().map(|number| f32::from(!is_power_of_two(*number)));
        if numbers[0] >= 1.0
            && odd_sizes().any(|odd| odd > 0.0)
            && odd_sizes().any(|odd| odd == 0.0)
        {
            self.add(at, 0.5, odd_sizes());
            if numbers[axis.levels - 1] >= 32.0 {
                self.handicaps.push(Table { axis: at, by_level: odd_sizes().collect() });
            }
        }
    }

    fn add(&mut self, axis: usize, usual_weight: f32, by_level: impl Iterator<Item = f32>) {
        self.tables.push(Table { axis, by_level: by_level.collect() });
        self.usual_weights.push(usual_weight);
    }

    pub fn of(&self, levels: &[Level]) -> impl Iterator<Item = f32> {
        self.tables.iter().map(|table| table.at(levels))
    }

    /// How much worse than others a point is expected to be, before any data.
    pub fn handicap(&self, levels: &[Level]) -> f32 {
        self.handicaps.iter().map(|table| table.at(levels)).sum()
    }
}

fn is_power_of_two(number: f64) -> bool {
    number.fract() == 0.0 && (number as u64).is_power_of_two()
}
