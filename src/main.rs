//! The `bench-suite` program: arguments in, exit status out.

mod commands;
mod exit;
mod output;
mod progress;
mod signals;

use std::process::ExitCode;

use clap::Parser;

/// A reproducible GPU benchmark suite for CUDA and SYCL.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    exit::status(Cli::parse().command.execute())
}
