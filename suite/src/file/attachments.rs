//! The text files that a suite names. Each is read once, and kept with the run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::ensure;

/// Of one file, and of all together.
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

    pub fn read(&mut self, path: &str) -> anyhow::Result<&str> {
        if !self.texts.contains_key(path) {
            let text = records::text::read(&self.folder.join(path), LIMIT_MIB)?;
            let bytes = text.len() + self.texts.values().map(String::len).sum::<usize>();
            ensure!(
                bytes as u64 <= LIMIT_MIB << 20,
                "with {path}, the suite's files are larger than the limit of {LIMIT_MIB} MiB"
            );
            self.texts.insert(path.to_owned(), text);
        }
        Ok(&self.texts[path])
    }

    pub fn into_texts(self) -> BTreeMap<String, String> {
        self.texts
    }
}
