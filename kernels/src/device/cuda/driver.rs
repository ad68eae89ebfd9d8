//! Thin, checked calls into the CUDA driver.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::sys::{
    self, CUdevice_attribute as Attribute, CUfunction_attribute as FunctionAttribute, CUresult,
};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream, DriverError, result};
use cudarc::nvrtc::Ptx;
use records::{Device, DeviceKind, Status};

use crate::Failure;
use crate::compile::Artifact;

/// The driver's own number for CUDA 12.0. cudarc would panic on an entry point that an older one lacks.
const OLDEST_DRIVER: i32 = 12_000;

/// More than the highest multiprocessor number of any GPU.
pub const MULTIPROCESSOR_SLOTS: usize = 1024;

impl From<DriverError> for Failure {
    fn from(error: DriverError) -> Self {
        let status = match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Status::TooLarge,
            CUresult::CUDA_ERROR_ILLEGAL_ADDRESS
            | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION
            | CUresult::CUDA_ERROR_MISALIGNED_ADDRESS
            | CUresult::CUDA_ERROR_INVALID_ADDRESS_SPACE
            | CUresult::CUDA_ERROR_INVALID_PC
            | CUresult::CUDA_ERROR_HARDWARE_STACK_ERROR
            | CUresult::CUDA_ERROR_ASSERT
            | CUresult::CUDA_ERROR_LAUNCH_FAILED => Status::Crashed,
            _ => Status::LaunchFailed,
        };
        let meaning = error.error_string().map(|text| text.to_string_lossy()).unwrap_or_default();
        Self::new(status, format!("{meaning} ({:?})", error.0))
    }
}

/// The GPUs that this process may use, or why there are none. Creates no context.
pub fn gpus() -> Result<Vec<Device>, String> {
    // SAFETY: loading the driver library runs only its own initialisers.
    if !unsafe { sys::is_culib_present() } {
        return Err("no NVIDIA driver is installed (libcuda.so.1 is missing)".to_owned());
    }
    let mut version = 0;
    // SAFETY: the library is present, and `version` outlives the call.
    let queried = unsafe { sys::cuDriverGetVersion(&mut version) }.result();
    if queried.is_ok() && version < OLDEST_DRIVER {
        return Err("the NVIDIA driver is older than CUDA 12.0".to_owned());
    }
    let list = || -> Result<Vec<Device>, DriverError> {
        result::init()?;
        (0..result::device::get_count()?).map(|ordinal| describe(ordinal, version)).collect()
    };
    match list() {
        Ok(gpus) if gpus.is_empty() => Err("the NVIDIA driver sees no GPU".to_owned()),
        listed => listed.map_err(|error| format!("the NVIDIA driver gives no GPU: {:?}", error.0)),
    }
}

