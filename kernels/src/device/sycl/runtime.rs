//! The Rust side of `support.cpp`: a SYCL queue behind a C interface.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::path::{Path, PathBuf};
use std::ptr;
use std::time::Duration;

use libloading::Library;
use records::{Device, DeviceKind, Status};

use super::IS_NATIVE_SUFFIX;
use crate::Failure;
use crate::compile::Artifact;

type Session = *mut c_void;
/// Null, or the text of an exception.
type Message = *const c_char;
type Launcher = unsafe extern "C" fn(Session, *const u32, *const u32, *const u64) -> Message;

/// A kernel with everything that its launch needs.
pub struct Call {
    pub launcher: Launcher,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub arguments: Vec<u64>,
}

pub struct Runtime {
    session: Session,
    /// Never unloaded: a SYCL runtime keeps pointers into every library that registered kernels.
    libraries: HashMap<PathBuf, &'static Library>,
    allocate: unsafe extern "C" fn(Session, usize, *mut u64) -> Message,
    free: unsafe extern "C" fn(Session, u64) -> Message,
    copy: unsafe extern "C" fn(Session, u64, u64, usize) -> Message,
    queue_clear: unsafe extern "C" fn(Session, u64, usize) -> Message,
    finish: unsafe extern "C" fn(Session, *mut u64) -> Message,
}

fn load(path: &Path) -> Result<&'static Library, Failure> {
    // SAFETY: the library was built from our sources or the user's own kernel, to be run here.
    let library = unsafe { Library::new(path) }.map_err(|error| {
        Failure::launch(format!("cannot load the SYCL library: {:#}", anyhow::Error::new(error)))
    })?;
    Ok(Box::leak(Box::new(library)))
}

/// # Safety
/// `F` must be the type of the C function called `name`.
unsafe fn function<F: Copy>(library: &'static Library, name: &str) -> Result<F, Failure> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    unsafe { library.get::<F>(name) }.map(|symbol| *symbol).map_err(Failure::launch)
}

fn check(message: Message) -> Result<(), Failure> {
    if message.is_null() {
        return Ok(());
    }
    // SAFETY: it points at the session's text, which lasts until the next call.
    Err(Failure::launch(unsafe { CStr::from_ptr(message) }.to_string_lossy()))
}

impl Runtime {
    pub fn open(ordinal: usize, support: &Artifact) -> Result<(Self, Device), Failure> {
        // On a GPU, kernels that AdaptiveCpp reads back from its JIT's cache get wrong arguments.
        // SAFETY: a worker opens its device first of all, and its only other thread reads a pipe.
        unsafe { std::env::set_var("ACPP_RT_NO_JIT_CACHE_POPULATION", "1") };
        let library = load(&support.path)?;
        // SAFETY: the types are those of `support.cpp`, and `text` is read before the next call.
        unsafe {
            let session =
                function::<unsafe extern "C" fn() -> Session>(library, "bench_session")?();
            let open = function::<unsafe extern "C" fn(Session, usize, *mut Message) -> Message>(
                library,
                "bench_open",
            )?;
            let mut text = ptr::null();
            check(open(session, ordinal, &mut text))?;
            let description = parse_description(&CStr::from_ptr(text).to_string_lossy());
            let runtime = Self {
                session,
                libraries: HashMap::new(),
                allocate: function(library, "bench_allocate")?,
                free: function(library, "bench_free")?,
                copy: function(library, "bench_copy")?,
                queue_clear: function(library, "bench_queue_clear")?,
                finish: function(library, "bench_finish")?,
            };
            Ok((runtime, description))
        }
    }

