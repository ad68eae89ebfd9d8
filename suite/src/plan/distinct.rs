//! Telling settings apart as the names of cases do, where 8 and 8.0 are one value.

use std::collections::HashSet;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};

use records::Settings;

/// Keeps only a hash of each: even two million collide less than once in a million suites.
#[derive(Default)]
pub struct DistinctSettings {
    hashes: HashSet<u64>,
    text: String,
}

impl DistinctSettings {
    /// Whether they are new.
    pub fn insert(&mut self, settings: &Settings) -> bool {
        self.text.clear();
        for (name, value) in settings {
            self.text.push_str(name);
            let _ = write!(self.text, "={value} ");
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(self.text.as_bytes());
        self.hashes.insert(hasher.finish())
    }
}
