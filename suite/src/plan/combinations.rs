//! From a grid to whole settings: every combination, with defaults for what it leaves out.

use std::collections::HashSet;

use kernels::{Axis, DefaultValue};
use records::{Settings, Value};

use crate::file::{Design, Grid, candidates};

/// The grids of a variant's parameters: the design's, over any space that the variant offers.
pub fn parameter_grids(design: &Design, axes: &[Axis]) -> Vec<Grid> {
    let offered = if design.uses_candidates { candidates(axes) } else { Grid::default() };
    Grid::override_all(&[offered], &design.sweeps)
}

pub struct Combinations<'a> {
    axes: &'a [Axis],
    /// The axes that the grid sets, in its order, with the values that they can take.
    set: Vec<(&'a str, Vec<Value>)>,
}

impl<'a> Combinations<'a> {
    /// Axes and values of the grid that `axes` lack are another variant's, and are passed over.
    pub fn new(axes: &'a [Axis], grid: &Grid) -> Self {
        let set = grid.0.iter().filter_map(|(name, values)| {
            let axis = axes.iter().find(|axis| axis.name == *name)?;
            let mut seen = HashSet::new();
            let members = values.iter().filter_map(|value| axis.domain.member(value));
            Some((axis.name.as_str(), members.filter(|value| seen.insert(value.clone())).collect()))
        });
        Self { axes, set: set.collect() }
    }

    pub fn count(&self) -> u64 {
        self.set.iter().fold(1, |count: u64, (_, values)| count.saturating_mul(values.len() as u64))
    }

    /// The grid's last axis varies fastest. `preferred` comes before the axes' own defaults.
    pub fn iter(&self, preferred: &Settings) -> impl Iterator<Item = Settings> {
        (0..self.count()).map(move |mut index| {
            let mut settings = Settings::new();
            for (name, values) in self.set.iter().rev() {
                settings.insert(
                    (*name).to_owned(),
                    values[(index % values.len() as u64) as usize].clone(),
                );
                index /= values.len() as u64;
            }
            with_defaults(self.axes, preferred, settings)
        })
    }
}

pub fn with_defaults(axes: &[Axis], preferred: &Settings, mut settings: Settings) -> Settings {
    for axis in axes {
        let default = preferred.get(&axis.name).or_else(|| match &axis.default {
            DefaultValue::Value(value) => Some(value),
            DefaultValue::SameAs(other) => settings.get(*other),
            DefaultValue::Absent => None,
        });
        if let Some(value) = default.filter(|_| !settings.contains_key(&axis.name)).cloned() {
            settings.insert(axis.name.clone(), value);
        }
    }
    settings
}
