//! A folder of compiled kernels: the user's cache, or what `build` writes.
//!
//! `KEY.json` describes one program and names a binary by the hash of its contents. Files appear
//! by renaming, so any number of runs can share a folder, and a damaged file is a miss.

use std::collections::HashMap;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use records::Seconds;
use serde::{Deserialize, Serialize};

use super::{Artifact, hash_of_bytes};

pub struct Store {
    folder: PathBuf,
    /// Whether each binary matched its hash. A batch's binary serves many programs.
    intact: Mutex<HashMap<String, bool>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    binary: String,
    symbol_prefix: String,
    compile_s: Seconds,
}

impl Store {
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()),
            intact: Mutex::default(),
        }
    }

    /// `$BENCH_SUITE_CACHE`, or `bench-suite` in the user's cache folder.
    pub fn user_cache() -> Self {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_folder = || {
            variable("XDG_CACHE_HOME").or_else(|| env::home_dir().map(|home| home.join(".cache")))
        };
        Self::at(&variable("BENCH_SUITE_CACHE").unwrap_or_else(|| {
            user_folder().unwrap_or_else(|| ".cache".into()).join("bench-suite")
        }))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, key: &str) -> Option<Artifact> {
        let entry: Entry = serde_json::from_slice(&fs::read(self.entry_path(key)).ok()?).ok()?;
        let path = self.binary_path(&entry.binary);
        let matches = || {
            super::cache_limit::mark_used(&path);
            fs::read(&path).is_ok_and(|bytes| hash_of_bytes(&bytes) == entry.binary)
        };
        super::cache_limit::mark_used(&self.entry_path(key));
        let intact = *self.intact.lock().ok()?.entry(entry.binary.clone()).or_insert_with(matches);
        intact.then_some(Artifact {
            path,
            symbol_prefix: entry.symbol_prefix,
            compile_time: entry.compile_s,
        })
    }

    /// Stores a binary, and an entry for each `(key, symbol prefix)` in it.
    pub fn put(
        &self,
        bytes: &[u8],
        programs: impl Iterator<Item = (String, String)>,
        compile_time: Seconds,
    ) -> io::Result<Vec<Artifact>> {
        let binary = hash_of_bytes(bytes);
        let path = self.binary_path(&binary);
        self.write(&path, bytes)?;
        let put_entry = |(key, symbol_prefix): (String, String)| {
            let entry = Entry { binary: binary.clone(), symbol_prefix, compile_s: compile_time };
            self.write(&self.entry_path(&key), &serde_json::to_vec(&entry)?)?;
            Ok(Artifact { path: path.clone(), symbol_prefix: entry.symbol_prefix, compile_time })
        };
        programs.map(put_entry).collect()
    }

    /// Copies an artifact in from another store.
    pub fn import(&self, key: &str, artifact: &Artifact) -> io::Result<()> {
        let program = std::iter::once((key.to_owned(), artifact.symbol_prefix.clone()));
        self.put(&fs::read(&artifact.path)?, program, artifact.compile_time).map(drop)
    }

    /// Replaces a file of this folder in one step.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new()
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    }

    fn entry_path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.json"))
    }

    fn binary_path(&self, hash: &str) -> PathBuf {
        self.folder.join(format!("{hash}.bin"))
    }
}
