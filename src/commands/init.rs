//! `bench-suite init`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use include_dir::{Dir, DirEntry, include_dir};

use crate::exit::Exit;
use crate::output::{print, say};

static SHIPPED: [(&str, Dir<'_>); 2] = [
    ("suites", include_dir!("$CARGO_MANIFEST_DIR/suites")),
    ("examples", include_dir!("$CARGO_MANIFEST_DIR/examples")),
];

/// Write the shipped suites and examples, and the JSON schema of a suite. No file is overwritten.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite init && bench-suite run suites/quick.toml")]
pub struct Arguments {
    /// Where to write them
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    for (name, shipped) in &SHIPPED {
        write_all(shipped, &arguments.folder.join(name))?;
    }
    write_new(&arguments.folder.join("suite.schema.json"), suite::Suite::schema().as_bytes())?;
    say(&format!(
        "Start with: bench-suite run {}",
        arguments.folder.join("suites/quick.toml").display()
    ));
    Ok(Exit::Success)
}

fn write_all(shipped: &Dir<'_>, root: &Path) -> anyhow::Result<()> {
    shipped.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(inner) => write_all(inner, root),
        DirEntry::File(file) => write_new(&root.join(file.path()), file.contents()),
    })
}

fn write_new(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    path.parent().map(fs::create_dir_all).transpose().with_context(cannot_write)?;
    match File::create_new(path).and_then(|mut file| file.write_all(contents)) {
        Ok(()) => print(&format!("{}\n", path.display())),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            if fs::read(path).is_ok_and(|existing| existing != contents) {
                say(&format!("Kept {}, which differs from the shipped one.", path.display()));
            }
            Ok(())
        }
        Err(error) => Err(error).with_context(cannot_write),
    }
}
