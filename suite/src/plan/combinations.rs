//! From a grid to whole settings: every combination, with defaults for what it leaves out.

use std::collections::HashSet;

use kernels::{Axis, DefaultValue};
use records::{Settings, Value};

use crate::file::Grid;

#[derive(Default)]
pub struct Combinations {
    /// The axes that the grid sets, in its order, with the values that they can take.
    set: Vec<(String, Vec<Value>)>,
    /// The other axes whose default is another axis, each with that one.
    followers: Vec<(String, &'static str)>,
}

impl Combinations {
    /// Axes and values of the grid that `axes` lack are another variant's, and are passed over.
    pub fn new(axes: &[Axis], grid: &Grid) -> Self {
        let set = grid.0.iter().filter_map(|(name, values)| {
            let axis = axes.iter().find(|axis| axis.name == *name)?;
            let members = values.iter().filter_map(|value| axis.domain.member(value));
            // Values that read alike would give cases of one name.
            let mut seen = HashSet::new();
            Some((name.clone(), members.filter(|value| seen.insert(value.to_string())).collect()))
        });
        let unset = axes.iter().filter(|axis| grid.values(&axis.name).is_none());
        let followers = unset.filter_map(|axis| match axis.default {
            DefaultValue::SameAs(leader) => Some((axis.name.clone(), leader)),
            _ => None,
        });
        Self { set: set.collect(), followers: followers.collect() }
    }

    pub fn count(&self) -> u64 {
        self.set.iter().fold(1, |count: u64, (_, values)| count.saturating_mul(values.len() as u64))
    }

    /// Turns the defaults into combination 0, or the combination before `index` into that one. The
    /// grid's last axis varies fastest, and only what differs is written.
    pub fn step_to(&self, mut index: u64, settings: &mut Settings) {
        for (name, values) in self.set.iter().rev() {
            let position = (index % values.len() as u64) as usize;
            assign(settings, name, values[position].clone());
            if position != 0 {
                break;
            }
            index /= values.len() as u64;
        }
        for (name, leader) in &self.followers {
            if let Some(value) = settings.get(*leader).cloned() {
                assign(settings, name, value);
            }
        }
    }
}

fn assign(settings: &mut Settings, name: &str, value: Value) {
    match settings.get_mut(name) {
        Some(place) => *place = value,
        None => drop(settings.insert(name.to_owned(), value)),
    }
}
