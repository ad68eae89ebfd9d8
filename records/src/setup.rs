//! The device and compiler behind a result.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub device: Device,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compiler: Option<Compiler>,
    /// How SYCL code reached the device.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Device {
    /// The model, such as `NVIDIA H100 80GB HBM3`. Empty where an imported file does not say.
    pub name: String,
    pub kind: DeviceKind,
    /// `sm_90`, or the processor's widest instruction set.
    pub architecture: String,
    pub driver: String,
    /// Tells two cards of one model apart.
    pub uuid: String,
    /// Multiprocessors, or processor threads.
    pub compute_units: u32,
    pub memory_bytes: u64,
    /// The last-level cache.
    pub cache_bytes: u64,
    pub max_clock_mhz: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    Gpu,
    Cpu,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Compiler {
    /// `NVRTC`, `nvcc`, `DPC++`, `AdaptiveCpp`, `rustc`, ...
    pub name: String,
    pub version: String,
    /// The flags that every kernel gets. They hold no paths.
    #[serde(default)]
    pub flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// DPC++'s PTX, launched and timed by the code that launches CUDA.
    Driver,
    /// Through a `sycl::queue`.
    Runtime,
}
