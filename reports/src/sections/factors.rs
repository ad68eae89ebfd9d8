//! What tells the cases of an experiment apart. Tables get a column for each factor; figures get an
//! axis, series and panels from them.

use std::collections::{BTreeMap, BTreeSet};

use analysis::study::{CaseSummary, group};
use records::{Cache, Selector, Value};

use crate::model::{Cell, Number, Unit};
use crate::wording::{distinct, joined};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Factor {
    /// Varies only in imported files, where it is the name of a benchmark.
    Workload,
    Variant,
    Target,
    Device,
    Cache,
    /// Problem axes that are equal in every case, such as the sides of a square, are one factor.
    Problem(Vec<String>),
    Parameter(String),
}

impl Factor {
    pub fn value(&self, summary: &CaseSummary) -> Option<Value> {
        let case = summary.case;
        match self {
            Self::Workload => Some(case.workload.as_str().into()),
            Self::Variant => Some(case.variant.as_str().into()),
            Self::Target => Some(Value::Text(case.target())),
            Self::Device => Some(summary.device().into()),
            Self::Cache => case.cache.map(|cache| cache_state(cache).into()),
            Self::Problem(names) => case.problem.get(&names[0]).cloned(),
            Self::Parameter(name) => case.parameters.get(name).cloned(),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Workload => "Workload".to_owned(),
            Self::Variant => "Variant".to_owned(),
            Self::Target => "Back end".to_owned(),
            Self::Device => "Device".to_owned(),
            Self::Cache => "Cache".to_owned(),
            Self::Problem(names) => names.join(" = "),
            Self::Parameter(name) => name.clone(),
        }
    }

    pub fn unit(&self) -> Unit {
        match self {
            _ if self.names("bytes") => Unit::Bytes,
            Self::Parameter(name) if name == "occupancy" => Unit::Named("%".to_owned()),
            _ => Unit::Exact,
        }
    }

    /// Whether a selector would call it `key`.
    pub fn names(&self, key: &str) -> bool {
        match self {
            Self::Workload => key == "workload",
            Self::Variant => key == "variant",
            Self::Target | Self::Device | Self::Cache => false,
            Self::Problem(names) => names.iter().any(|name| name == key),
            Self::Parameter(name) => name == key,
        }
    }

    pub fn is_in(&self, selector: &Selector) -> bool {
        selector.0.keys().any(|key| self.names(key))
    }

    pub fn is_problem(&self) -> bool {
        matches!(self, Self::Problem(_))
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self, Self::Parameter(_))
    }

    /// The values that it takes, in rising order.
    pub fn values<'a>(&self, cases: impl IntoIterator<Item = &'a CaseSummary<'a>>) -> Vec<Value> {
        let values: BTreeSet<_> = cases.into_iter().filter_map(|case| self.value(case)).collect();
        values.into_iter().collect()
    }

    fn cell(&self, summary: &CaseSummary) -> Cell {
        let value = self.value(summary);
        match value.as_ref().and_then(Value::as_number) {
            Some(bytes) if self.unit() == Unit::Bytes => Number::new(bytes, Unit::Bytes).into(),
            _ => value.as_ref().into(),
        }
    }

    fn label(&self, summary: &CaseSummary) -> Option<String> {
        let value = self.value(summary)?;
        Some(match self {
            _ if self.unit() == Unit::Bytes => value
                .as_number()
                .map_or(value.to_string(), |size| Number::new(size, Unit::Bytes).to_string()),
            Self::Problem(names) => format!("{}={value}", names.join("=")),
            Self::Parameter(name) => format!("{name}={value}"),
            _ => value.to_string(),
        })
    }
}

