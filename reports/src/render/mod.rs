//! A document in each format.

mod grid;
mod latex_layout;
mod names;
mod page;
mod templates;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

use minijinja::context;
use minijinja::value::Serde;

pub use templates::Templates;
pub use text::text;

use self::page::{Item, Markup, Page};
use crate::model::Document;
use crate::{Error, draw};

/// Every name starts with `report`, so that a paper's own `tables/` and `macros.tex` are safe.
const TABLES_FOLDER: &str = "report-tables";
const FIGURES_FOLDER: &str = "report-figures";
const MACROS_FILE: &str = "report-macros.tex";

pub struct Rendered {
    /// The report itself.
    pub text: String,
    /// The files that go beside it, by relative path.
    pub files: Vec<(String, String)>,
}

impl Rendered {
    pub(crate) fn alone(text: String) -> Self {
        Self { text, files: Vec::new() }
    }

    /// Writes the report as `name` and the other files beside it, and returns the report's path.
    pub fn save(&self, folder: &Path, name: &str) -> Result<PathBuf, Error> {
        let files = self.files.iter().map(|(name, text)| (name.as_str(), text));
        for (name, text) in files.chain([(name, &self.text)]) {
            let path = folder.join(name);
            let parent = path.parent().unwrap_or(folder);
            let written = fs::create_dir_all(parent).and_then(|()| fs::write(&path, text));
            written.map_err(|cause| Error::Io { action: "write", path, cause })?;
        }
        Ok(folder.join(name))
    }
}

/// One file that needs no other, and no network.
pub fn html(document: &Document, templates: &Templates) -> Result<Rendered, Error> {
    let page = Page::of(document, Markup::Html)?;
    let values = context! { page => Serde(&page), dark_figures => draw::dark_theme_css() };
    Ok(Rendered::alone(templates.engine(Markup::Html)?.render("report.html", values)?))
}

/// A whole document, and each of its tables and figures again as a file to `\input`.
pub(crate) fn latex(document: &Document, templates: &Templates) -> Result<Rendered, Error> {
    let page = Page::of(document, Markup::Latex)?;
    let engine = templates.engine(Markup::Latex)?;
    let whole = context! { page => Serde(&page) };
    let mut files = vec![(MACROS_FILE.to_owned(), engine.render("macros.tex", whole.clone())?)];
    for item in &page.items {
        let (folder, id, template) = match item {
            Item::Table(table) => (TABLES_FOLDER, &table.id, "table.tex"),
            Item::Figure(figure) => (FIGURES_FOLDER, &figure.id, "figure.tex"),
            _ => continue,
        };
        let text = engine.render(template, context! { item => Serde(item) })?;
        files.push((format!("{folder}/{id}.tex"), text));
    }
    Ok(Rendered { text: engine.render("report.tex", whole)?, files })
}

/// Markdown that stands alone. It has the tables but not the figures.
pub fn markdown(document: &Document, templates: &Templates) -> Result<String, Error> {
    Ok(markdown_as(Markup::Markdown, document, templates)?.text)
}

/// Markdown that links to an SVG file for each panel of each figure.
pub(crate) fn illustrated_markdown(
    document: &Document,
    templates: &Templates,
) -> Result<Rendered, Error> {
    markdown_as(Markup::IllustratedMarkdown, document, templates)
}

fn markdown_as(
    markup: Markup,
    document: &Document,
    templates: &Templates,
) -> Result<Rendered, Error> {
    let page = Page::of(document, markup)?;
    let values = context! { page => Serde(&page) };
    let text = templates.engine(markup)?.render("report.md", values)?;
    let panels = page.items.into_iter().flat_map(|item| match item {
        Item::Figure(figure) => figure.panels,
        _ => Vec::new(),
    });
    Ok(Rendered { text, files: panels.map(|panel| (panel.file, panel.picture)).collect() })
}
