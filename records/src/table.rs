//! The one reader of delimited tables, as people and spreadsheets save them.

mod number;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use csv::StringRecord;

use crate::Error;
use number::{Mark, Reading};

const SEPARATORS: [u8; 3] = *b",;\t";
/// How many lines of titles and comments may stand above the header.
const HEADER_SEARCH_LINES: usize = 200;
const COLUMN_LIMIT: usize = 1024;

/// A column's name without its letter case and punctuation: `Time (µs)` gives `time_us`.
pub fn key(name: &str) -> String {
    let name = name.to_lowercase().replace(['µ', 'μ'], "u");
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// Named columns of equal length. Blank rows, comments, repeats of the header, a row of units and
/// a closing row of totals are left out.
#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    separator: u8,
    header_line: usize,
    columns: Vec<Column>,
    /// The line of the file on which each row starts.
    lines: Vec<usize>,
}

#[derive(Debug)]
struct Column {
    name: String,
    key: String,
    cells: StringRecord,
    /// The first row that ends before this column.
    first_short_row: Option<usize>,
}

impl Table {
    /// Reads the table whose header is the first line of which `is_header` accepts the [`key`]s.
    /// `None` if there is no such line. `path` only names the text in errors.
    pub fn parse(
        text: &str,
        path: &Path,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Option<Self>, Error> {
        let Some((offset, separator, header)) = find_header(text, is_header) else {
            return Ok(None);
        };
        let columns = header.iter().map(|name| Column {
            name: name.to_owned(),
            key: key(name),
            cells: StringRecord::new(),
            first_short_row: None,
        });
        let mut table = Self {
            path: path.to_owned(),
            separator,
            header_line: 1 + line_ends(&text.as_bytes()[..offset]),
            columns: columns.collect(),
            lines: Vec::new(),
        };
        table.read_rows(&text[offset..], &header)?;
        table.drop_totals();
        table.columns.retain(|column| {
            !column.name.is_empty() || column.cells.iter().any(|cell| !cell.is_empty())
        });
        table.refuse_twin_columns()?;
        Ok(Some(table))
    }

    /// The columns' names, as written.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The index of the column with this [`key`].
    pub fn column(&self, key: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.key == key)
    }