    fn library(&mut self, artifact: &Artifact) -> Result<&'static Library, Failure> {
        let library = match self.libraries.get(&artifact.path) {
            Some(library) => *library,
            None => load(&artifact.path)?,
        };
        self.libraries.insert(artifact.path.clone(), library);
        Ok(library)
    }

    pub fn launcher(&mut self, artifact: &Artifact, kernel: &str) -> Result<Launcher, Failure> {
        // SAFETY: every launcher is generated with this type.
        unsafe { function(self.library(artifact)?, &artifact.symbol(kernel)) }
    }

    pub fn specializes_natively(
        &mut self,
        artifact: &Artifact,
        kernel: &str,
    ) -> Result<bool, Failure> {
        type Query = unsafe extern "C" fn(Session, *mut bool) -> Message;
        let (name, mut is_native) = (artifact.symbol(kernel) + IS_NATIVE_SUFFIX, false);
        let library = self.library(artifact)?;
        // SAFETY: the query is generated with this type, and `is_native` outlives the call.
        check(unsafe { function::<Query>(library, &name)?(self.session, &mut is_native) })?;
        Ok(is_native)
    }

    /// SYCL does not tell a refused launch from a fault, after which a GPU refuses everything.
    fn check_kernels(&self, message: Message) -> Result<(), Failure> {
        check(message).map_err(|failure| match self.allocate(1).and_then(|one| self.free(one)) {
            Ok(()) => failure,
            Err(_) => Failure::new(Status::Crashed, failure),
        })
    }

    pub fn queue(&self, call: &Call) -> Result<(), Failure> {
        // SAFETY: the launcher reads three extents from each array, and as many arguments as the
        // kernel has, which its build checked against this launch.
        self.check_kernels(unsafe {
            (call.launcher)(
                self.session,
                call.grid.as_ptr(),
                call.block.as_ptr(),
                call.arguments.as_ptr(),
            )
        })
    }

    pub fn allocate(&self, bytes: usize) -> Result<Allocation, Failure> {
        let mut address = 0;
        // SAFETY: `address` outlives the call.
        check(unsafe { (self.allocate)(self.session, bytes.max(1), &mut address) })
            .map_err(|failure| Failure::new(Status::TooLarge, failure))?;
        Ok(Allocation { address, bytes })
    }

    pub fn free(&self, allocation: Allocation) -> Result<(), Failure> {
        // SAFETY: the allocation is ours, and is consumed here.
        check(unsafe { (self.free)(self.session, allocation.address) })
    }

    pub fn write(
        &self,
        allocation: &Allocation,
        offset: usize,
        bytes: &[u8],
    ) -> Result<(), Failure> {
        let address = allocation.address_of(offset, bytes.len());
        // SAFETY: both ranges have this length, and the copy ends before the call does.
        check(unsafe { (self.copy)(self.session, address, bytes.as_ptr() as u64, bytes.len()) })
    }

    pub fn read(
        &self,
        allocation: &Allocation,
        offset: usize,
        bytes: &mut [u8],
    ) -> Result<(), Failure> {
        let address = allocation.address_of(offset, bytes.len());
        // SAFETY: as in `write`.
        check(unsafe { (self.copy)(self.session, bytes.as_mut_ptr() as u64, address, bytes.len()) })
    }

    pub fn queue_clear(&self, allocation: &Allocation) -> Result<(), Failure> {
        // SAFETY: the range is the allocation.
        check(unsafe { (self.queue_clear)(self.session, allocation.address, allocation.bytes) })
    }

    pub fn wait(&self) -> Result<(), Failure> {
        // SAFETY: a null pointer asks for no time.
        self.check_kernels(unsafe { (self.finish)(self.session, ptr::null_mut()) })
    }

    /// Waits, and gives the time from the first to the last kernel since the previous wait.
    pub fn wait_for_time(&self) -> Result<Duration, Failure> {
        let mut nanoseconds = 0;
        // SAFETY: `nanoseconds` outlives the call.
        self.check_kernels(unsafe { (self.finish)(self.session, &mut nanoseconds) })?;
        Ok(Duration::from_nanos(nanoseconds))
    }
}

/// Device memory of a [`Runtime`].
pub struct Allocation {
    pub address: u64,
    bytes: usize,
}

impl Allocation {
    fn address_of(&self, offset: usize, bytes: usize) -> u64 {
        assert!(offset + bytes <= self.bytes);
        self.address + offset as u64
    }
}

fn parse_description(text: &str) -> Device {
    let mut lines = text.lines().map(str::trim);
    let (name, driver) =
        (lines.next().unwrap_or_default().to_owned(), lines.next().unwrap_or_default().to_owned());
    let mut number = || lines.next().and_then(|line| line.parse::<u64>().ok()).unwrap_or_default();
    Device {
        name,
        driver,
        kind: if number() == 1 { DeviceKind::Gpu } else { DeviceKind::Cpu },
        compute_units: number() as u32,
        memory_bytes: number(),
        cache_bytes: number(),
        max_clock_mhz: number() as u32,
        ..Device::default()
    }
}
