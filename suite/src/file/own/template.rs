//! Text with `{expression}` in it.

use kernels::Point;
use records::Value;

use super::axes::Axes;
use crate::file::formula::Formula;
use crate::file::spanned::{At, Scalar};
use crate::mistake::Mistake;

pub struct Template(Vec<Piece>);

enum Piece {
    Text(String),
    Formula(Formula),
}

impl Template {
    /// `{{` and `}}` stand for braces.
    pub fn check(written: &At<Scalar>, axes: &Axes) -> Result<Self, Mistake> {
        const HELP: &str = "write {{ and }} for a brace that the program should get";
        let text = written.0.to_string();
        let (mut pieces, mut rest) = (Vec::new(), text.as_str());
        while let Some(brace) = rest.find(['{', '}']) {
            let (before, from_brace) = rest.split_at(brace);
            pieces.push(Piece::Text(before.to_owned()));
            if from_brace.starts_with("{{") || from_brace.starts_with("}}") {
                pieces.push(Piece::Text(from_brace[..1].to_owned()));
                rest = &from_brace[2..];
                continue;
            }
            let closed = from_brace.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (inside, after) = closed
                .ok_or_else(|| written.mistake("a brace here has no partner").with_help(HELP))?;
            let formula = axes.formula(&written.with(Scalar(Value::from(inside))));
            pieces.push(Piece::Formula(formula.map_err(|mistake| {
                let help =
                    mistake.help.as_ref().map_or(HELP.to_owned(), |help| format!("{help}; {HELP}"));
                mistake.with_help(help)
            })?));
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Self(pieces))
    }

    pub fn at(&self, point: &Point) -> Result<String, Mistake> {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Formula(formula) => formula.value_at(point).map(|value| value.to_string()),
        };
        self.0.iter().map(text).collect()
    }
}
