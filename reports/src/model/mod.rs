//! The one document model. Sections fill it with plain text and typed numbers; no markup enters it,
//! so each renderer escapes everything.

mod figure;
mod notation;
mod number;
mod table;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub(crate) use figure::{
    Axis, Bars, BoxPlot, Boxes, Figure, HeatMap, Lines, Panel, Plot, Point, Rule, Scale, Series,
    Style,
};
pub(crate) use notation::{Notation, fixed, magnitudes};
pub use number::counted;
pub(crate) use number::{Number, Unit};
pub(crate) use table::{Cell, Table};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Document {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    /// What comes before the first section, such as the notice of a partial run.
    pub(crate) lead: Vec<Block>,
    pub sections: Vec<Section>,
}

impl Document {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }
}

/// A section with nothing in it is left out of every format.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Section {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
    pub(crate) subsections: Vec<Section>,
}

impl Section {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a block, unless it is empty: a table with no rows, a figure with no data.
    pub(crate) fn push(&mut self, block: impl Into<Block>) {
        let block = block.into();
        if !block.is_empty() {
            self.blocks.push(block);
        }
    }

    pub(crate) fn extend(&mut self, blocks: impl IntoIterator<Item = impl Into<Block>>) {
        blocks.into_iter().for_each(|block| self.push(block));
    }

    pub(crate) fn paragraph(&mut self, text: impl Into<String>) {
        self.push(Block::Paragraph { text: text.into() });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.blocks.iter().all(Block::is_empty) && self.subsections.iter().all(Self::is_empty)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Block {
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
    /// Those of `facts` that have a value.
    pub(crate) fn facts(facts: impl IntoIterator<Item = (impl Into<String>, String)>) -> Self {
        let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
        Self::Facts { facts: known.map(|(name, value)| (name.into(), value)).collect() }
    }

    pub(crate) fn notice(tone: Tone, title: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Notice { tone, title: title.into(), text: text.into() }
    }

    pub(crate) fn is_empty(&self) -> bool {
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
pub(crate) enum Tone {
    #[default]
    Neutral,
    Good,
    Warning,
    Bad,
}

/// A number that an author would quote. LaTeX gets a macro for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Headline {
    /// Becomes the macro: `prk-tiles best` gives `\benchPrkTilesBest`.
    pub name: String,
    pub label: String,
    pub number: Number,
}

impl Headline {
    pub(crate) fn new(name: impl Into<String>, label: impl Into<String>, number: Number) -> Self {
        Self { name: name.into(), label: label.into(), number }
    }
}
