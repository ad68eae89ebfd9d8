//! `bench-suite list`.

use kernels::{Axis, DefaultValue, Description, Target};

use crate::exit::Exit;
use crate::output::print;

/// Name the workloads with their axes, the back ends, the strategies and the references.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite list")]
pub struct Arguments {}

pub fn execute(Arguments {}: Arguments) -> anyhow::Result<Exit> {
    let mut lines = vec!["Workloads".to_owned()];
    lines.extend(
        kernels::workloads::built_in().iter().flat_map(|workload| describe(workload.description())),
    );
    lines.push(format!(
        "\n  Every kernel on cuda or sycl:driver also takes the parameter `{}`: 5 to 100, in steps \
         of 5.",
        kernels::OCCUPANCY
    ));
    lines.push(format!(
        "\nBack ends\n  {}",
        Target::ALL.map(|target| target.to_string()).join(", ")
    ));
    lines.push("\nStrategies".to_owned());
    lines.extend(
        tuning::STRATEGIES
            .iter()
            .map(|strategy| format!("  {:<12}{}", strategy.name, strategy.description)),
    );
    lines.push(format!(
        "\nReferences\n  {}",
        reference_data::names().collect::<Vec<_>>().join(", ")
    ));
    lines.push(format!(
        "\nRecorded runs\n  {}\n",
        reference_data::recorded_names().collect::<Vec<_>>().join(", ")
    ));
    print(&lines.join("\n"))?;
    Ok(Exit::Success)
}

fn describe(workload: &Description) -> Vec<String> {
    let mut lines = vec![format!("\n  {}: {}", workload.name, workload.summary)];
    lines
        .extend(workload.problem.iter().map(|axis| format!("    problem.{}", describe_axis(axis))));
    for variant in &workload.variants {
        let backends: Vec<&str> = variant.backends.iter().map(|backend| backend.name()).collect();
        lines.push(format!("    {} ({}): {}", variant.name, backends.join(", "), variant.summary));
        lines.extend(
            variant.parameters.iter().map(|axis| format!("      sweep.{}", describe_axis(axis))),
        );
    }
    lines
}

fn describe_axis(axis: &Axis) -> String {
    let default = match &axis.default {
        DefaultValue::Value(value) => format!(" = {value}"),
        DefaultValue::SameAs(other) => format!(" = {other}"),
        DefaultValue::Absent => String::new(),
    };
    format!("{}{default}: {}; {}", axis.name, axis.help, axis.domain)
}
