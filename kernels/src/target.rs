//! Back ends, and the toolchains within them.

use std::fmt;

use records::Route;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Backend {
    Cuda,
    Sycl,
    OpenMp,
    Cpu,
    /// Another program, on whatever device it chooses.
    Command,
}

impl Backend {
    pub const ALL: [Self; 5] = [Self::Cuda, Self::Sycl, Self::OpenMp, Self::Cpu, Self::Command];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::Sycl => "sycl",
            Self::OpenMp => "openmp",
            Self::Cpu => "cpu",
            Self::Command => "command",
        }
    }

    /// Its targets, the preferred one first.
    pub fn targets(self) -> impl Iterator<Item = Target> {
        Target::ALL.into_iter().filter(move |target| target.backend() == self)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A back end with its toolchain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Target {
    Nvrtc,
    Nvcc,
    SyclDriver,
    Acpp,
    AcppGeneric,
    SyclClang,
    Icpx,
    OpenMp,
    Cpu,
    Command,
}

/// Targets of one lane share a worker process, and with it inputs and reference answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Lane {
    CudaDriver,
    SyclRuntime(Target),
    Host,
}

impl Target {
    pub const ALL: [Self; 10] = [
        Self::Nvrtc,
        Self::Nvcc,
        Self::SyclDriver,
        Self::Acpp,
        Self::AcppGeneric,
        Self::SyclClang,
        Self::Icpx,
        Self::OpenMp,
        Self::Cpu,
        Self::Command,
    ];

    pub fn backend(self) -> Backend {
        match self {
            Self::Nvrtc | Self::Nvcc => Backend::Cuda,
            Self::SyclDriver | Self::Acpp | Self::AcppGeneric | Self::SyclClang | Self::Icpx => {
                Backend::Sycl
            }
            Self::OpenMp => Backend::OpenMp,
            Self::Cpu => Backend::Cpu,
            Self::Command => Backend::Command,
        }
    }

    /// Empty where the back end has only one.
    pub fn toolchain(self) -> &'static str {
        match self {
            Self::Nvrtc => "nvrtc",
            Self::Nvcc => "nvcc",
            Self::SyclDriver => "driver",
            Self::Acpp => "acpp",
            Self::AcppGeneric => "acpp-generic",
            Self::SyclClang => "clang",
            Self::Icpx => "icpx",
            Self::OpenMp | Self::Cpu | Self::Command => "",
        }
    }

    pub fn lane(self) -> Lane {
        match self {
            Self::Nvrtc | Self::Nvcc | Self::SyclDriver => Lane::CudaDriver,
            Self::Acpp | Self::AcppGeneric | Self::SyclClang | Self::Icpx => {
                Lane::SyclRuntime(self)
            }
            Self::OpenMp | Self::Cpu | Self::Command => Lane::Host,
        }
    }

    pub fn route(self) -> Option<Route> {
        match self.lane() {
            Lane::SyclRuntime(_) => Some(Route::Runtime),
            _ => (self == Self::SyclDriver).then_some(Route::Driver),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.toolchain() {
            "" => f.pad(self.backend().name()),
            toolchain => f.pad(&format!("{}:{toolchain}", self.backend())),
        }
    }
}
