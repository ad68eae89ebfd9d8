//! An experiment as written, to one whose every name and value is known to be good.

use std::sync::Arc;

use kernels::{Axis, Backend, Description, Workload};
use reference_data::Reference;

use super::attachments::Attachments;
use super::formula::Formula;
use super::grid::{Grid, Scope};
use super::measure::{Measure, fraction};
use super::resolve;
use super::search::{Search, Tuning};
use super::spanned::{At, Many};
use super::wire::{WireExperiment, WireGrid, WireWithoutGpu};
use crate::Choice;
use crate::mistake::Mistake;

const MAX_NAME_LENGTH: usize = 200;
/// Each table of `space` or `without_gpu` makes a copy of every table that it changes.
const MAX_MERGED_VALUES: usize = 200_000;

pub struct Experiment {
    pub name: At<String>,
    pub description: String,
    pub workload: Arc<dyn Workload>,
    pub reference: Option<String>,
    pub threshold: Option<f64>,
    with_gpu: Design,
    without_gpu: Design,
    /// Whether the suite gives it a `without_gpu` table.
    pub scales_down: bool,
}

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

/// What an experiment takes from the suite around it.
pub(super) struct Context<'a> {
    pub workloads: &'a [Arc<dyn Workload>],
    pub measure: &'a Measure,
    pub measure_without_gpu: &'a Measure,
    pub attachments: &'a mut Attachments,
}

impl Experiment {
    pub fn design(&self, has_gpu: bool) -> &Design {
        if has_gpu { &self.with_gpu } else { &self.without_gpu }
    }

    pub(super) fn search_with(&mut self, search: &Search) {
        for design in [&mut self.with_gpu, &mut self.without_gpu] {
            let varies = design.sweeps.len() > 1
                || design.sweeps[0].0.iter().any(|(_, values)| values.len() > 1);
            design.uses_candidates |= !varies;
            design.tuning = Some(Tuning::Search(search.clone()));
        }
    }

    pub(super) fn check(wire: &WireExperiment, context: &mut Context<'_>) -> Result<Self, Mistake> {
        let name = wire.name.trim();
        if name.is_empty() || name.len() > MAX_NAME_LENGTH || name.contains(char::is_control) {
            return Err(wire
                .name
                .mistake(format!("a name must be one line of 1 to {MAX_NAME_LENGTH} characters")));
        }
        let workload = find(
            context.workloads,
            |workload| &workload.description().name,
            &wire.workload,
            "workload",
        )?
        .clone();
        let mut with_gpu = Design::check(wire, workload.description(), context.measure)?;
        let measure = context.measure_without_gpu.clone().overridden_by(wire.measure.as_ref())?;
        let mut without_gpu = Design { measure, ..with_gpu.clone() };
        if let Some(overrides) = &wire.without_gpu {
            without_gpu.apply(overrides, workload.description())?;
        }
        for design in [&mut with_gpu, &mut without_gpu] {
            resolve::problems(&mut design.problems, wire, workload.as_ref(), context.attachments)?;
        }
        Ok(Self {
            name: wire.name.with(name.to_owned()),
            description: wire.description.clone().unwrap_or_default(),
            reference: wire
                .reference
                .as_ref()
                .map(|name| check_reference(name, context.attachments))
                .transpose()?,
            threshold: wire.threshold.as_ref().map(fraction).transpose()?,
            scales_down: wire.without_gpu.is_some(),
            workload,
            with_gpu,
            without_gpu,
        })
    }
}

impl Design {
    fn check(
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

    fn apply(&mut self, wire: &WireWithoutGpu, workload: &Description) -> Result<(), Mistake> {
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

/// The item with the written name, in any letter case.
fn find<'a, T>(
    items: &'a [T],
    name_of: impl Fn(&'a T) -> &'a String,
    written: &At<String>,
    kind: &str,
) -> Result<&'a T, Mistake> {
    let found = items.iter().find(|item| name_of(item).eq_ignore_ascii_case(written.trim()));
    found.ok_or_else(|| {
        Mistake::unknown(written.span.clone(), kind, written, items.iter().map(&name_of))
    })
}

fn check_variant(written: &At<String>, workload: &Description) -> Result<String, Mistake> {
    Ok(find(&workload.variants, |variant| &variant.name, written, "variant")?.name.clone())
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

fn check_reference(written: &At<String>, attachments: &mut Attachments) -> Result<String, Mistake> {
    let name = written.trim();
    if let Some(shipped) =
        reference_data::names().find(|shipped| shipped.eq_ignore_ascii_case(name))
    {
        return Ok(shipped.to_owned());
    }
    if !name.contains(['.', '/']) {
        return Err(Mistake::unknown(
            written.span.clone(),
            "reference",
            name,
            reference_data::names(),
        ));
    }
    let text = attachments.read(name).map_err(|error| written.mistake(error.to_string()))?;
    Reference::parse(name, text).map_err(|error| written.mistake(error.to_string()))?;
    Ok(name.to_owned())
}
