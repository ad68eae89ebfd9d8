//! The 23 GPU and 16 OpenMP tests, under the names of Burtchell and Burtscher's SyncPerformance.

use crate::array::Element;

/// The device sources know each by this very name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Barrier,
    WarpBarrier,
    AtomicAdd,
    Exchange,
    CasPass,
    CasPassInVariables,
    CasFail,
    BlockFence,
    DeviceFence,
    SystemFence,
    Shuffle,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    VoteAll,
    VoteAny,
    Ballot,
    MatchAny,
    MatchAll,
    AtomicUpdate,
    AtomicCapture,
    AtomicRead,
    AtomicWrite,
    CriticalAdd,
    Flush,
}

/// What the time between two calls is bound by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Calls are independent: how fast they can be issued.
    Issue,
    /// Each call waits for the one before.
    Latency,
}

/// The memory that a test's threads work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cells {
    /// The same for all threads, if there is any.
    Common,
    /// Thread `t` has element `t * stride`.
    Strided,
    /// Thread `t` has element `t` of arrays on the first thread's stack.
    Stack,
}

#[derive(Debug)]
pub struct Test {
    pub name: &'static str,
    pub primitive: Primitive,
    pub cells: Cells,
}

pub const TYPES: [(&str, Element); 4] = [
    ("int", Element::I32),
    ("ull", Element::U64),
    ("float", Element::F32),
    ("double", Element::F64),
];

pub const TESTS: [Test; 39] = {
    use Cells::*;
    use Primitive::*;
    const fn test(name: &'static str, primitive: Primitive, cells: Cells) -> Test {
        Test { name, primitive, cells }
    }
    [
        test("cuda_syncthreads", Barrier, Common),
        test("cuda_syncwarp", WarpBarrier, Common),
        test("cuda_atomicadd_scalar_v2", AtomicAdd, Common),
        test("cuda_atomicadd_array_v2", AtomicAdd, Strided),
        test("cuda_atomiccas_scalar_pass", CasPass, Common),
        test("cuda_atomiccas_scalar_pass_v2", CasPassInVariables, Common),
        test("cuda_atomiccas_scalar_fail", CasFail, Common),
        test("cuda_atomiccas_array_pass", CasPass, Strided),
        test("cuda_atomiccas_array_pass_v2", CasPassInVariables, Strided),
        test("cuda_atomiccas_array_fail", CasFail, Strided),
        test("cuda_atomicexch_v2", Exchange, Common),
        test("cuda_threadfence_array", DeviceFence, Strided),
        test("cuda_threadfence_system_array", SystemFence, Strided),
        test("cuda_threadfence_block_array", BlockFence, Strided),
        test("cuda_shfl_sync", Shuffle, Common),
        test("cuda_shfl_up_sync", ShuffleUp, Common),
        test("cuda_shfl_down_sync", ShuffleDown, Common),
        test("cuda_shfl_xor_sync", ShuffleXor, Common),
        test("cuda_vote_all_sync", VoteAll, Common),
        test("cuda_vote_any_sync", VoteAny, Common),
        test("cuda_vote_ballot_sync", Ballot, Common),
        test("cuda_match_any_sync", MatchAny, Common),
        test("cuda_match_all_sync", MatchAll, Common),
        test("omp_barrier", Barrier, Common),
        test("omp_barrier_close", Barrier, Common),
        test("omp_barrier_spread", Barrier, Common),
        test("omp_atomicadd_scalar", AtomicUpdate, Common),
        test("omp_atomicadd_array_v2", AtomicUpdate, Strided),
        test("omp_atomicadd_array_v2_close", AtomicUpdate, Strided),
        test("omp_atomicadd_array_v2_spread", AtomicUpdate, Strided),
        test("omp_atomiccaptureincrement", AtomicCapture, Common),
        test("omp_atomicread_close", AtomicRead, Common),
        test("omp_atomicread_spread", AtomicRead, Common),
        test("omp_atomicwrite_scalar", AtomicWrite, Common),
        test("omp_criticaladd_scalar_spread", CriticalAdd, Common),
        test("omp_flush_close", Flush, Stack),
        test("omp_flush_spread", Flush, Stack),
        test("omp_flush_array_close", Flush, Strided),
        test("omp_flush_array_spread", Flush, Strided),
    ]
};

impl Test {
    pub fn named(name: &str) -> &'static Self {
        TESTS.iter().find(|test| test.name == name).expect("the axis offers only these tests")
    }

    pub fn is_openmp(&self) -> bool {
        self.name.starts_with("omp_")
    }
}

impl Mode {
    pub const ALL: [Self; 2] = [Self::Issue, Self::Latency];

    pub fn name(self) -> &'static str {
        match self {
            Self::Issue => "issue",
            Self::Latency => "latency",
        }
    }
}

impl Primitive {
    pub fn types(self) -> &'static [(&'static str, Element)] {
        use Primitive::*;
        match self {
            Barrier | WarpBarrier | VoteAll | VoteAny | Ballot => &TYPES[..1],
            CasPass | CasPassInVariables | CasFail => &TYPES[..2],
            Exchange => &TYPES[..3],
            _ => &TYPES,
        }
    }

    /// The one that the source work measured comes first.
    pub fn modes(self) -> &'static [Mode] {
        use Primitive::*;
        match self {
            Barrier | WarpBarrier | BlockFence | DeviceFence | SystemFence | CriticalAdd
            | Flush => &[Mode::Latency],
            AtomicUpdate | AtomicWrite => &[Mode::Issue],
            Shuffle | ShuffleUp | ShuffleDown | ShuffleXor | MatchAny | MatchAll => {
                &[Mode::Latency, Mode::Issue]
            }
            AtomicAdd | Exchange | CasPass | CasPassInVariables | CasFail | VoteAll | VoteAny
            | Ballot | AtomicCapture | AtomicRead => &[Mode::Issue, Mode::Latency],
        }
    }

    /// Whether the lanes of a warp exchange values.
    pub fn is_collective(self) -> bool {
        use Primitive::*;
        matches!(self, Shuffle | ShuffleUp | ShuffleDown | ShuffleXor)
            || matches!(self, VoteAll | VoteAny | Ballot | MatchAny | MatchAll)
    }

    /// What stands for a CUDA primitive in SYCL.
    pub fn in_sycl(self) -> Option<&'static str> {
        use Primitive::*;
        Some(match self {
            Barrier => "group_barrier(group)",
            WarpBarrier => "group_barrier(sub_group)",
            AtomicAdd => "atomic_ref::fetch_add",
            Exchange => "atomic_ref::exchange",
            CasPass | CasPassInVariables | CasFail => "atomic_ref::compare_exchange_strong",
            BlockFence => "atomic_fence(seq_cst, work_group)",
            DeviceFence => "atomic_fence(seq_cst, device)",
            SystemFence => "atomic_fence(seq_cst, system)",
            Shuffle => "select_from_group",
            ShuffleUp => "shift_group_right",
            ShuffleDown => "shift_group_left",
            ShuffleXor => "permute_group_by_xor",
            VoteAll => "all_of_group",
            VoteAny => "any_of_group",
            Ballot => "group_ballot, or reduce_over_group where there is none",
            _ => return None,
        })
    }
}
