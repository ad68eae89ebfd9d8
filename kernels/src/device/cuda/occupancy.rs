//! Limiting the blocks that are resident on a multiprocessor, as Kokkos does: by claiming shared
//! memory that the kernel never uses.
//!
//! The driver's answer is not enough. The carve-out is only a hint, and an H100 asked for 16 KiB
//! sets up 64, while the driver goes on counting blocks for 16. So each claim is also tried on a
//! kernel that counts the blocks which really share a multiprocessor.

use cudarc::driver::sys::{self, CUdevice_attribute as DeviceAttribute};
use cudarc::driver::{CudaFunction, result};

use super::census::Census;
use super::driver::claim_shared_memory;
use crate::{Failure, Launch};

const WARP_THREADS: u32 = 32;
/// Leaves the split between L1 and shared memory to the driver.
const DEFAULT_CARVE_OUT: i32 = -1;

pub struct Residency {
    pub blocks: u32,
    /// Resident threads, as a percentage of the most that a multiprocessor holds.
    pub percent: f64,
    pub dynamic_shared_bytes: u32,
}

fn device_attribute(attribute: DeviceAttribute) -> Result<u32, Failure> {
    let mut device = 0;
    // SAFETY: the worker's context is current on this thread, and `device` outlives the call.
    unsafe { sys::cuCtxGetDevice(&mut device) }.result()?;
    // SAFETY: the driver has just handed out `device`.
    Ok(unsafe { result::device::get_attribute(device, attribute) }? as u32)
}

/// Kokkos's rule for the blocks that `percent` asks for.
fn wanted_blocks(percent: u32, block_threads: u32, max_threads: u32) -> u32 {
    let threads = (max_threads * percent / 100).next_multiple_of(WARP_THREADS);
    ((threads + block_threads * 4 / 5) / block_threads).max(1)
}

/// Sets the function up for `launch`, with no more blocks resident than `percent` asks for.
pub fn configure(
    function: &CudaFunction,
    launch: &Launch,
    percent: Option<u32>,
    census: &Census,
) -> Result<Residency, Failure> {
    let most_threads = function.max_threads_per_block()?;
    if launch.block_threads() > most_threads as u64 {
        return Err(Failure::launch(format!(
            "a block of {} threads is too large: this kernel's registers and bounds allow {most_threads}",
            launch.block_threads()
        )));
    }
    let threads = launch.block_threads() as u32;
    let max_threads =
        device_attribute(DeviceAttribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
    let static_bytes = function.shared_size_bytes()? as u32;
    let max_dynamic_bytes =
        device_attribute(DeviceAttribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
            - static_bytes;
    if launch.dynamic_shared_bytes > max_dynamic_bytes {
        return Err(Failure::unsupported(format!(
            "the kernel needs {} bytes of dynamic shared memory, and this GPU has {max_dynamic_bytes}",
            launch.dynamic_shared_bytes
        )));
    }

    let blocks_with = |carve_out: i32, dynamic_bytes: u32| -> Result<u32, Failure> {
        claim_shared_memory(function, carve_out, dynamic_bytes)?;
        Ok(function.occupancy_max_active_blocks_per_multiprocessor(
            threads,
            dynamic_bytes as usize,
            None,
        )?)
    };
    let residency = |blocks: u32, dynamic_shared_bytes: u32| Residency {
        blocks,
        percent: 100.0 * f64::from(blocks * threads.next_multiple_of(WARP_THREADS))
            / f64::from(max_threads),
        dynamic_shared_bytes,
    };

    let natural = blocks_with(DEFAULT_CARVE_OUT, launch.dynamic_shared_bytes)?;
    let wanted = percent.map_or(natural, |percent| wanted_blocks(percent, threads, max_threads));
    if wanted >= natural {
        return Ok(residency(natural, launch.dynamic_shared_bytes));
    }

    // The smallest carve-out that works leaves the most L1.
    let mut tried = None;
    for carve_out in 0..=100 {
        if blocks_with(carve_out, launch.dynamic_shared_bytes)? < wanted {
            continue;
        }
        // The least padding that shuts out one more block.
        let (mut too_little, mut enough) = (launch.dynamic_shared_bytes, max_dynamic_bytes);
        while enough - too_little > 1 {
            let middle = too_little.midpoint(enough);
            if blocks_with(carve_out, middle)? > wanted {
                too_little = middle
            } else {
                enough = middle
            }
        }
        let is_last = carve_out == 100;
        if tried.replace(enough) == Some(enough) && !is_last {
            continue;
        }
        let predicted = blocks_with(carve_out, enough)?;
        let counted = census.count(threads, carve_out, static_bytes + enough, predicted + 1)?;
        if (predicted, counted) == (wanted, wanted) || is_last {
            return Ok(residency(counted.min(natural), enough));
        }
    }
    Ok(residency(
        blocks_with(DEFAULT_CARVE_OUT, launch.dynamic_shared_bytes)?,
        launch.dynamic_shared_bytes,
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn wanted_blocks_follow_kokkos() {
        assert_eq!(super::wanted_blocks(70, 128, 2048), 12);
        assert_eq!(super::wanted_blocks(100, 128, 2048), 16);
        assert_eq!(super::wanted_blocks(5, 1024, 2048), 1);
    }
}
