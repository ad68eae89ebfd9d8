//! Judging what a kernel left in the buffers.

use records::Outcome;

use super::guard::guard_of;
use super::{Buffer, BufferId, Element, Expectation, Tolerance};
use crate::Failure;
use crate::device::Device;

/// Sets every buffer's guard, and gives the first buffer whose guard was not as it should be.
pub fn renew_guards<'a>(
    device: &mut dyn Device,
    buffers: &'a [Buffer],
) -> Result<Option<&'a Buffer>, Failure> {
    let mut overrun = None;
    for (index, buffer) in buffers.iter().enumerate() {
        let guard = guard_of(BufferId(index));
        if device.replace_guard(BufferId(index), guard)? != guard {
            overrun = overrun.or(Some(buffer));
        }
    }
    Ok(overrun)
}

pub fn expect(
    device: &mut dyn Device,
    buffers: &[Buffer],
    expectation: Expectation,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    match expectation {
        Expectation::Elements { output, answer, tolerance } => {
            let Buffer { name, length, element, .. } = &buffers[output.0];
            let comparison = device.compare(output, answer, tolerance)?;
            if comparison.wrong > 0 {
                let (wrong, index) = (comparison.wrong, comparison.first_wrong as usize);
                let show = |value: f64| {
                    if element.is_integer() { value.to_string() } else { format!("{value:?}") }
                };
                let (actual, expected) =
                    (show(device.value(output, index)?), show(device.value(answer, index)?));
                return Err(Failure::wrong_answer(format!(
                    "{wrong} of {length} elements are wrong; the first is {name}[{index}] = {actual}, where {expected} is right"
                )));
            }
            if let Some(error) = comparison.relative_error() {
                let worst = outcome.metrics.entry("relative_error".to_owned()).or_default();
                *worst = worst.max(error);
            }
            // Devices compare in FP64, which cannot tell apart neighbours above 2⁵³.
            let is_wide =
                |id: BufferId| matches!(buffers[id.0].element, Element::I64 | Element::U64);
            if is_wide(output) && is_wide(answer) && tolerance == Tolerance::EXACT {
                let (actual, right) = (device.download(output)?, device.download(answer)?);
                if let Some(byte) = actual.iter().zip(&right).position(|(one, other)| one != other)
                {
                    let index = byte / element.bytes();
                    return Err(Failure::wrong_answer(format!(
                        "{name}[{index}] is wrong in its low bits"
                    )));
                }
            }
        }
        Expectation::MeanMagnitude { output, count, expected, tolerance } => {
            let mean =
                device.compare(output, output, Tolerance::EXACT)?.magnitude_sum / count as f64;
            if !(Tolerance { absolute: tolerance, relative: 0.0 }).admits(mean, expected) {
                let name = &buffers[output.0].name;
                return Err(Failure::wrong_answer(format!(
                    "the mean magnitude of {name} is {mean:?}, where {expected:?} is right"
                )));
            }
        }
    }
    Ok(())
}
