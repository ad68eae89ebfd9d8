//! The workloads that a suite declares itself: kernels from source files, and commands.

mod argument;
mod axes;
mod command;
mod geometry;
mod kernel;
mod template;
mod wire;

use std::sync::Arc;

use kernels::Workload;

pub(super) use self::wire::{WireCommand, WireKernel};
use super::attachments::Attachments;
use super::spanned::{At, Named};
use super::wire::WireSuite;
use crate::mistake::Mistake;

const MAX_NAME_LENGTH: usize = 64;

/// The built-in workloads, and then the suite's own.
pub(super) fn workloads(
    suite: &WireSuite,
    attachments: &mut Attachments,
) -> Result<Vec<Arc<dyn Workload>>, Mistake> {
    let mut all = kernels::workloads::built_in();
    for (name, wire) in entries(&suite.kernel) {
        check_name(name, &all)?;
        all.push(Arc::new(kernel::Kernel::check(name, wire, attachments)?));
    }
    for (name, wire) in entries(&suite.command) {
        check_name(name, &all)?;
        all.push(Arc::new(command::Command::check(name, wire, attachments.folder())?));
    }
    Ok(all)
}

fn entries<T>(table: &Option<Named<T>>) -> &[(At<String>, T)] {
    table.as_ref().map_or(&[], |table| &table.0)
}

fn check_name(name: &At<String>, earlier: &[Arc<dyn Workload>]) -> Result<(), Mistake> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_plain || !(1..=MAX_NAME_LENGTH).contains(&name.len()) {
        return Err(name.mistake(format!(
            "a workload's name has 1 to {MAX_NAME_LENGTH} letters, digits, `-`, `_` and `.`"
        )));
    }
    if earlier.iter().any(|workload| workload.description().name.eq_ignore_ascii_case(name)) {
        return Err(name
            .mistake("another workload has this name")
            .with_help(format!("call yours `my-{}`", name.value)));
    }
    Ok(())
}

fn check_identifier(name: &At<String>) -> Result<(), Mistake> {
    let starts_well = name.starts_with(|c: char| !c.is_ascii_digit());
    if starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Ok(());
    }
    Err(name
        .mistake(format!("`{}` is not an identifier", name.value))
        .with_help("use letters, digits and `_`, and start with no digit"))
}
