//! NVRTC, which compiles CUDA in process and needs neither a GPU nor a host compiler.
//!
//! The types are cudarc's, but the library is opened here: cudarc takes no path, and never looks
//! for `libnvrtc.so.13`.

use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::OnceLock;

use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use libloading::Library;
use records::Compiler;

use super::{PORTABLE_HEADER, Toolchain, cuda, tool};
use crate::{Failure, Program};

const FILE_NAMES: [&str; 3] = ["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"];

type Texts = *const *const c_char;
type Create = unsafe extern "C" fn(
    *mut nvrtcProgram,
    *const c_char,
    *const c_char,
    c_int,
    Texts,
    Texts,
) -> nvrtcResult;
type Compile = unsafe extern "C" fn(nvrtcProgram, c_int, Texts) -> nvrtcResult;
type Destroy = unsafe extern "C" fn(*mut nvrtcProgram) -> nvrtcResult;
type GetSize = unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult;
type GetBytes = unsafe extern "C" fn(nvrtcProgram, *mut u8) -> nvrtcResult;
type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> nvrtcResult;

/// The toolkit of the `nvcc` on `PATH` comes first, so that the two compilers match.
fn toolkits() -> impl Iterator<Item = PathBuf> {
    tool::find("nvcc").map(|nvcc| tool::prefix_of(&nvcc)).into_iter().chain(tool::prefixes())
}

fn open(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: loading NVRTC runs only its own initialisers.
    unsafe { Library::new(path) }
}

pub fn find() -> Result<(PathBuf, Compiler), String> {
    let folders = toolkits()
        .flat_map(|toolkit| [toolkit.join("lib64"), toolkit.join("lib")])
        .chain([PathBuf::new()]);
    let mut candidates = folders.flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
    let (path, library) = candidates
        .find_map(|path| open(&path).ok().map(|library| (path, library)))
        .ok_or_else(|| format!("NVRTC (libnvrtc.so) was not found. {}", cuda::HOW_TO_GET))?;
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the type is that of nvrtc.h, and both numbers outlive the call.
    unsafe {
        library.get::<Version>("nvrtcVersion").map_err(|error| error.to_string())?(
            &mut major, &mut minor,
        )
    };
    Ok((
        path,
        Compiler {
            name: "NVRTC".to_owned(),
            version: format!("{major}.{minor}"),
            flags: cuda::FLAGS.map(str::to_owned).to_vec(),
        },
    ))
}

/// C strings, and the array of pointers to them.
fn c_texts<T: Into<Vec<u8>>>(
    texts: impl IntoIterator<Item = T>,
) -> Result<(Vec<CString>, Vec<*const c_char>), Failure> {
    let owned: Vec<CString> = texts
        .into_iter()
        .map(CString::new)
        .collect::<Result<_, _>>()
        .map_err(|_| Failure::compile("the source holds a NUL character"))?;
    let pointers = owned.iter().map(|text| text.as_ptr()).collect();
    Ok((owned, pointers))
}

pub fn compile(path: &Path, toolchain: &Toolchain, program: &Program) -> Result<Vec<u8>, Failure> {
    // Kept open: its first compilation costs several times a later one.
    static LIBRARY: OnceLock<Result<Library, String>> = OnceLock::new();
    let library = LIBRARY
        .get_or_init(|| open(path).map_err(|error| error.to_string()))
        .as_ref()
        .map_err(Failure::compile)?;

    let portable = PORTABLE_HEADER;
    let files: Vec<_> = [&program.entry, &portable].into_iter().chain(&program.headers).collect();
    let (_names, names) = c_texts(files.iter().map(|file| &*file.name))?;
    let (_texts, texts) = c_texts(files.iter().map(|file| &*file.text))?;
    let mut options = cuda::flags_for(toolchain, program);
    options.push(format!("--gpu-architecture={}", toolchain.architecture_for(program)?));
    // Without this, NVRTC takes a generic lambda inside a kernel for host code.
    options.push("--device-as-default-execution-space".to_owned());
    let includes = toolkits().flat_map(|toolkit| {
        [toolkit.join("include"), toolkit.join("targets/x86_64-linux/include")]
    });
    options.extend(
        includes
            .filter(|folder| folder.join("cuda_runtime.h").is_file())
            .take(1)
            // CUDA 13 moved libcu++, which cooperative groups need, into a folder of its own.
            .flat_map(|folder| [folder.join("cccl"), folder])
            .map(|folder| format!("-I{}", folder.display())),
    );
    let (_options, options) = c_texts(options)?;

    let missing = |error: libloading::Error| Failure::compile(error);
    // SAFETY: the types are those of nvrtc.h. Every pointer array lives, with its strings, to the
    // end of this function, and each output buffer has the size that NVRTC asked for.
    let (result, cubin, log) = unsafe {
        let mut handle = ptr::null_mut();
        let create = library.get::<Create>("nvrtcCreateProgram").map_err(missing)?;
        let created = create(
            &mut handle,
            texts[0],
            names[0],
            files.len() as c_int - 1,
            texts[1..].as_ptr(),
            names[1..].as_ptr(),
        );
        created
            .result()
            .map_err(|error| Failure::compile(format!("NVRTC failed: {:?}", error.0)))?;
        let result = library.get::<Compile>("nvrtcCompileProgram").map_err(missing)?(
            handle,
            options.len() as c_int,
            options.as_ptr(),
        );
        let output = |name: &str| {
            let mut size = 0;
            library.get::<GetSize>(&format!("nvrtcGet{name}Size"))?(handle, &mut size);
            let mut bytes = vec![0; size];
            if size > 0 {
                library.get::<GetBytes>(&format!("nvrtcGet{name}"))?(handle, bytes.as_mut_ptr());
            }
            Ok(bytes)
        };
        let (cubin, log) =
            (output("CUBIN").map_err(missing)?, output("ProgramLog").map_err(missing)?);
        library.get::<Destroy>("nvrtcDestroyProgram").map_err(missing)?(&mut handle);
        (result, cubin, log)
    };
    match String::from_utf8_lossy(&log).trim_end_matches('\0') {
        _ if result.result().is_ok() => Ok(cubin),
        "" => Err(Failure::compile(format!("NVRTC failed: {result:?}"))),
        log if log.contains("open source file") => Err(Failure::compile(format!(
            "{}\nIf that file is of the C++ standard library, which NVRTC lacks, choose `cuda:nvcc`",
            tool::compiler_failure(log).message
        ))),
        log => Err(tool::compiler_failure(log)),
    }
}
