//! The two kernels on which Kokkos and APEX tuned occupancy. The knob itself is the `occupancy`
//! parameter, which any kernel takes.

mod recurrence;
mod traversal;
mod tree;

use super::GPU_BACKENDS;
use crate::{Axis, Description, Job, Point, Sources, Variant, Workload, source_file};

const SOURCES: Sources = Sources {
    headers: &[source_file!("occupancy.hpp")],
    cuda: source_file!("occupancy.cu"),
    sycl: source_file!("occupancy.cpp"),
};

pub struct Occupancy(Description);

impl Occupancy {
    pub fn new() -> Self {
        let threads = Axis::integer("threads", "threads in a block", 1..=1024, 128)
            .tuned_over(&[64, 128, 256]);
        Self(Description {
            name: "occupancy".to_owned(),
            summary: "two cache-hungry kernels that may gain from fewer resident threads"
                .to_owned(),
            problem: vec![
                Axis::choice(
                    "kernel",
                    "a recurrence along rows, or DBSCAN's neighbour search",
                    &["recurrence", "traversal"],
                    "recurrence",
                ),
                Axis::integer(
                    "points",
                    "rows of the recurrence, or points in space",
                    1..=1 << 29,
                    1_000_000,
                ),
            ],
            variants: vec![Variant::new(
                "published",
                "a thread for each row or point",
                GPU_BACKENDS,
                vec![threads],
            )],
        })
    }
}

impl Workload for Occupancy {
    fn description(&self) -> &Description {
        &self.0
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let job =
            if point.text("kernel") == "recurrence" { recurrence::job } else { traversal::job };
        Ok(Box::new(job(point, SOURCES.program(point.target))))
    }
}
