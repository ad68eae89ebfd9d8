//! What Linux says of the processor and its memory.

use std::fs;

use records::{Device, DeviceKind};

/// Assumed where the system does not tell; generous, so that a flush still flushes.
const FALLBACK_CACHE_BYTES: u64 = 64 << 20;

pub fn describe() -> Device {
    Device {
        name: field("/proc/cpuinfo", "model name")
            .unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
        kind: DeviceKind::Cpu,
        architecture: instruction_set().to_owned(),
        compute_units: threads() as u32,
        memory_bytes: memory_field("MemTotal").unwrap_or_default(),
        cache_bytes: last_level_cache_bytes(),
        ..Device::default()
    }
}

/// The threads that this process may use.
pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The widest instruction set that the CPU kernels will choose.
fn instruction_set() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    match pulp::Arch::new() {
        pulp::Arch::V4(_) => return "avx512",
        pulp::Arch::V3(_) => return "avx2",
        _ => {}
    }
    std::env::consts::ARCH
}

pub fn last_level_cache_bytes() -> u64 {
    let size_of_cache = |index: u32| {
        let text =
            fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size"))
                .ok()?;
        Some(text.trim().strip_suffix('K')?.parse::<u64>().ok()? << 10)
    };
    (0..8).filter_map(size_of_cache).max().unwrap_or(FALLBACK_CACHE_BYTES)
}

/// Free memory, within the limit of the control group that a batch system puts a job in.
pub fn available_bytes() -> u64 {
    memory_field("MemAvailable").into_iter().chain(control_group_limit()).min().unwrap_or(u64::MAX)
}

fn control_group_limit() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let group = std::path::Path::new(groups.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let limit_of = |group| {
        fs::read_to_string(std::path::Path::new("/sys/fs/cgroup").join(group).join("memory.max"))
            .ok()?
            .trim()
            .parse()
            .ok()
    };
    group.ancestors().filter_map(limit_of).min()
}

fn memory_field(name: &str) -> Option<u64> {
    Some(field("/proc/meminfo", name)?.strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}

fn field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let (_, value) =
        text.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| key.trim() == name)?;
    Some(value.trim().to_owned())
}
