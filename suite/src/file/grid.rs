//! Axes with their values, checked against a workload's.

use kernels::{Axis, DefaultValue, Domain};
use records::{Settings, Value};

use super::spanned::{At, Many};
use super::wire::WireGrid;
use crate::mistake::{Mistake, suggest};

/// Every combination of its axes' values is a case.
#[derive(Clone, Debug, Default)]
pub struct Grid(pub Vec<(String, Vec<Value>)>);

/// The axes that a table may name, and those that belong in another table.
pub struct Scope<'a> {
    pub kind: &'static str,
    pub axes: &'a [Axis],
    pub misplaced: &'a [Axis],
    pub place_of_misplaced: &'static str,
}

impl Grid {
    pub fn values(&self, axis: &str) -> Option<&[Value]> {
        self.0.iter().find(|(name, _)| name == axis).map(|(_, values)| values.as_slice())
    }

    /// At least 1.
    pub fn longest_list(&self) -> usize {
        self.0.iter().map(|(_, values)| values.len()).max().unwrap_or(1)
    }

    /// The grids that are written, or one with no axes.
    pub(super) fn check_all(
        written: Option<&Many<WireGrid>>,
        scope: &Scope<'_>,
    ) -> Result<Vec<Self>, Mistake> {
        written.map_or(Ok(vec![Self::default()]), |grids| {
            grids.0.iter().map(|grid| Self::check(grid, scope)).collect()
        })
    }

    /// A value need only suit one of the axes of its name: variants differ in their ranges.
    fn check(written: &WireGrid, scope: &Scope<'_>) -> Result<Self, Mistake> {
        let mut grid = Self::default();
        for (name, values) in &written.0 {
            let axes = scope.axes_called(name)?;
            if grid.values(&axes[0].name).is_some() {
                return Err(name.mistake(format!("`{}` is here twice", axes[0].name)));
            }
            let members = values.0.iter().map(|written| {
                let member = axes.iter().find_map(|axis| axis.domain.member(&written.0));
                member.ok_or_else(|| outside(axes[0], &written.with(&written.0)))
            });
            grid.0.push((axes[0].name.clone(), members.collect::<Result<_, _>>()?));
        }
        Ok(grid)
    }

    /// Each of `grids` with the axes of each of `overrides` in place of its own.
    pub(crate) fn override_all(grids: &[Self], overrides: &[Self]) -> Vec<Self> {
        let merge = |grid: &Self, replacing: &Self| {
            let kept = grid.0.iter().filter(|(name, _)| replacing.values(name).is_none());
            Self(kept.chain(&replacing.0).cloned().collect())
        };
        grids
            .iter()
            .flat_map(|grid| overrides.iter().map(move |replacing| merge(grid, replacing)))
            .collect()
    }
}

impl Scope<'_> {
    fn axes_called(&self, name: &At<String>) -> Result<Vec<&Axis>, Mistake> {
        let is_called = |axis: &&Axis| axis.name.eq_ignore_ascii_case(name);
        let axes: Vec<&Axis> = self.axes.iter().filter(is_called).collect();
        if !axes.is_empty() {
            Ok(axes)
        } else if self.misplaced.iter().any(|axis| is_called(&axis)) {
            Err(name
                .mistake(format!("`{}` is not a {}", name.value, self.kind))
                .with_help(format!("move it to `{}`", self.place_of_misplaced)))
        } else {
            Err(Mistake::unknown(
                name.span.clone(),
                self.kind,
                name,
                self.axes.iter().map(|axis| &axis.name),
            ))
        }
    }
}

/// The default of each axis that has one. `preferred` comes before the axes' own.
pub fn defaults(axes: &[Axis], preferred: Settings) -> Settings {
    let mut settings = preferred;
    settings.retain(|name, _| axes.iter().any(|axis| axis.name == *name));
    for axis in axes {
        let default = match &axis.default {
            DefaultValue::Value(value) => Some(value),
            DefaultValue::SameAs(leader) => settings.get(*leader),
            DefaultValue::Absent => None,
        };
        if let Some(value) = default.filter(|_| !settings.contains_key(&axis.name)).cloned() {
            settings.insert(axis.name.clone(), value);
        }
    }
    settings
}

fn outside(axis: &Axis, written: &At<&Value>) -> Mistake {
    let mistake = written.mistake(format!("`{}` cannot be {}", axis.name, written.value));
    mistake.with_help(match &axis.domain {
        Domain::Choice(choices) if choices.iter().any(|choice| choice.as_text().is_some()) => {
            suggest(&written.to_string(), choices.iter().map(Value::to_string))
        }
        domain => format!("it must be {domain}"),
    })
}
