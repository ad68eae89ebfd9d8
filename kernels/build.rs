//! Hashes the workloads' Rust, which is the source of the `cpu` back end and of every launch shape.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const WORKLOADS: &str = "src/workloads";

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_rust_files(Path::new(WORKLOADS), &mut hasher)?;
    println!("cargo::rustc-env=HOST_SOURCE_HASH={:016x}", hasher.finish());
    println!("cargo::rerun-if-changed={WORKLOADS}");
    Ok(())
}

fn hash_rust_files(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            hash_rust_files(&path, hasher)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            fs::read(path)?.hash(hasher);
        }
    }
    Ok(())
}