fn describe(ordinal: i32, driver_version: i32) -> Result<Device, DriverError> {
    let device = result::device::get(ordinal)?;
    // SAFETY: the driver has just handed out `device`.
    let attribute = |attribute| unsafe { result::device::get_attribute(device, attribute) };
    // SAFETY: as above.
    let memory_bytes = unsafe { result::device::total_mem(device) }? as u64;
    let hex: String = result::device::get_uuid(device)?
        .bytes
        .iter()
        .map(|&byte| format!("{:02x}", byte as u8))
        .collect();
    let cuda = format!("CUDA {}.{}", driver_version / 1000, driver_version % 1000 / 10);
    Ok(Device {
        name: result::device::get_name(device)?,
        kind: DeviceKind::Gpu,
        architecture: format!(
            "sm_{}{}",
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?
        ),
        driver: super::monitor::driver_release()
            .map_or(cuda.clone(), |release| format!("{release} ({cuda})")),
        uuid: format!(
            "GPU-{}-{}-{}-{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[12..16],
            &hex[16..20],
            &hex[20..]
        ),
        compute_units: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32,
        memory_bytes,
        cache_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as u64,
        max_clock_mhz: attribute(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? as u32 / 1000,
    })
}

pub fn load_module(
    context: &Arc<CudaContext>,
    artifact: &Artifact,
) -> Result<Arc<CudaModule>, Failure> {
    let image = std::fs::read(&artifact.path).map_err(|error| {
        Failure::launch(format!("cannot read {}: {error}", artifact.path.display()))
    })?;
    context.load_module(Ptx::from_binary(image)).map_err(|error| {
        let cause = Failure::from(error);
        Failure::launch(format!("the driver refuses the kernel: {cause}. Compile for this GPU, with a CUDA toolkit no newer than the driver"))
    })
}

/// Functions outlive cases, so both attributes are set every time.
pub fn claim_shared_memory(
    function: &CudaFunction,
    carve_out: i32,
    dynamic_bytes: u32,
) -> Result<(), Failure> {
    function.set_attribute(
        FunctionAttribute::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        carve_out,
    )?;
    Ok(function.set_attribute(
        FunctionAttribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        dynamic_bytes as i32,
    )?)
}

/// A kernel with everything that its launch needs.
#[derive(Clone)]
pub struct Call {
    pub function: CudaFunction,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    /// One per parameter, each read from its first bytes.
    pub arguments: Vec<u64>,
}

impl Call {
    pub fn linear(function: &CudaFunction, blocks: u32, threads: u32, arguments: &[u64]) -> Self {
        Self {
            function: function.clone(),
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            shared_bytes: 0,
            arguments: arguments.to_vec(),
        }
    }

    pub fn queue(&self, stream: &CudaStream) -> Result<(), Failure> {
        let mut pointers: Vec<*mut c_void> =
            self.arguments.iter().map(|word| std::ptr::from_ref(word).cast_mut().cast()).collect();
        // SAFETY: the driver only reads the arguments, and does so before it returns. A kernel
        // that misuses them spoils this worker process alone, which is then replaced.
        let queued = unsafe {
            result::launch_kernel(
                self.function.cu_function(),
                self.grid.into(),
                self.block.into(),
                self.shared_bytes,
                stream.cu_stream(),
                &mut pointers,
            )
        };
        queued.map_err(|error| {
            let Failure { status, message } = error.into();
            Failure::new(
                status,
                format!("{message}, launching {:?} blocks of {:?} threads", self.grid, self.block),
            )
        })
    }
}

/// A zeroed `T` in host memory, and the address at which the GPU reaches it.
///
/// # Safety
/// Zeros must be a valid `T`, and all that the GPU writes in it must be atomic.
pub unsafe fn map_host_memory<T>() -> Result<(&'static T, u64), Failure> {
    let mut address = 0;
    // SAFETY: the allocation is page-aligned and large enough, and it is never freed: a worker
    // opens its device once and keeps it to the end.
    unsafe {
        let host = result::malloc_host(size_of::<T>(), sys::CU_MEMHOSTALLOC_DEVICEMAP)?;
        sys::cuMemHostGetDevicePointer_v2(&mut address, host, 0).result()?;
        host.cast::<T>().write_bytes(0, 1);
        Ok((&*host.cast::<T>(), address))
    }
}

/// Plain device memory: not from the stream-ordered pool, which keeps what is freed.
pub struct Allocation {
    pub address: u64,
    pub bytes: usize,
}

impl Allocation {
    pub fn new(bytes: usize) -> Result<Self, Failure> {
        // SAFETY: the memory is only ever reached through checked driver calls and kernels.
        let address = unsafe { result::malloc_sync(bytes.max(1)) }?;
        Ok(Self { address, bytes })
    }

    pub fn queue_set(&self, byte: u8, stream: &CudaStream) -> Result<(), Failure> {
        // SAFETY: the range is this allocation.
        Ok(unsafe { result::memset_d8_async(self.address, byte, self.bytes, stream.cu_stream()) }?)
    }

    pub fn write<T>(
        &self,
        byte_offset: usize,
        values: &[T],
        stream: &CudaStream,
    ) -> Result<(), Failure> {
        assert!(byte_offset + size_of_val(values) <= self.bytes);
        // SAFETY: the values fit, and the wait below keeps them alive until they are copied.
        unsafe {
            result::memcpy_htod_async(self.address + byte_offset as u64, values, stream.cu_stream())
        }?;
        Ok(stream.synchronize()?)
    }

    /// Any bit pattern must be a valid `T`.
    pub fn read<T: Copy>(
        &self,
        byte_offset: usize,
        values: &mut [T],
        stream: &CudaStream,
    ) -> Result<(), Failure> {
        assert!(byte_offset + size_of_val(values) <= self.bytes);
        // SAFETY: the range lies within this allocation, and the wait below outlasts the copy.
        unsafe {
            result::memcpy_dtoh_async(values, self.address + byte_offset as u64, stream.cu_stream())
        }?;
        Ok(stream.synchronize()?)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the address came from `malloc_sync`, and freeing waits for work that uses it.
        // It fails only in a broken context, whose memory goes with the process.
        let _ = unsafe { result::free_sync(self.address) };
    }
}
