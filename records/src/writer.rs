//! Writing a run folder so that no interruption loses a finished result.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::folder::{LINE_LIMIT_BYTES, LOG_FILE, MANIFEST_FILE, MANIFEST_LIMIT_MIB};
use crate::{Case, Entry, Error, Manifest, Run, Setup};

const UNFINISHED_MANIFEST_FILE: &str = ".run.json.new";

/// The only writer of a run folder, with the run as written so far.
pub struct Writer {
    log: File,
    log_path: PathBuf,
    /// Set by a failed write. It may have left part of a line, which only the end of a log can hold.
    is_cut: bool,
    run: Run,
}

impl Writer {
    /// Starts a run in a folder that is empty or does not exist yet.
    pub fn create(folder: &Path, manifest: Manifest) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        ensure_vacant(folder)?;
        let writer = Self::lock(folder, manifest)?;
        // Another writer may have come and gone between the first look and the lock.
        ensure_vacant(folder)?;
        writer.write_manifest(folder)?;
        Ok(writer)
    }

    fn write_manifest(&self, folder: &Path) -> Result<(), Error> {
        let unfinished = folder.join(UNFINISHED_MANIFEST_FILE);
        let write = || -> io::Result<()> {
            let text = serde_json::to_vec_pretty(&self.run.manifest)?;
            if text.len() as u64 > MANIFEST_LIMIT_MIB << 20 {
                return Err(io::Error::other(format!(
                    "the suite and its files take more than {MANIFEST_LIMIT_MIB} MiB"
                )));
            }
            let mut file = File::create(&unfinished)?;
            file.write_all(&text)?;
            file.sync_all()?;
            fs::rename(&unfinished, folder.join(MANIFEST_FILE))
        };
        write().map_err(Error::io("write to", folder))
    }

    /// Continues a run, first dropping a last line that was cut short. The suite's files may have
    /// changed since, and back ends been installed: the run takes both from `now`.
    pub fn resume(folder: &Path, now: &Manifest) -> Result<Self, Error> {
        let mut writer = Self::lock(folder, Manifest::read(folder)?)?;
        let whole_bytes = writer.run.replay(&writer.log, &writer.log_path)?;
        writer.log.set_len(whole_bytes).map_err(Error::io("write to", &writer.log_path))?;
        let earlier = writer.run.manifest.clone();
        let manifest = &mut writer.run.manifest;
        manifest.suite.clone_from(&now.suite);
        manifest.missing_backends.clone_from(&now.missing_backends);
        manifest.commit.take_if(|commit| Some(&*commit) != now.commit.as_ref());
        manifest.uncommitted_changes |= now.uncommitted_changes;
        if *manifest != earlier {
            writer.write_manifest(folder)?;
        }
        Ok(writer)
    }

    fn lock(folder: &Path, manifest: Manifest) -> Result<Self, Error> {
        let log_path = folder.join(LOG_FILE);
        let log = OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(&log_path)
            .map_err(Error::io("write to", &log_path))?;
        match log.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Locked(folder.to_owned())),
            // Cluster file systems are often mounted without locks; that must not stop a run.
            Ok(()) | Err(TryLockError::Error(_)) => {
                Ok(Self { log, log_path, is_cut: false, run: Run::new(manifest) })
            }
        }
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// Appends one line in one write.
    pub fn append(&mut self, entry: Entry) -> Result<(), Error> {
        self.run.admits(&entry).map_err(Error::Inconsistent)?;
        let written = match self.is_cut {
            true => Err(io::Error::other("an earlier write failed")),
            false => line_of(&entry).and_then(|line| self.log.write_all(&line)),
        };
        self.is_cut = written.is_err();
        written.map_err(Error::io("write to", &self.log_path))?;
        self.run.insert(entry);
        Ok(())
    }

    /// The index of `setup`, which is declared if it is new.
    pub fn setup_index(&mut self, setup: &Setup) -> Result<usize, Error> {
        if let Some(index) = self.run.setups.iter().position(|known| known == setup) {
            return Ok(index);
        }
        self.append(Entry::Setup(setup.clone()))?;
        Ok(self.run.setups.len() - 1)
    }

    /// Declares a case and returns its index.
    pub fn declare(&mut self, case: Case) -> Result<usize, Error> {
        self.append(Entry::Case(case))?;
        Ok(self.run.cases.len() - 1)
    }

    /// Ends the writing, and gives the run as [`Run::open`] would read it.
    pub fn finish(mut self) -> Result<Run, Error> {
        self.sync()?;
        self.run.drop_stale();
        Ok(self.run)
    }

    /// Waits until what was appended would survive a loss of power.
    pub fn sync(&self) -> Result<(), Error> {
        self.log.sync_data().map_err(Error::io("write to", &self.log_path))
    }
}

impl Run {
    /// Writes a whole run into a folder that is empty or does not exist yet.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        let writer = Writer::create(folder, self.manifest.clone())?;
        let mut log = BufWriter::new(&writer.log);
        let written = self
            .entries()
            .try_for_each(|entry| log.write_all(&line_of(&entry)?))
            .and_then(|()| log.flush());
        written.map_err(Error::io("write to", &writer.log_path))?;
        writer.sync()
    }
}

fn line_of(entry: &Entry) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    if line.len() as u64 >= LINE_LIMIT_BYTES {
        return Err(io::Error::other(format!(
            "one result takes more than {} MiB",
            LINE_LIMIT_BYTES >> 20
        )));
    }
    Ok(line)
}

/// A folder is vacant if it holds nothing but the leavings of a start that never got a manifest.
fn ensure_vacant(folder: &Path) -> Result<(), Error> {
    for entry in fs::read_dir(folder).map_err(Error::io("list", folder))? {
        let entry = entry.map_err(Error::io("list", folder))?;
        let is_empty_log = entry.file_name() == LOG_FILE
            && entry.metadata().is_ok_and(|metadata| metadata.len() == 0);
        if !is_empty_log && entry.file_name() != UNFINISHED_MANIFEST_FILE {
            return Err(Error::Occupied(folder.to_owned()));
        }
    }
    Ok(())
}
