//! A file that is being imported, and errors that name a place in it.

use std::path::{Path, PathBuf};

use super::{Error, FILE_LIMIT_MIB, json};

/// JSON, or else text.
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// `Null` unless the text starts as JSON does.
    pub(super) json: serde_json::Value,
}

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let text = records::text::read(path, FILE_LIMIT_MIB)?;
        let mut source = Self { path: path.to_owned(), text, json: serde_json::Value::Null };
        if source.text.trim_start().starts_with('{') {
            source.json = json::parse(&source)?;
        } else if source.text.contains(['\r', '\u{a0}']) {
            // Logs get copied out of terminals and web pages.
            source.text =
                source.text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        }
        Ok(source)
    }

    pub(super) fn invalid(&self, place: impl Into<String>, cause: impl ToString) -> Error {
        Error::Invalid { path: self.path.clone(), place: place.into(), cause: cause.to_string() }
    }

    pub(super) fn invalid_line(&self, line: usize, cause: impl ToString) -> Error {
        self.invalid(format!("line {line}"), cause)
    }

    /// The lines, trimmed and numbered from 1.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines().map(str::trim))
    }

    /// Whether the last line has no line end, and so may have lost more.
    pub(super) fn ends_abruptly(&self) -> bool {
        !self.text.trim_end_matches([' ', '\t']).ends_with('\n')
    }
}
