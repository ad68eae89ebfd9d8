//! Which cases an experiment has: its variants, back ends, problems and parameters.

use kernels::{Axis, Backend, Description};

use super::formula::Formula;
use super::grid::{Grid, Scope};
use super::measure::Measure;
use super::search::Tuning;
use super::spanned::{At, Many};
use super::wire::{WireExperiment, WireGrid, WireWithoutGpu};
use crate::Choice;
use crate::mistake::Mistake;

/// Each table of `space` or `without_gpu` makes a copy of every table that it changes.
const MAX_MERGED_VALUES: usize = 200_000;

/// The cases of an experiment, and how to measure them.
#[derive(Clone)]
pub struct Design {
    pub variants: Vec<String>,
    pub backends: Vec<Choice>,
    pub problems: Vec<Grid>,
    /// The parameters to list, or to search where there is `tuning`.
    pub sweeps: Vec<Grid>,
    pub tuning: Option<Tuning>,
    /// Whether parameters that `sweeps` leaves out range over the variant's own space.
    pub uses_candidates: bool,
    pub constraints: Vec<Formula>,
    pub measure: Measure,
}

impl Design {
    pub(super) fn check(
        wire: &WireExperiment,
        workload: &Description,
        measure: &Measure,
    ) -> Result<Self, Mistake> {
        let variants = match &wire.variants {
            Some(written) => check_variants(written, workload)?,
            None => vec![workload.variants[0].name.clone()],
        };
        let backends = match &wire.backends {
            Some(written) => check_backends(written, &variants, workload)?,
            None => offered(&variants, workload).map(Choice::Any).collect(),
        };
        for written in wire.variants.iter().flat_map(|written| &written.0) {
            check_not_stranded(written, &backends, workload)?;
        }
        let axes = Axes::of(workload, &variants);
        let mut sweeps = Grid::check_all(wire.sweep.as_ref(), &axes.parameter_scope())?;
        override_grids(&mut sweeps, wire.space.as_ref(), &axes.parameter_scope())?;
        let tuning =
            Tuning::check(wire.search.as_ref(), wire.online.as_ref(), wire.space.is_some())?;
        Ok(Self {
            problems: Grid::check_all(wire.problem.as_ref(), &axes.problem_scope())?,
            sweeps,
            uses_candidates: tuning.is_some() && wire.space.is_none(),
            tuning,
            constraints: axes.check_constraints(wire.constraints.as_ref())?,
            measure: measure.clone().overridden_by(wire.measure.as_ref())?,
            variants,
            backends,
        })
    }

    pub(super) fn override_with(
        &mut self,
        wire: &WireWithoutGpu,
        workload: &Description,
    ) -> Result<(), Mistake> {
        if let Some(written) = &wire.variants {
            self.variants = check_variants(written, workload)?;
        }
        match &wire.backends {
            Some(written) => self.backends = check_backends(written, &self.variants, workload)?,
            None => self.backends.push(Choice::Any(Backend::Cpu)),
        }
        let axes = Axes::of(workload, &self.variants);
        override_grids(&mut self.problems, wire.problem.as_ref(), &axes.problem_scope())?;
        for written in [&wire.sweep, &wire.space] {
            override_grids(&mut self.sweeps, written.as_ref(), &axes.parameter_scope())?;
        }
        if wire.constraints.is_some() {
            self.constraints = axes.check_constraints(wire.constraints.as_ref())?;
        }
        self.measure = self.measure.clone().overridden_by(wire.measure.as_ref())?;
        Ok(())
    }
}

fn override_grids(
    grids: &mut Vec<Grid>,
    written: Option<&Many<WireGrid>>,
    scope: &Scope<'_>,
) -> Result<(), Mistake> {
    let Some(written) = written else { return Ok(()) };
    let overrides = Grid::check_all(Some(written), scope)?;
    let values = |grids: &[Grid]| grids.iter().map(Grid::longest_list).sum::<usize>();
    if (values(grids) * overrides.len()).max(values(&overrides) * grids.len()) > MAX_MERGED_VALUES {
        return Err(written.0[0].mistake(format!(
            "merged with the tables that they change, these hold more than {MAX_MERGED_VALUES} values"
        )));
    }
    *grids = Grid::override_all(grids, &overrides);
    Ok(())
}

/// Every axis that some of an experiment's variants have, on any back end.
struct Axes<'a> {
    problem: &'a [Axis],
    parameters: Vec<Axis>,
}

impl<'a> Axes<'a> {
    fn of(workload: &'a Description, variants: &[String]) -> Self {
        let chosen = workload.variants.iter().filter(|variant| variants.contains(&variant.name));
        let parameters = chosen.flat_map(|variant| {
            variant
                .backends
                .iter()
                .filter_map(|backend| backend.targets().next())
                .flat_map(|target| variant.parameters_on(target))
        });
        Self { problem: &workload.problem, parameters: parameters.collect() }
    }

    fn problem_scope(&self) -> Scope<'_> {
        Scope {
            kind: "problem axis",
            axes: self.problem,
            misplaced: &self.parameters,
            place_of_misplaced: "sweep",
        }
    }

    fn parameter_scope(&self) -> Scope<'_> {
        Scope {
            kind: "parameter",
            axes: &self.parameters,
            misplaced: self.problem,
            place_of_misplaced: "problem",
        }
    }

    fn check_constraints(&self, written: Option<&Many<String>>) -> Result<Vec<Formula>, Mistake> {
        written
            .map_or(Ok(&[][..]), Many::short)?
            .iter()
            .map(|text| Formula::check(text, self.problem.iter().chain(&self.parameters)))
            .collect()
    }
}

fn check_variant(written: &At<String>, workload: &Description) -> Result<String, Mistake> {
    written
        .choose("variant", workload.variants.iter().map(|it| (it.name.as_str(), &it.name)))
        .cloned()
}

fn check_variants(written: &Many<String>, workload: &Description) -> Result<Vec<String>, Mistake> {
    written.distinct(|name| check_variant(name, workload))
}

fn check_not_stranded(
    written: &At<String>,
    backends: &[Choice],
    workload: &Description,
) -> Result<(), Mistake> {
    let variant = check_variant(written, workload)?;
    if backends.iter().any(|choice| workload.variant(&variant, choice.backend()).is_some()) {
        return Ok(());
    }
    let own: Vec<&str> =
        offered(std::slice::from_ref(&variant), workload).map(Backend::name).collect();
    Err(written
        .mistake(format!("`{variant}` runs on none of these back ends"))
        .with_help(format!("it runs on {}", own.join(", "))))
}

fn offered(variants: &[String], workload: &Description) -> impl Iterator<Item = Backend> {
    Backend::ALL.into_iter().filter(move |backend| {
        variants.iter().any(|variant| workload.variant(variant, *backend).is_some())
    })
}

fn check_backends(
    written: &Many<String>,
    variants: &[String],
    workload: &Description,
) -> Result<Vec<Choice>, Mistake> {
    let check = |name: &At<String>| {
        let choice: Choice = name.parse().map_err(|help: String| {
            name.mistake(format!("unknown back end `{}`", name.value)).with_help(help)
        })?;
        let offered: Vec<&str> = offered(variants, workload).map(Backend::name).collect();
        let absent = || {
            name.mistake(format!(
                "`{}` has no `{}` variant on {}",
                workload.name,
                variants.join("` or `"),
                choice.backend()
            ))
            .with_help(format!("it runs on {}", offered.join(", ")))
        };
        offered.contains(&choice.backend().name()).then_some(choice).ok_or_else(absent)
    };
    written.distinct(check)
}
