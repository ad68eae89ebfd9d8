//! A space as strategies see it: no names, no unused values, no constant parameters, and axes and
//! rows in an order of its own. How the caller wrote the space down cannot steer a search.

use std::cmp::Ordering;

use crate::{Error, Parameter, Values};

/// A position on an axis.
pub(crate) type Level = u16;

/// Bounds the neighbours on a very long axis.
const REACH: Level = 32;

/// A parameter that takes at least two values.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(crate) struct Axis {
    pub levels: usize,
    /// The number at each level, ascending. `None` where the levels have no order.
    pub numbers: Option<Vec<f64>>,
}

impl Axis {
    /// From 0 for the same level to 1 for the two ends, or for two different choices.
    pub fn distance(&self, a: Level, b: Level) -> f32 {
        match self.numbers {
            Some(_) => f32::from(a.abs_diff(b)) / (self.levels - 1) as f32,
            None => f32::from(a != b),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Grid {
    pub axes: Vec<Axis>,
    /// The levels of one row after another. The rows are sorted.
    levels: Vec<Level>,
    /// The caller's number for each row.
    points: Vec<u32>,
}

/// An axis, and how to read it off the caller's points.
struct Source {
    axis: Axis,
    parameter: usize,
    level_of_index: Vec<Level>,
}

impl Source {
    fn new(parameter: usize, values: &Values, taken: impl Iterator<Item = Level>) -> Self {
        let mut is_used = vec![false; values.count()];
        taken.for_each(|index| is_used[usize::from(index)] = true);
        let mut used: Vec<usize> = (0..values.count()).filter(|index| is_used[*index]).collect();
        let numbers = match values {
            Values::Ordered(numbers) => {
                used.sort_by(|a, b| numbers[*a].total_cmp(&numbers[*b]));
                Some(used.iter().map(|index| numbers[*index]).collect())
            }
            Values::Boolean => Some(used.iter().map(|index| *index as f64).collect()),
            Values::Categorical(_) => None,
        };
        let mut level_of_index = vec![0; values.count()];
        for (level, index) in used.iter().enumerate() {
            level_of_index[*index] = level as Level;
        }
        Self { axis: Axis { levels: used.len(), numbers }, parameter, level_of_index }
    }
}

impl Grid {
    /// `indices` holds the value indices of `size` points, one point after another.
    pub fn new(parameters: &[Parameter], indices: &[Level], size: usize) -> Result<Self, Error> {
        let width = parameters.len();
        let source = |(at, parameter): (usize, &Parameter)| {
            Source::new(at, &parameter.values, indices[at..].iter().step_by(width).copied())
        };
        let mut sources: Vec<Source> = parameters.iter().enumerate().map(source).collect();
        sources.retain(|source| source.axis.levels > 1);
        sources.sort_by(|a, b| a.axis.partial_cmp(&b.axis).unwrap_or(Ordering::Equal));

        let level = |point: u32, source: &Source| {
            source.level_of_index[usize::from(indices[point as usize * width + source.parameter])]
        };
        let mut points: Vec<u32> = (0..size as u32).collect();
        // A radix sort: stable passes from the last axis to the first.
        for source in sources.iter().rev() {
            let mut buckets = vec![Vec::new(); source.axis.levels];
            points.iter().for_each(|at| buckets[usize::from(level(*at, source))].push(*at));
            points = buckets.concat();
        }
        let mut levels = Vec::with_capacity(size * sources.len());
        for point in &points {
            levels.extend(sources.iter().map(|source| level(*point, source)));
        }
        let axes = sources.into_iter().map(|source| source.axis).collect();
        let grid = Self { axes, levels, points };
        match (1..size).find(|row| grid.levels(row - 1) == grid.levels(*row)) {
            Some(row) => Err(Error::RepeatedPoint(grid.point(row - 1), grid.point(row))),
            None => Ok(grid),
        }
    }

    pub fn size(&self) -> usize {
        self.points.len()
    }

    #[inline]
    pub fn levels(&self, row: usize) -> &[Level] {
        &self.levels[row * self.axes.len()..][..self.axes.len()]
    }

    pub fn point(&self, row: usize) -> usize {
        self.points[row] as usize
    }

    /// The row with these levels, if that combination is valid.
    pub fn find(&self, levels: &[Level]) -> Option<usize> {
        let (mut low, mut high) = (0, self.size());
        while low < high {
            let middle = low.midpoint(high);
            match self.levels(middle).cmp(levels) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(middle),
            }
        }
        None
    }

    /// The valid rows that differ from `row` on one axis, by at most [`REACH`] levels.
    pub fn neighbours(&self, row: usize) -> Vec<usize> {
        let mut levels = self.levels(row).to_vec();
        let mut found = Vec::new();
        for (at, axis) in self.axes.iter().enumerate() {
            let own = levels[at];
            let last = own.saturating_add(REACH).min((axis.levels - 1) as Level);
            for level in (own.saturating_sub(REACH)..=last).filter(|level| *level != own) {
                levels[at] = level;
                found.extend(self.find(&levels));
            }
            levels[at] = own;
        }
        found
    }
}
