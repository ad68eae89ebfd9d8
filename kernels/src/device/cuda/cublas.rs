//! cuBLAS, as the vendor's baseline.

use std::sync::Arc;

use cudarc::cublas::sys::{self, cublasMath_t, cublasOperation_t::CUBLAS_OP_N};
use cudarc::cublas::{CudaBlas, result};
use cudarc::driver::CudaStream;

use crate::Failure;
use crate::device::Sgemm;

pub struct Cublas(CudaBlas);

impl From<result::CublasError> for Failure {
    fn from(error: result::CublasError) -> Self {
        Self::launch(format!("cuBLAS failed: {:?}", error.0))
    }
}

impl Cublas {
    pub fn open(stream: &Arc<CudaStream>) -> Result<Self, Failure> {
        // SAFETY: loading cuBLAS runs only its own initialisers.
        if !unsafe { sys::is_culib_present() } {
            return Err(Failure::unsupported(
                "cuBLAS is not installed: put the folder with libcublas.so on LD_LIBRARY_PATH",
            ));
        }
        let library = CudaBlas::new(stream.clone())?;
        // The default mode is true FP32: it uses neither TF32 nor emulation.
        // SAFETY: the handle is alive.
        unsafe { sys::cublasSetMathMode(*library.handle(), cublasMath_t::CUBLAS_DEFAULT_MATH) }
            .result()?;
        Ok(Self(library))
    }

    pub fn version(&self) -> Result<String, Failure> {
        let mut version = 0;
        // SAFETY: the handle is alive, and `version` outlives the call.
        unsafe { sys::cublasGetVersion_v2(*self.0.handle(), &mut version) }.result()?;
        Ok(format!("cuBLAS {}.{}.{}", version / 10_000, version / 100 % 100, version % 100))
    }

    /// cuBLAS is column-major, where row-major `a · b` reads as `bᵀ · aᵀ`.
    pub fn queue(
        &self,
        &Sgemm { m, n, k, .. }: &Sgemm,
        [a, b, c]: [u64; 3],
    ) -> Result<(), Failure> {
        // SAFETY: the workload sized the three buffers for these extents.
        Ok(unsafe {
            result::sgemm(
                *self.0.handle(),
                CUBLAS_OP_N,
                CUBLAS_OP_N,
                n,
                m,
                k,
                &1.0,
                b as _,
                n,
                a as _,
                k,
                &0.0,
                c as _,
                n,
            )
        }?)
    }
}
