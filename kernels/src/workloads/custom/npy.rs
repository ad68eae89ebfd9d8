//! NumPy's `.npy` files, as the contents of buffers.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use npyz::{DType, NpyFile, Order, TypeChar};

use crate::Failure;
use crate::array::{Element, Fill};

/// What a file's header says. Its data is read only by the worker that needs it.
#[derive(Clone, Debug, PartialEq)]
pub struct Npy {
    pub path: PathBuf,
    pub element: Element,
    pub shape: Vec<u64>,
}

type Reader = NpyFile<BufReader<File>>;

impl Npy {
    pub fn open(path: &Path) -> Result<Self, String> {
        let (npy, file) = Self::read_header(path)?;
        let mut rest = file.into_inner();
        let held =
            rest.get_ref().metadata().and_then(|all| Ok(all.len() - rest.stream_position()?));
        let held = held.map_err(|error| unreadable(path, error))?;
        let needed = npy
            .shape
            .iter()
            .fold(npy.element.bytes() as u64, |all, &extent| all.saturating_mul(extent));
        if held != needed {
            return Err(format!(
                "{} has {held} bytes of data, but its shape {:?} takes {needed}. Save it again",
                path.display(),
                npy.shape
            ));
        }
        Ok(npy)
    }

    pub fn fill(&self) -> Fill {
        let npy = self.clone();
        Fill::Generated(Arc::new(move |_| npy.read().map_err(Failure::launch)))
    }

    fn read_header(path: &Path) -> Result<(Self, Reader), String> {
        let name = path.display();
        if !path.metadata().map_err(|error| unreadable(path, error))?.is_file() {
            return Err(format!("{name} is not a plain file"));
        }
        let file = File::open(path).map_err(|error| unreadable(path, error))?;
        let file = NpyFile::new(BufReader::new(file)).map_err(|error| {
            format!("{name} is not a .npy file ({error}). Write it with numpy.save")
        })?;
        let element = element_of(&file.dtype()).ok_or_else(|| {
            format!(
                "{name} holds {}. Convert it with astype to float32, float64, int32, uint32, int64, uint64 or uint8",
                file.dtype().descr()
            )
        })?;
        let shape = file.shape().to_vec();
        if file.order() == Order::Fortran && shape.iter().filter(|&&extent| extent > 1).count() > 1
        {
            return Err(format!(
                "{name} is in Fortran order, and buffers are row-major. Save numpy.ascontiguousarray of it, or of its transpose to keep the layout"
            ));
        }
        Ok((Self { path: path.to_owned(), element, shape }, file))
    }

    fn read(&self) -> Result<Vec<u8>, String> {
        fn bytes<T: npyz::Deserialize + bytemuck::Pod>(file: Reader) -> io::Result<Vec<u8>> {
            Ok(bytemuck::cast_slice(&file.into_vec::<T>()?).to_vec())
        }
        let (now, file) = Self::read_header(&self.path)?;
        if now != *self {
            return Err(format!("{} changed during the run", self.path.display()));
        }
        let read = match self.element {
            Element::F32 => bytes::<f32>,
            Element::F64 => bytes::<f64>,
            Element::I32 => bytes::<i32>,
            Element::U32 => bytes::<u32>,
            Element::I64 => bytes::<i64>,
            Element::U64 => bytes::<u64>,
            Element::U8 => bytes::<u8>,
        };
        read(file).map_err(|error| unreadable(&self.path, error))
    }
}

fn unreadable(path: &Path, error: io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

fn element_of(dtype: &DType) -> Option<Element> {
    let DType::Plain(plain) = dtype else { return None };
    Some(match (plain.type_char(), plain.size_field()) {
        (TypeChar::Float, 4) => Element::F32,
        (TypeChar::Float, 8) => Element::F64,
        (TypeChar::Int, 4) => Element::I32,
        (TypeChar::Int, 8) => Element::I64,
        (TypeChar::Uint, 1) => Element::U8,
        (TypeChar::Uint, 4) => Element::U32,
        (TypeChar::Uint, 8) => Element::U64,
        _ => return None,
    })
}
