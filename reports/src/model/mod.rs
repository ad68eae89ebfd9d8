//! The one document model. Sections fill it with plain text and typed numbers; no markup enters it,
//! so each renderer escapes everything.

mod figure;
mod number;
mod table;

use serde::Serialize;

pub use figure::{
    Axis, Bar, Bars, BoxPlot, Boxes, Figure, HeatMap, Lines, Panel, Plot, Point, Rule, Scale,
    Series, Style,
};
pub(crate) use number::{Notation, fixed};
pub use number::{Number, Unit, counted};
pub use table::{Cell, Table};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Document {
    pub title: String,
    pub subtitle: String,
    /// What comes before the first section, such as the notice of a partial run.
    pub lead: Vec<Block>,
    pub sections: Vec<Section>,
}

impl Document {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }
}

/// A section with nothing in it is left out of every format.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
    pub subsections: Vec<Section>,
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a block, unless it is empty: a table with no rows, a figure with no data.
    pub fn push(&mut self, block: impl Into<Block>) {
        let block = block.into();
        if !block.is_empty() {
            self.blocks.push(block);
        }
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.push(Block::Paragraph { text: text.into() });
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.iter().all(Block::is_empty) && self.subsections.iter().all(Self::is_empty)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    Paragraph {
        text: String,
    },
    /// A paragraph that must not be missed.
    Notice {
        tone: Tone,
        title: String,
        text: String,
    },
    List {
        items: Vec<String>,
    },
    /// Names with their values.
    Facts {
        facts: Vec<(String, String)>,
    },
    /// Preformatted text under a title, folded where the format can fold.
    Listing {
        title: String,
        text: String,
    },
    Headlines {
        headlines: Vec<Headline>,
    },
    Table(Table),
    Figure(Figure),
}

impl Block {
    pub fn notice(tone: Tone, title: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Notice { tone, title: title.into(), text: text.into() }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Paragraph { text } | Self::Listing { text, .. } => text.is_empty(),
            Self::Notice { .. } => false,
            Self::List { items } => items.is_empty(),
            Self::Facts { facts } => facts.is_empty(),
            Self::Headlines { headlines } => headlines.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Figure(figure) => figure.panels.iter().all(|panel| panel.plot.is_empty()),
        }
    }
}

impl From<Table> for Block {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl From<Figure> for Block {
    fn from(figure: Figure) -> Self {
        Self::Figure(figure)
    }
}

impl From<Vec<Headline>> for Block {
    fn from(headlines: Vec<Headline>) -> Self {
        Self::Headlines { headlines }
    }
}

/// How a notice or a badge should strike the reader. Its words always say the same as its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    #[default]
    Neutral,
    Good,
    Warning,
    Bad,
}

/// A number that an author would quote. LaTeX gets a macro for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Headline {
    /// Becomes the macro: `prk-tiles best` gives `\benchPrkTilesBest`.
    pub name: String,
    pub label: String,
    pub number: Number,
}

impl Headline {
    pub fn new(name: impl Into<String>, label: impl Into<String>, number: Number) -> Self {
        Self { name: name.into(), label: label.into(), number }
    }
}
