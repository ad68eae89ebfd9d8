//! Our templates, and the user's in their place.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use super::page::Markup;
use crate::{Error, escape};

const LIMIT_MIB: u64 = 16;

macro_rules! shipped {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../templates/", $name)))),*] };
}

const SHIPPED: &[(&str, &str)] = shipped![
    "report.html",
    "table.html",
    "figure.html",
    "style.css",
    "script.js",
    "report.tex",
    "table.tex",
    "figure.tex",
    "macros.tex",
    "report.md",
    "table.md"
];

/// The default is the shipped set.
#[derive(Clone, Debug, Default)]
pub struct Templates {
    overrides: BTreeMap<&'static str, String>,
}

impl Templates {
    /// Each file of `folder` that has the name of a shipped template takes its place.
    pub fn overridden_by(folder: &Path) -> Result<Self, Error> {
        let mut overrides = BTreeMap::new();
        for (name, _) in SHIPPED.iter().filter(|(name, _)| folder.join(name).exists()) {
            let text = records::text::read(&folder.join(name), LIMIT_MIB)?;
            overrides.insert(*name, text.replace("\r\n", "\n"));
        }
        if overrides.is_empty() {
            let known = SHIPPED.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            return Err(Error::NoTemplates { folder: folder.to_owned(), known });
        }
        Ok(Self { overrides })
    }

    /// Writes the shipped templates into `folder`, and returns the names that were taken there and
    /// so left alone.
    pub fn export(folder: &Path) -> Result<Vec<&'static str>, Error> {
        let (kept, missing): (Vec<_>, Vec<_>) =
            SHIPPED.iter().copied().partition(|(name, _)| folder.join(name).exists());
        for (name, text) in missing {
            let path = folder.join(name);
            let file = fs::create_dir_all(folder).and_then(|()| fs::File::create_new(&path));
            let written = file.and_then(|mut file| file.write_all(text.as_bytes()));
            written.map_err(|cause| Error::Io { action: "write", path, cause })?;
        }
        Ok(kept.into_iter().map(|(name, _)| name).collect())
    }

    pub(super) fn engine(&self, markup: Markup) -> Result<Engine, Error> {
        let mut syntax = SyntaxConfig::builder();
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
        let escaped: fn(&str) -> String = match markup {
            Markup::Html => escape::html,
            Markup::Markdown | Markup::IllustratedMarkdown => escape::markdown,
            Markup::Latex => {
                // Braces and `{#` are everywhere in TeX.
                syntax.block_delimiters("<%", "%>").variable_delimiters("<<", ">>");
                syntax.comment_delimiters("<#", "#>");
                escape::latex
            }
        };
        let mut environment = Environment::new();
        environment.set_syntax(syntax.build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::Custom("report".into()));
        environment.set_formatter(move |out, _, value| {
            Ok(match value.as_str() {
                Some(text) if value.is_safe() => out.write_str(text),
                Some(text) => out.write_str(&escaped(text)),
                None => out.write_str(&escaped(&value.to_string())),
            }?)
        });
        let overrides = self.overrides.clone();
        environment.set_loader(move |name| {
            let shipped =
                || SHIPPED.iter().find(|(known, _)| *known == name).map(|(_, text)| *text);
            Ok(overrides.get(name).map(String::as_str).or_else(shipped).map(str::to_owned))
        });
        Ok(Engine(environment))
    }
}

pub(super) struct Engine(Environment<'static>);

impl Engine {
    pub fn render(&self, template: &str, values: Value) -> Result<String, Error> {
        Ok(self.0.get_template(template)?.render(values)?)
    }
}
