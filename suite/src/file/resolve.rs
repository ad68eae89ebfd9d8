//! Problem values that a workload turns into their one spelling, such as a file into its contents.

use kernels::Workload;
use records::Value;

use super::attachments::Attachments;
use super::grid::Grid;
use super::wire::WireExperiment;
use crate::mistake::Mistake;

pub(super) fn problems(
    grids: &mut [Grid],
    wire: &WireExperiment,
    workload: &dyn Workload,
    attachments: &mut Attachments,
) -> Result<(), Mistake> {
    let mut read =
        |path: &str| attachments.read(path).map(str::to_owned).map_err(|error| error.to_string());
    for (axis, values) in grids.iter_mut().flat_map(|grid| &mut grid.0) {
        for value in values {
            let resolved = workload.resolve(axis, value.clone(), &mut read);
            *value = resolved.map_err(|message| mistake_at(wire, axis, value, message))?;
        }
    }
    Ok(())
}

fn mistake_at(wire: &WireExperiment, axis: &str, value: &Value, message: String) -> Mistake {
    let tables =
        wire.problem.iter().chain(wire.without_gpu.iter().flat_map(|table| &table.problem));
    let axes = tables.flat_map(|grids| &grids.0).flat_map(|grid| &grid.value.0);
    let mut written =
        axes.filter(|(name, _)| name.eq_ignore_ascii_case(axis)).flat_map(|(_, values)| &values.0);
    match written.find(|written| written.value.0 == *value) {
        Some(written) => written.mistake(message),
        None => wire.name.mistake(message),
    }
}
