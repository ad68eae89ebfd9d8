//! A document as plain text for a terminal. Figures are left out.

use unicode_width::UnicodeWidthStr;

use super::grid::{Grid, Kind};
use crate::escape;
use crate::model::{Block, Document, Section, Table};
use crate::wording::broken_into_lines;

const LINE_WIDTH: usize = 100;

pub fn text(document: &Document) -> String {
    let mut parts = vec![wrapped(&document.title, "") + &wrapped(&document.subtitle, "")];
    parts.extend(document.lead.iter().map(block));
    add_sections(&document.sections, &mut parts);
    parts.retain(|part| !part.is_empty());
    parts.join("\n").replace('\u{a0}', " ")
}

fn add_sections(sections: &[Section], parts: &mut Vec<String>) {
    for section in sections.iter().filter(|section| !section.is_empty()) {
        let title = escape::plain(&section.title);
        parts.push(format!("{title}\n{}\n", "=".repeat(title.width().min(LINE_WIDTH))));
        parts.extend(section.blocks.iter().map(block));
        add_sections(&section.subsections, parts);
    }
}

fn block(block: &Block) -> String {
    let pair = |name: &str, value: &str| wrapped(&format!("{name}: {value}"), "  ");
    match block {
        _ if block.is_empty() => String::new(),
        Block::Paragraph { text } => wrapped(text, ""),
        Block::Notice { title, text, .. } => wrapped(&format!("{title}. {text}"), ""),
        Block::List { items } => {
            items.iter().map(|item| wrapped(&format!("- {item}"), "  ")).collect()
        }
        Block::Facts { facts } => facts.iter().map(|(name, value)| pair(name, value)).collect(),
        Block::Listing { title, text } => {
            let lines = text.lines().map(|line| format!("    {}\n", escape::plain(line)));
            wrapped(title, "") + &lines.collect::<String>()
        }
        Block::Headlines { headlines } => {
            headlines.iter().map(|one| pair(&one.label, &one.number.with_interval())).collect()
        }
        Block::Table(content) => wrapped(&content.caption, "") + &table(content),
        Block::Figure(_) => String::new(),
    }
}

fn wrapped(text: &str, indent: &str) -> String {
    let indent_of = |index: usize| if index == 0 { "" } else { indent };
    let fits = |index, line: &str| indent_of(index).len() + line.width() <= LINE_WIDTH;
    let lines = broken_into_lines(&escape::plain(text), fits);
    lines.iter().enumerate().map(|(index, line)| format!("{}{line}\n", indent_of(index))).collect()
}

fn table(table: &Table) -> String {
    let grid = Grid::of(table, usize::MAX);
    let mut lines = vec![String::new(); grid.rows.len() + 2];
    for (index, column) in grid.columns.iter().enumerate() {
        let titled = [column.title.as_str()].into_iter().chain(grid.texts(index));
        let mut texts: Vec<String> = titled.map(escape::plain).collect();
        // One very long name must not push every other row off the screen.
        let widths = texts.iter().map(|text| text.width());
        let width = widths.filter(|width| *width <= LINE_WIDTH).max().unwrap_or(0);
        texts.insert(1, "-".repeat(width));
        for (line, text) in lines.iter_mut().zip(texts) {
            let padding = " ".repeat(width.saturating_sub(text.width()));
            let (before, after) =
                if column.kind == Kind::Number { (&*padding, "") } else { ("", &*padding) };
            line.extend([before, &text, after, "  "]);
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
