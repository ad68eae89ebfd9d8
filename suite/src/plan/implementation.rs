//! A variant on a target, with what all its problems have in common.

use kernels::{Axis, Point, Target, Workload};
use records::Settings;

use super::combinations::Combinations;
use crate::file::{Design, Grid, defaults};

pub struct Implementation {
    /// Its problem and parameters change in place: a suite can have millions of points.
    pub point: Point,
    pub grids: Vec<Combinations>,
    /// For each problem, as the suite writes them: with repeats, and values of other variants.
    pub written_combinations: u64,
    axes: Vec<Axis>,
}

impl Implementation {
    /// Each variant of the design on each of the targets that has it.
    pub fn all(
        workload: &dyn Workload,
        design: &Design,
        targets: &[Target],
    ) -> impl Iterator<Item = Self> {
        let on_each_target = move |variant| {
            targets.iter().filter_map(move |target| Self::new(workload, design, variant, *target))
        };
        design.variants.iter().map(String::as_str).flat_map(on_each_target)
    }

    fn new(
        workload: &dyn Workload,
        design: &Design,
        variant: &str,
        target: Target,
    ) -> Option<Self> {
        let description = workload.description();
        let axes = description.variant(variant, target.backend())?.parameters_on(target);
        let offered = if design.uses_candidates { candidates(&axes) } else { Grid::default() };
        let (mut grids, mut written_combinations) = (Vec::new(), 0_u64);
        for grid in Grid::override_all(&[offered], &design.sweeps) {
            let combinations = Combinations::new(&axes, &grid);
            let written = combinations.count().max(grid.longest_list() as u64);
            written_combinations = written_combinations.saturating_add(written);
            grids.push(combinations);
        }
        let point = Point {
            workload: description.name.clone(),
            variant: variant.to_owned(),
            target,
            problem: Settings::new(),
            parameters: Settings::new(),
        };
        Some(Self { point, grids, written_combinations, axes })
    }

    /// For the point's problem.
    pub fn default_parameters(&mut self, workload: &dyn Workload) -> Settings {
        self.point.parameters.clear();
        defaults(&self.axes, workload.default_parameters(&self.point))
    }
}

/// The space that a variant offers for itself.
fn candidates(axes: &[Axis]) -> Grid {
    let tuned = axes.iter().filter(|axis| !axis.candidates.is_empty());
    Grid(tuned.map(|axis| (axis.name.clone(), axis.candidates.clone())).collect())
}
