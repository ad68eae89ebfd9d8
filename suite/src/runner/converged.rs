//! What online tuning converged to, kept in the user's cache for later runs.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use kernels::compile::Store;
use records::Settings;

pub struct ConvergedValue {
    store: Store,
    path: PathBuf,
}

impl ConvergedValue {
    pub fn at(key: &str) -> Self {
        let store = Store::user_cache();
        Self { path: store.folder().join(format!("{key}.converged")), store }
    }

    pub fn read(&self) -> Option<Settings> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }

    pub fn write(&self, parameters: &Settings) -> anyhow::Result<()> {
        self.store.write(&self.path, &serde_json::to_vec(parameters)?).with_context(|| {
            format!(
                "cannot keep the result of online tuning in {}. Make room there, or name another \
                 folder in BENCH_SUITE_CACHE",
                self.store.folder().display()
            )
        })
    }
}
