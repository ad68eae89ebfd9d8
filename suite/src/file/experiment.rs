//! An experiment as written, to one whose every name and value is known to be good.

use std::sync::Arc;

use kernels::Workload;
use reference_data::Reference;

use super::attachments::Attachments;
use super::design::Design;
use super::measure::{Measure, fraction};
use super::resolve;
use super::search::{Search, Tuning};
use super::spanned::At;
use super::wire::WireExperiment;
use crate::mistake::Mistake;

const MAX_NAME_LENGTH: usize = 200;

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
        let workloads = context.workloads.iter().map(|it| (it.description().name.as_str(), it));
        let workload = wire.workload.choose("workload", workloads)?.clone();
        let mut with_gpu = Design::check(wire, workload.description(), context.measure)?;
        let measure = context.measure_without_gpu.clone().overridden_by(wire.measure.as_ref())?;
        let mut without_gpu = Design { measure, ..with_gpu.clone() };
        if let Some(overrides) = &wire.without_gpu {
            without_gpu.override_with(overrides, workload.description())?;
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

fn check_reference(written: &At<String>, attachments: &mut Attachments) -> Result<String, Mistake> {
    let name = written.trim();
    let shipped =
        written.choose("reference", reference_data::names().map(|it| (it, it.to_owned())));
    if shipped.is_ok() || !name.contains(['.', '/']) {
        return shipped;
    }
    let text = attachments.read(name).map_err(|error| written.mistake(error.to_string()))?;
    Reference::parse(name, text).map_err(|error| written.mistake(error.to_string()))?;
    Ok(name.to_owned())
}
