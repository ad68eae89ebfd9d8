//! What templates see: the document as a flat list of items, numbered, named and written out.

use serde::Serialize;

use super::FIGURES_FOLDER;
use super::grid::Grid;
use super::latex_layout::LatexLayout;
use super::names::Names;
use crate::model::{Block, Document, Figure, Headline, Notation, Section, Table, Tone};
use crate::{Error, draw, escape};

/// The most rows of a table that is shown open on a screen, and of one that goes on paper.
struct RowLimits {
    unfolded: usize,
    printed: usize,
}

const RESULT_ROWS: RowLimits = RowLimits { unfolded: 40, printed: 300 };
const DETAIL_ROWS: RowLimits = RowLimits { unfolded: 12, printed: 30 };

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Markup {
    Html,
    Latex,
    Markdown,
    IllustratedMarkdown,
}

impl Markup {
    /// More rows than this make a browser or pdflatex crawl.
    fn most_rows(self) -> usize {
        if self == Self::Html { 15_000 } else { 2000 }
    }
}

#[derive(Serialize)]
pub(super) struct Page<'a> {
    title: &'a str,
    subtitle: &'a str,
    version: &'static str,
    pub items: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Item<'a> {
    Heading { level: usize, id: String, title: &'a str },
    Paragraph { text: &'a str },
    Notice { tone: Tone, title: &'a str, text: &'a str },
    List { entries: &'a [String] },
    Facts { facts: &'a [(String, String)] },
    Listing { title: &'a str, lines: Vec<String> },
    Headlines { headlines: Vec<HeadlineItem<'a>> },
    Table(TableItem<'a>),
    Figure(FigureItem<'a>),
}

#[derive(Serialize)]
pub(super) struct HeadlineItem<'a> {
    command: String,
    label: &'a str,
    value: String,
    interval: Option<String>,
}

#[derive(Serialize)]
pub(super) struct TableItem<'a> {
    pub id: String,
    number: usize,
    caption: &'a str,
    is_detail: bool,
    is_folded: bool,
    is_printed: bool,
    #[serde(flatten)]
    grid: Grid,
    latex: Option<LatexLayout>,
}

#[derive(Serialize)]
pub(super) struct FigureItem<'a> {
    pub id: String,
    number: usize,
    caption: &'a str,
    pub panels: Vec<PanelItem>,
}

#[derive(Serialize)]
pub(super) struct PanelItem {
    /// Where Markdown finds the picture.
    pub file: String,
    /// SVG, or TikZ for LaTeX.
    pub picture: String,
    aspect: f64,
}

impl<'a> Page<'a> {
    pub fn of(document: &'a Document, markup: Markup) -> Result<Self, Error> {
        let mut builder = Builder { markup, items: Vec::new(), counters: Counters::default() };
        builder.add_blocks(&document.lead)?;
        builder.add_sections(&document.sections, 1)?;
        let (title, subtitle) = (&document.title, &document.subtitle);
        Ok(Self { title, subtitle, version: env!("CARGO_PKG_VERSION"), items: builder.items })
    }
}

struct Builder<'a> {
    markup: Markup,
    items: Vec<Item<'a>>,
    counters: Counters,
}

#[derive(Default)]
struct Counters {
    tables: usize,
    figures: usize,
    heading_names: Names,
    table_names: Names,
    figure_names: Names,
    commands: Names,
}

impl<'a> Builder<'a> {
    fn add_sections(&mut self, sections: &'a [Section], level: usize) -> Result<(), Error> {
        for section in sections.iter().filter(|section| !section.is_empty()) {
            let id = self.counters.heading_names.slug(&section.title);
            self.items.push(Item::Heading { level, id, title: &section.title });
            self.add_blocks(&section.blocks)?;
            self.add_sections(&section.subsections, level + 1)?;
        }
        Ok(())
    }

    fn add_blocks(&mut self, blocks: &'a [Block]) -> Result<(), Error> {
        for block in blocks.iter().filter(|block| !block.is_empty()) {
            let item = match block {
                Block::Paragraph { text } => Item::Paragraph { text },
                Block::Notice { tone, title, text } => Item::Notice { tone: *tone, title, text },
                Block::List { items } => Item::List { entries: items },
                Block::Facts { facts } => Item::Facts { facts },
                Block::Listing { title, text } => {
                    Item::Listing { title, lines: text.lines().map(escape::plain).collect() }
                }
                Block::Headlines { headlines } => Item::Headlines {
                    headlines: headlines.iter().map(|headline| self.headline(headline)).collect(),
                },
                Block::Table(table) => Item::Table(self.table(table)),
                Block::Figure(_) if self.markup == Markup::Markdown => continue,
                Block::Figure(figure) => Item::Figure(self.figure(figure)?),
            };
            self.items.push(item);
        }
        Ok(())
    }

    fn headline(&mut self, Headline { name, label, number }: &'a Headline) -> HeadlineItem<'a> {
        HeadlineItem {
            command: self.counters.commands.command(name),
            label,
            value: number.to_string(),
            interval: Notation::of(number).interval(number),
        }
    }

    fn table(&mut self, table: &'a Table) -> TableItem<'a> {
        self.counters.tables += 1;
        let grid = Grid::of(table, self.markup.most_rows());
        let limits = if table.is_detail { DETAIL_ROWS } else { RESULT_ROWS };
        TableItem {
            id: self.counters.table_names.slug(&table.name),
            number: self.counters.tables,
            caption: &table.caption,
            is_detail: table.is_detail,
            is_folded: table.rows.len() > limits.unfolded,
            is_printed: table.rows.len() <= limits.printed,
            latex: (self.markup == Markup::Latex).then(|| LatexLayout::of(&grid)),
            grid,
        }
    }

    fn figure(&mut self, figure: &'a Figure) -> Result<FigureItem<'a>, Error> {
        self.counters.figures += 1;
        let id = self.counters.figure_names.slug(&figure.name);
        let panels = (1..).zip(draw::pictures(figure)?).map(|(number, scene)| PanelItem {
            file: format!("{FIGURES_FOLDER}/{id}.{number}.svg"),
            picture: match self.markup {
                Markup::Latex => scene.tikz(),
                _ => scene.svg(&figure.caption),
            },
            aspect: scene.aspect(),
        });
        let panels = panels.collect();
        Ok(FigureItem { id, number: self.counters.figures, caption: &figure.caption, panels })
    }
}
