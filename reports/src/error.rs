use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Read(#[from] records::Error),
    #[error("{} holds no template. A template has one of these names: {known}", folder.display())]
    NoTemplates { folder: PathBuf, known: String },
    #[error("a template failed: {0}")]
    Template(String),
    #[error("cannot draw a figure: {0}")]
    Figure(String),
    #[error("cannot write CSV: {0}")]
    Csv(#[from] csv::Error),
    #[error("cannot write JSON: {0}")]
    Json(#[from] serde_json::Error),
}

impl From<minijinja::Error> for Error {
    /// The innermost error names the template and the line at fault; the outer ones, its callers.
    fn from(error: minijinja::Error) -> Self {
        let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
        Self::Template(chain.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}