    /// Like [`Table::column`], for a column that the format needs.
    pub fn required_column(&self, key: &str) -> Result<usize, Error> {
        self.column(key).ok_or_else(|| self.error_in_header(format!("there is no column `{key}`")))
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The line of the file on which a row starts, from 1.
    pub fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    pub fn error_in_row(&self, row: usize, cause: impl Into<String>) -> Error {
        self.error_at(self.lines[row], cause.into())
    }

    pub fn error_in_header(&self, cause: impl Into<String>) -> Error {
        self.error_at(self.header_line, cause.into())
    }

    /// A column's cells, trimmed. A row that ends before the column is an error.
    pub fn texts(&self, column: usize) -> Result<Vec<&str>, Error> {
        let Column { name, cells, first_short_row, .. } = &self.columns[column];
        match first_short_row {
            Some(row) => Err(self.error_in_row(
                *row,
                format!("the row ends before the column `{name}`. Was the file cut short?"),
            )),
            None => Ok(cells.iter().collect()),
        }
    }

    /// A column of finite numbers; `None` for an empty cell.
    pub fn numbers(&self, column: usize) -> Result<Vec<Option<f64>>, Error> {
        let (name, cells) = (&self.columns[column].name, self.texts(column)?);
        let numbers = self.numbers_among_text(column)?;
        match (0..cells.len()).find(|&row| numbers[row].is_none() && !cells[row].is_empty()) {
            Some(row) => Err(self.error_in_row(
                row,
                format!("`{}` in the column `{name}` is not a number", shortened(cells[row])),
            )),
            None => Ok(numbers),
        }
    }

    /// Like [`Table::numbers`], but a cell that is no number gives `None` too.
    pub fn numbers_among_text(&self, column: usize) -> Result<Vec<Option<f64>>, Error> {
        let cells = self.texts(column)?;
        let readings: Vec<Reading> = self.columns[column].readings().collect();
        number::settle(&readings, || self.usual_mark()).map_err(|row| {
            let (cell, name) = (shortened(cells[row]), &self.columns[column].name);
            let cause = format!(
                "it is unclear whether `{cell}` in the column `{name}` has a decimal mark or a \
                 thousands separator. Write every number with a decimal point and no separator"
            );
            self.error_in_row(row, cause)
        })
    }

    /// The decimal mark for a column that does not show its own.
    fn usual_mark(&self) -> Option<Mark> {
        let mut shown = self.columns.iter().flat_map(Column::readings).filter_map(Reading::mark);
        match shown.next() {
            Some(first) => shown.all(|mark| mark == first).then_some(first),
            // Spreadsheets separate with semicolons where the comma is the decimal mark.
            None => (self.separator == b';').then_some(Mark::ProbablyComma),
        }
    }

    fn error_at(&self, line: usize, cause: String) -> Error {
        Error::Table { path: self.path.clone(), line, cause }
    }

    /// `text` starts with the header.
    fn read_rows(&mut self, text: &str, header: &StringRecord) -> Result<(), Error> {
        let mut reader = reader(text, self.separator);
        let mut record = StringRecord::new();
        let (mut line, mut counted) = (self.header_line, 0);
        while reader.read_record(&mut record).map_err(|e| self.error_at(line, e.to_string()))? {
            let after_last = record.position().map_or(counted, |at| at.byte() as usize);
            let start = text.len() - text[after_last..].trim_start_matches(['\r', '\n']).len();
            line += line_ends(&text.as_bytes()[counted..start]);
            counted = start;
            let is_header = record.iter().map(str::trim).eq(header);
            let is_units = self.lines.is_empty() && self.gives_units(&record);
            if !is_header && !is_units && !is_remark(&record) {
                self.push(&record, line)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, record: &StringRecord, line: usize) -> Result<(), Error> {
        let width = self.columns.len();
        if record.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            let cause = format!(
                "the row has {} cells and the header has {width}. Put quotes round a name or a \
                 number that contains the separator",
                record.len()
            );
            return Err(self.error_at(line, cause));
        }
        for (index, column) in self.columns.iter_mut().enumerate() {
            let cell = record.get(index);
            column.cells.push_field(cell.unwrap_or_default().trim());
            if cell.is_none() {
                column.first_short_row.get_or_insert(self.lines.len());
            }
        }
        self.lines.push(line);
        Ok(())
    }

    /// Whether the row only repeats the units that end the columns' names.
    fn gives_units(&self, record: &StringRecord) -> bool {
        let mut cells = record.iter().map(key).zip(&self.columns);
        cells.all(|(cell, column)| cell.is_empty() || Some(cell.as_str()) == column.unit())
    }

    /// A case may be named `total` or `sum`. So the row goes only if it does hold a column's sum,
    /// and nothing else that a row of data has too, such as that name or the number of a round.
    fn drop_totals(&mut self) {
        let Some(last) = self.rows().checked_sub(1).filter(|&last| last > 1) else { return };
        let is_label = |column: &Column| {
            matches!(key(&column.cells[last]).as_str(), "total" | "totals" | "sum" | "grand_total")
        };
        if !self.columns.iter().any(is_label) {
            return;
        }
        let mut has_sum = false;
        for (index, Column { cells, .. }) in self.columns.iter().enumerate() {
            let is_blank = key(&cells[last]).is_empty();
            match self.closing_sum(index) {
                Some(sum) => has_sum |= sum != 0.0,
                None if !is_blank && cells.iter().take(last).any(|it| *it == cells[last]) => return,
                None => {}
            }
        }
        if has_sum {
            self.lines.truncate(last);
            self.columns.iter_mut().for_each(|column| column.cells.truncate(last));
        }
    }

    /// The column's last number, if that is the sum of the others.
    fn closing_sum(&self, column: usize) -> Option<f64> {
        let mut numbers = self.numbers_among_text(column).ok()?;
        let total = numbers.pop()??;
        let sum: f64 = numbers.into_iter().flatten().sum();
        ((total - sum).abs() <= 1e-6 * sum.abs()).then_some(total)
    }

    fn refuse_twin_columns(&self) -> Result<(), Error> {
        let mut named = self.columns.iter().enumerate().filter(|(_, it)| !it.key.is_empty());
        match named.find(|(index, column)| self.column(&column.key) != Some(*index)) {
            Some((_, Column { name, .. })) => Err(self
                .error_in_header(format!("two columns are named `{name}`. Rename or remove one"))),
            None => Ok(()),
        }
    }
}

impl Column {
    /// `ms` of `time_ms`.
    fn unit(&self) -> Option<&str> {
        self.key.rsplit_once('_').map(|(_, unit)| unit)
    }

    fn readings(&self) -> impl Iterator<Item = Reading> {
        let unit = self.unit().filter(|unit| unit.chars().all(char::is_alphabetic));
        self.cells.iter().map(move |cell| {
            Reading::of(unit.and_then(|unit| cell.strip_suffix(unit)).unwrap_or(cell).trim_end())
        })
    }
}

/// The header's offset, separator and trimmed cells. A `sep=` line needs no reading: only the
/// right separator gives a header that is accepted.
fn find_header(
    text: &str,
    is_header: impl Fn(&[String]) -> bool,
) -> Option<(usize, u8, StringRecord)> {
    let mut offset = 0;
    let lines = text.split_inclusive(['\n', '\r']).map(|line| {
        offset += line.len();
        (offset - line.len(), line)
    });
    let mut lines = lines.filter(|(_, line)| !line.trim().is_empty()).take(HEADER_SEARCH_LINES);
    lines.find_map(|(offset, line)| {
        let splits = SEPARATORS.into_iter().filter_map(|separator| {
            let mut cells = reader(line, separator).into_records().next()?.ok()?;
            (cells.len() <= COLUMN_LIMIT).then(|| cells.trim())?;
            let keys: Vec<String> = cells.iter().map(key).collect();
            is_header(&keys).then_some((offset, separator, cells))
        });
        splits.rev().max_by_key(|(_, _, cells)| cells.len())
    })
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// A blank row, a comment, or the fence that closes a table copied from Markdown.
fn is_remark(record: &StringRecord) -> bool {
    let mut filled = record.iter().map(str::trim).filter(|cell| !cell.is_empty());
    match filled.next() {
        Some(first) => {
            first.starts_with("# ")
                || (first.starts_with('#') || first == "```") && filled.next().is_none()
        }
        None => true,
    }
}

fn line_ends(bytes: &[u8]) -> usize {
    let ends_line = |at: &usize| match bytes[*at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    (0..bytes.len()).filter(ends_line).count()
}

fn shortened(cell: &str) -> String {
    cell.chars().take(40).collect()
}
