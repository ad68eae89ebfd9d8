//! One run at a time on a GPU, whoever started it.

use std::fs::{File, OpenOptions, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::Context;
use kernels::compile::hash_of;

use crate::interrupt::{Interrupt, POLL};

/// Not `TMPDIR`, which a batch system gives each job its own of.
const SHARED_FOLDER: &str = "/tmp";

/// Held until it is dropped, or its process ends.
pub struct DeviceLock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl DeviceLock {
    /// Calls `on_wait` once if another run has the device.
    pub fn acquire(
        device: &str,
        interrupt: &Interrupt,
        on_wait: impl FnOnce(),
    ) -> anyhow::Result<Self> {
        let path = Path::new(SHARED_FOLDER).join(format!("bench-suite-{}.lock", hash_of(&device)));
        let cannot_lock = || format!("cannot lock the GPU through {}", path.display());
        let file = open(&path).with_context(cannot_lock)?;
        let mut on_wait = Some(on_wait);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(error).with_context(cannot_lock),
                Err(TryLockError::WouldBlock) => on_wait.take().into_iter().for_each(|tell| tell()),
            }
            interrupt.check()?;
            std::thread::sleep(POLL);
        }
    }
}

/// Reading is enough for a lock, and is all that another user's file allows.
fn open(path: &Path) -> io::Result<File> {
    match OpenOptions::new().write(true).create_new(true).open(path) {
        Ok(file) => file.set_permissions(Permissions::from_mode(0o644)).map(|()| file),
        Err(_) => OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .open(path),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_second_run_waits_for_the_device_and_not_for_another() {
        let (interrupt, device) = (Interrupt::default(), "the GPU of a test");
        let first = DeviceLock::acquire(device, &interrupt, || {}).unwrap();
        DeviceLock::acquire("another GPU of a test", &interrupt, || {}).unwrap();
        let (tell, told) = mpsc::channel();
        std::thread::scope(|scope| {
            let second =
                scope.spawn(|| DeviceLock::acquire(device, &interrupt, || tell.send(()).unwrap()));
            told.recv().unwrap();
            assert!(!second.is_finished());
            drop(first);
            second.join().unwrap().unwrap();
        });
    }
}
