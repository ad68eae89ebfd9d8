//! The axes that a suite gives its own workload, and the formulas over them.

use std::cell::RefCell;

use kernels::{Axis, Backend, DefaultValue, Description, Domain, OCCUPANCY, Point, Variant};
use records::{Settings, Value, Work};

use super::wire::WireFormula;
use super::{check_identifier, entries};
use crate::file::formula::{CONTEXT, Formula};
use crate::file::grid::defaults;
use crate::file::spanned::{At, Named, Scalar};
use crate::file::wire::WireGrid;
use crate::mistake::Mistake;

const VARIANT: &str = "default";
const MAX_AXES: usize = 64;
/// Whole numbers up to here are exact as floats too.
const MAX_WHOLE: i64 = 1 << 53;

pub struct Axes {
    problem: Vec<Axis>,
    parameters: Vec<Axis>,
    /// The names of those that no formula has read so far.
    unread: RefCell<Vec<At<String>>>,
}

impl Axes {
    pub fn check(
        problem: &Option<Named<At<Scalar>>>,
        parameters: &Option<WireGrid>,
    ) -> Result<Self, Mistake> {
        let sizes = entries(problem).iter().map(|(name, _)| name);
        let names = sizes.chain(entries(parameters).iter().map(|(name, _)| name));
        let unread = RefCell::new(names.cloned().collect());
        let mut axes = Self { problem: Vec::new(), parameters: Vec::new(), unread };
        for (name, default) in entries(problem) {
            axes.problem.push(axes.new_axis(name, std::slice::from_ref(default))?);
        }
        for (name, values) in entries(parameters) {
            axes.parameters.push(axes.new_axis(name, &values.0)?);
        }
        Ok(axes)
    }

    /// The first value is the default, and together they tell the axis's type.
    fn new_axis(&self, name: &At<String>, written: &[At<Scalar>]) -> Result<Axis, Mistake> {
        check_identifier(name)?;
        let mut taken = self.all().map(|axis| axis.name.as_str()).chain(CONTEXT).chain([OCCUPANCY]);
        if let Some(other) = taken.find(|other| other.eq_ignore_ascii_case(name)) {
            return Err(name
                .mistake(format!("the name `{other}` is taken"))
                .with_help("letter case does not tell names apart"));
        }
        if self.all().count() == MAX_AXES {
            return Err(name.mistake(format!("a workload has at most {MAX_AXES} axes")));
        }
        let domain = if written.iter().all(|value| value.0.as_int().is_some()) {
            Domain::Integer { min: -MAX_WHOLE, max: MAX_WHOLE }
        } else {
            Domain::Any
        };
        let member = |value: &At<Scalar>| {
            domain.member(&value.0).ok_or_else(|| value.mistake(format!("this must be {domain}")))
        };
        let values: Vec<Value> = written.iter().map(member).collect::<Result<_, _>>()?;
        let axis = Axis::new(
            name,
            "declared by the suite",
            domain,
            DefaultValue::Value(values[0].clone()),
        );
        let mut candidates = if values.len() > 1 { values } else { Vec::new() };
        // Searches take neighbours in the list for neighbours in value.
        candidates.sort();
        candidates.dedup();
        Ok(Axis { candidates, ..axis })
    }

    pub fn all(&self) -> impl Iterator<Item = &Axis> + Clone {
        self.problem.iter().chain(&self.parameters)
    }

    pub fn formula(&self, written: &WireFormula) -> Result<Formula, Mistake> {
        let formula = Formula::check(&written.with(literal(&written.0)), self.all())?;
        self.unread.borrow_mut().retain(|name| !formula.reads(name));
        Ok(formula)
    }

    /// A sweep of an axis that reaches nothing would show only noise.
    pub fn unread(&self) -> Vec<At<String>> {
        self.unread.borrow().clone()
    }

    /// Inputs and answers are made once for a problem, and rates compare only equal work.
    pub fn problem_formula(&self, written: &WireFormula) -> Result<Formula, Mistake> {
        let formula = self.formula(written)?;
        let mut others = self.parameters.iter().map(|axis| axis.name.as_str()).chain(CONTEXT);
        match others.find(|name| formula.reads(name)) {
            Some(name) => Err(written
                .mistake(format!("this may depend on the problem alone, not on `{name}`"))
                .with_help("what changes the data or the work belongs in `problem`")),
            None => Ok(formula),
        }
    }

    pub fn describe(&self, name: &str, summary: &str, backends: &[Backend]) -> Description {
        let variant = Variant::new(VARIANT, summary, backends, self.parameters.clone());
        Description {
            name: name.to_owned(),
            summary: summary.to_owned(),
            problem: self.problem.clone(),
            variants: vec![variant],
        }
    }
}

/// A value as C++ and expressions read it: a float keeps its point.
pub fn literal(value: &Value) -> String {
    match value {
        Value::Float(number) => format!("{number:?}"),
        other => other.to_string(),
    }
}

/// The point of a workload with every default, on its first back end.
pub fn default_point(description: &Description) -> Point {
    let variant = &description.variants[0];
    Point {
        workload: description.name.clone(),
        variant: variant.name.clone(),
        target: variant.backends[0].targets().next().expect("a back end has a target"),
        problem: defaults(&description.problem, Settings::new()),
        parameters: defaults(&variant.parameters, Settings::new()),
    }
}

pub struct WorkFormulas {
    flop: Option<Formula>,
    bytes: Option<Formula>,
}

impl WorkFormulas {
    pub fn check(
        flop: &Option<WireFormula>,
        bytes: &Option<WireFormula>,
        axes: &Axes,
    ) -> Result<Self, Mistake> {
        let check = |written: &Option<WireFormula>| {
            written.as_ref().map(|written| axes.problem_formula(written)).transpose()
        };
        Ok(Self { flop: check(flop)?, bytes: check(bytes)? })
    }

    pub fn at(&self, point: &Point) -> Result<Work, Mistake> {
        let count = |formula: &Formula| {
            formula.value_as(point, "a number that is not negative", |value| {
                value.as_number().filter(|count| *count >= 0.0)
            })
        };
        Ok(Work {
            flop: self.flop.as_ref().map(count).transpose()?,
            bytes: self.bytes.as_ref().map(count).transpose()?,
        })
    }
}

/// A whole number within `range`, however it is written.
pub fn whole_at(
    formula: &Formula,
    point: &Point,
    range: std::ops::RangeInclusive<i64>,
) -> Result<i64, Mistake> {
    let domain = Domain::Integer { min: *range.start(), max: *range.end() };
    formula.value_as(point, &domain, |value| domain.member(value)?.as_int())
}
