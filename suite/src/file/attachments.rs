//! The text files that a suite names. Each is read once, and kept with the run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const LIMIT_MIB: u64 = 16;

pub struct Attachments {
    /// Paths are relative to the suite's own folder.
    folder: PathBuf,
    texts: BTreeMap<String, String>,
}

impl Attachments {
    /// `known` texts stand in for their files, so a run's copy of a suite reads as it did then.
    pub fn new(folder: &Path, known: BTreeMap<String, String>) -> Self {
        Self { folder: folder.to_owned(), texts: known }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn exists(&self, path: &str) -> bool {
        self.texts.contains_key(path) || self.folder.join(path).is_file()
    }

    pub fn read(&mut self, path: &str) -> Result<&str, records::Error> {
        if !self.texts.contains_key(path) {
            self.texts
                .insert(path.to_owned(), records::text::read(&self.folder.join(path), LIMIT_MIB)?);
        }
        Ok(&self.texts[path])
    }

    pub fn into_texts(self) -> BTreeMap<String, String> {
        self.texts
    }
}
