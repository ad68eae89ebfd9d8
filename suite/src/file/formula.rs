//! An expression, and where it stands in the suite.

use std::fmt::Display;
use std::ops::Range;

use kernels::{Axis, Point};
use records::Value;

use super::spanned::At;
use crate::expression::{self, Expression};
use crate::mistake::Mistake;

/// Names that an expression can read besides axes.
pub(super) const CONTEXT: [&str; 2] = ["backend", "variant"];

#[derive(Clone, Debug)]
pub struct Formula {
    written: At<String>,
    expression: Expression,
}

impl Formula {
    pub(super) fn check<'a>(
        written: &At<String>,
        axes: impl Iterator<Item = &'a Axis> + Clone,
    ) -> Result<Self, Mistake> {
        let expression = Expression::parse(written).map_err(|error| locate(written, error))?;
        let known = axes.map(|axis| axis.name.as_str()).chain(CONTEXT);
        if let Some((_, span)) = expression
            .names()
            .into_iter()
            .find(|(name, _)| known.clone().all(|known| !known.eq_ignore_ascii_case(name)))
        {
            return Err(Mistake::unknown(
                place_of(span.clone(), written),
                "name",
                &written[span],
                known,
            ));
        }
        Ok(Self { written: written.clone(), expression })
    }

    pub fn text(&self) -> &str {
        &self.written
    }

    /// Whether the point has every name that it reads.
    pub fn applies_to(&self, point: &Point) -> bool {
        self.expression.names().iter().all(|(name, _)| value_in(point, name).is_some())
    }

    pub fn holds_at(&self, point: &Point) -> Result<bool, Mistake> {
        self.expression
            .holds(&|name| value_in(point, name))
            .map_err(|error| self.mistake_at(point, error))
    }

    pub fn reads(&self, axis: &str) -> bool {
        self.expression.names().iter().any(|(name, _)| name.eq_ignore_ascii_case(axis))
    }

    pub fn value_at(&self, point: &Point) -> Result<Value, Mistake> {
        self.expression
            .evaluate(&|name| value_in(point, name))
            .map_err(|error| self.mistake_at(point, error))
    }

    /// Its value, if `convert` takes it. `wanted` says what that needs.
    pub fn value_as<T>(
        &self,
        point: &Point,
        wanted: impl Display,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T, Mistake> {
        let value = self.value_at(point)?;
        convert(&value).ok_or_else(|| {
            self.mistake(format!("`{}` is {value}, where {wanted} is needed", self.text()))
        })
    }

    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        self.written.mistake(message)
    }

    fn mistake_at(&self, point: &Point, error: expression::Error) -> Mistake {
        locate(&self.written, error).with_help(format!(
            "this is at {} {}",
            records::describe(&point.problem),
            records::describe(&point.parameters)
        ))
    }
}

fn value_in(point: &Point, name: &str) -> Option<Value> {
    let mut axes = point.problem.iter().chain(&point.parameters);
    axes.find(|(axis, _)| axis.eq_ignore_ascii_case(name)).map(|(_, value)| value.clone()).or_else(
        || match name {
            "backend" => Some(point.target.backend().name().into()),
            "variant" => Some(point.variant.as_str().into()),
            _ => None,
        },
    )
}

fn locate(written: &At<String>, error: expression::Error) -> Mistake {
    Mistake::at(place_of(error.span, written), error.message)
}

/// Points into the string where it is written plainly, and at all of it where it has escapes.
fn place_of(part: Range<usize>, written: &At<String>) -> Range<usize> {
    let (is_plain, first) = (written.span.len() == written.len() + 2, written.span.start + 1);
    if is_plain { first + part.start..first + part.end } else { written.span.clone() }
}
