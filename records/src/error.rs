use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} is not a run folder: it has no run.json. Make one with `bench-suite run` or `bench-suite import`", .0.display())]
    NotARun(PathBuf),
    #[error("there is no run in {}. Make one with `bench-suite run SUITE`, or name a run folder", .0.display())]
    NoRuns(PathBuf),
    #[error("{} is not empty, and results are never overwritten. Choose another folder, or continue a run there with `run --resume`", .0.display())]
    Occupied(PathBuf),
    #[error("another bench-suite is writing to {}. Wait for it, or choose another folder", .0.display())]
    Locked(PathBuf),
    #[error("{} has format version {found}, and this program reads up to {}. Upgrade bench-suite", path.display(), crate::FORMAT_VERSION)]
    TooNew { path: PathBuf, found: u32 },
    #[error("{}, line {line}: {cause}. The file is damaged; restore it from a copy, or measure again", path.display())]
    Damaged { path: PathBuf, line: usize, cause: String },
    #[error("cannot record a result: {0}")]
    Inconsistent(String),
    #[error("{} is larger than the limit of {limit_mib} MiB for this kind of file", path.display())]
    TooLarge { path: PathBuf, limit_mib: u64 },
    #[error("{}, line {line}: this is not UTF-8 text. Save the file as UTF-8", path.display())]
    NotText { path: PathBuf, line: usize },
    #[error("{}, line {line}: {cause}", path.display())]
    Table { path: PathBuf, line: usize, cause: String },
}

impl Error {
    /// For `map_err`. `action` completes "cannot ...", as `read` or `write to` do.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
