//! Keeping the cache under its size limit, by dropping what was used longest ago.
//!
//! All of it is best effort: a cache that cannot be locked or trimmed still works.

use std::fs::{self, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Store;

const DEFAULT_LIMIT_MIB: u64 = 2048;
const LIMIT_VARIABLE: &str = "BENCH_SUITE_CACHE_MIB";
/// Of an entry, a binary, and the result of an online tuning.
const OUR_ENDINGS: [&str; 3] = [".json", ".bin", ".converged"];
/// Even a small file takes a block.
const BLOCK_BYTES: u64 = 4096;

/// While any run has one, nothing is dropped from under it.
pub struct CacheUse {
    folder: PathBuf,
    lock: File,
}

impl CacheUse {
    pub fn begin(cache: &Store) -> Option<Self> {
        fs::create_dir_all(cache.folder()).ok()?;
        let lock = OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(cache.folder().join("in-use.lock"))
            .ok()?;
        lock.lock_shared().ok()?;
        Some(Self { folder: cache.folder().to_owned(), lock })
    }

    /// The last run to end does the trimming.
    pub fn end_and_trim(self) {
        if self.lock.unlock().is_ok() && self.lock.try_lock().is_ok() {
            let limit_mib = std::env::var(LIMIT_VARIABLE)
                .ok()
                .and_then(|text| text.parse().ok())
                .unwrap_or(DEFAULT_LIMIT_MIB);
            trim(&self.folder, limit_mib.saturating_mul(1 << 20));
        }
    }
}

pub fn mark_used(path: &Path) {
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Only files named by a hash are ours: the user may have chosen a folder that holds others.
fn trim(folder: &Path, limit_bytes: u64) {
    let is_ours = |path: &Path| {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let hash = OUR_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
        hash.is_some_and(|hash| {
            hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    };
    let describe = |entry: fs::DirEntry| {
        let metadata = entry
            .metadata()
            .ok()
            .filter(|metadata| metadata.is_file() && is_ours(&entry.path()))?;
        Some((
            metadata.modified().ok()?,
            metadata.len().next_multiple_of(BLOCK_BYTES),
            entry.path(),
        ))
    };
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    files.sort();
    let mut total = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        total += bytes;
        if total > limit_bytes {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use records::Seconds;

    use super::*;

    #[test]
    fn what_was_used_longest_ago_goes_and_foreign_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let keys = ["a", "b", "c"].map(|digit| digit.repeat(32));
        for key in &keys {
            Store::at(folder.path())
                .put(key.as_bytes(), std::iter::once((key.clone(), String::new())), Seconds(1.0))
                .unwrap();
        }
        let foreign =
            ["thesis.json", &format!("{}.png", keys[0])].map(|name| folder.path().join(name));
        foreign.iter().for_each(|path| fs::write(path, "mine").unwrap());
        let converged = folder.path().join(format!("{}.converged", keys[0]));
        fs::write(&converged, "{}").unwrap();
        for entry in fs::read_dir(folder.path()).unwrap() {
            File::open(entry.unwrap().path())
                .unwrap()
                .set_modified(SystemTime::now() - Duration::from_secs(60))
                .unwrap();
        }
        Store::at(folder.path()).get(&keys[1]).unwrap();

        trim(folder.path(), 2 * BLOCK_BYTES);
        assert_eq!(
            keys.map(|key| Store::at(folder.path()).get(&key).is_some()),
            [false, true, false]
        );
        assert!(foreign.iter().all(|path| path.exists()));
        assert!(!converged.exists());
    }
}