pub(super) fn cache_state(cache: Cache) -> &'static str {
    match cache {
        Cache::Cold => "cold",
        Cache::Warm => "warm",
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Factors(pub Vec<Factor>);

impl Factors {
    /// The factors that vary among `cases`. A parameter counts only if it varies within one
    /// variant on one back end: each of those has defaults of its own.
    pub fn of(cases: &[&CaseSummary]) -> Self {
        let varies = |factor: &Factor, cases: &[&CaseSummary]| {
            let mut values = cases.iter().filter_map(|summary| factor.value(summary));
            values.next().is_some_and(|first| values.any(|value| value != first))
        };
        let implementations = implementations(cases);
        let varies_within = |factor: &Factor| implementations.iter().any(|one| varies(factor, one));
        let parameters = distinct(cases.iter().flat_map(|summary| summary.case.parameters.keys()));

        let mut factors = vec![Factor::Workload, Factor::Variant, Factor::Target, Factor::Cache];
        factors.extend(problem_factors(cases));
        factors.retain(|factor| varies(factor, cases));
        let parameters = parameters.into_iter().cloned().map(Factor::Parameter);
        factors.extend([Factor::Device].into_iter().chain(parameters).filter(varies_within));
        Self(factors)
    }

    /// Every axis of the problem, whether it varies or not.
    pub fn of_problem(cases: &[&CaseSummary]) -> Self {
        Self(problem_factors(cases))
    }

    pub fn filter(&self, keep: impl Fn(&Factor) -> bool) -> Self {
        Self(self.0.iter().filter(|factor| keep(factor)).cloned().collect())
    }

    pub fn parameters(&self) -> Self {
        self.filter(Factor::is_parameter)
    }

    pub fn without_parameters(&self) -> Self {
        self.filter(|factor| !factor.is_parameter())
    }

    /// With the back end, even if there is only one: a figure must say where it was measured.
    pub fn with_target(mut self) -> Self {
        if !self.0.contains(&Factor::Target) {
            self.0.insert(usize::from(self.0.contains(&Factor::Variant)), Factor::Target);
        }
        self
    }

    pub fn titles(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(Factor::title)
    }

    pub fn cells(&self, summary: &CaseSummary) -> impl Iterator<Item = Cell> {
        self.0.iter().map(|factor| factor.cell(summary))
    }

    /// `tuned, cuda, n=1024`.
    pub fn label(&self, summary: &CaseSummary) -> String {
        joined(self.0.iter().filter_map(|factor| factor.label(summary)), ", ")
    }

    pub fn key(&self, summary: &CaseSummary) -> Vec<Option<Value>> {
        self.0.iter().map(|factor| factor.value(summary)).collect()
    }

    /// The items that agree in every factor, in order of first appearance.
    pub fn split<'s, T>(
        &self,
        items: impl IntoIterator<Item = T>,
        case_of: impl Fn(&T) -> &'s CaseSummary<'s>,
    ) -> Vec<Vec<T>> {
        let mut positions = BTreeMap::new();
        let mut groups: Vec<Vec<T>> = Vec::new();
        for item in items {
            let position = *positions.entry(self.key(case_of(&item))).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(item);
        }
        groups
    }
}

/// The cases of each variant on each back end.
pub(super) fn implementations<'a>(cases: &[&'a CaseSummary<'a>]) -> Vec<Vec<&'a CaseSummary<'a>>> {
    group(cases.iter().copied(), |summary| [summary.case.variant.clone(), summary.case.target()])
}

fn problem_factors(cases: &[&CaseSummary]) -> Vec<Factor> {
    let mut factors: Vec<Vec<String>> = Vec::new();
    for name in distinct(cases.iter().flat_map(|summary| summary.case.problem.keys())) {
        let value = |summary: &CaseSummary, name: &str| summary.case.problem.get(name).cloned();
        let varies = cases.iter().any(|summary| value(summary, name) != value(cases[0], name));
        let is_twin = |names: &&mut Vec<String>| {
            varies && cases.iter().all(|summary| value(summary, name) == value(summary, &names[0]))
        };
        match factors.iter_mut().find(is_twin) {
            Some(names) => names.push(name.clone()),
            None => factors.push(vec![name.clone()]),
        }
    }
    // Words before numbers: a test or a kernel says more than its sizes.
    let is_number = |name: &String| {
        cases.iter().find_map(|summary| summary.case.problem.get(name)?.as_number()).is_some()
    };
    factors.sort_by_cached_key(|names| is_number(&names[0]));
    factors.into_iter().map(Factor::Problem).collect()
}
