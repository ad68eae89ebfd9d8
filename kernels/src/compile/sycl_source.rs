//! The translation unit that wraps SYCL kernels for a route.
//!
//! A SYCL compiler spends seconds on its own headers, so a batch of programs shares one unit: the
//! entry file is included once for each, in a namespace of its own.

use std::path::Path;
use std::process::Command;

use records::Route;

use super::tool::Workspace;
use super::{Toolchain, sycl_specialized};
use crate::device::sycl::SESSION_HEADER;
use crate::program::{Parameter, Signature};
use crate::{Failure, Program, SourceFile, source_file};

pub const HEADERS: &[SourceFile] = &[
    source_file!("sycl_kernel.hpp"),
    source_file!("sycl_driver_route.hpp"),
    source_file!("sycl_runtime_route.hpp"),
    source_file!("sycl_specialized.hpp"),
    SESSION_HEADER,
];

pub const UNIT_FILE: &str = "bench_suite_unit.cpp";

pub struct Unit {
    pub text: String,
    /// Of the wrappers of each program.
    pub symbol_prefixes: Vec<String>,
}

/// Writes the translation unit, and starts the command that builds `library.so` from it.
pub fn prepare(
    compiler: &Path,
    toolchain: &Toolchain,
    programs: &[Program],
    route: Route,
) -> Result<(Workspace, Command, Vec<String>), Failure> {
    let workspace = Workspace::with_sources(&programs[0], HEADERS)?;
    let unit = unit(programs, route);
    workspace.write(UNIT_FILE, &unit.text)?;
    let mut command = workspace.command(compiler);
    command.args(&toolchain.compiler.flags).args(programs[0].fast_math.then_some("-ffast-math"));
    command.args(["-fPIC", "-shared", UNIT_FILE, "-o", "library.so"]);
    Ok((workspace, command, unit.symbol_prefixes))
}

pub fn unit(programs: &[Program], route: Route) -> Unit {
    let include = |name: &str| format!("#include \"{name}\"");
    let route_header =
        if route == Route::Driver { "sycl_driver_route.hpp" } else { "sycl_runtime_route.hpp" };
    let mut lines = vec![include(route_header), include("portable.hpp")];
    let mut symbol_prefixes = Vec::new();
    for program in programs {
        // Kernel names must differ between all the libraries that one runtime loads.
        let identity = &program.hash()[..16];
        let prefix = format!("p{identity}_");
        let scope = if program.batchable { prefix.as_str() } else { "" };
        if program.batchable {
            lines.extend(program.headers.iter().map(|header| include(&header.name)));
        }
        lines.extend(program.defines.iter().map(|(name, value)| format!("#define {name} {value}")));
        let entry = include(&program.entry.name);
        lines.push(if program.batchable {
            format!("namespace {scope} {{\n{entry}\n}}")
        } else {
            entry
        });
        lines.extend(program.defines.iter().map(|(name, _)| format!("#undef {name}")));
        lines.extend(program.kernels.iter().map(|kernel| match route {
            _ if program.specialized_arguments > 0 => sycl_specialized::wrapper(
                route,
                &prefix,
                scope,
                kernel,
                program.specialized_arguments,
            ),
            Route::Driver => driver_wrapper(&prefix, scope, kernel),
            Route::Runtime => runtime_wrapper(&prefix, identity, scope, kernel),
        }));
        symbol_prefixes.push(prefix);
    }
    Unit { text: lines.join("\n") + "\n", symbol_prefixes }
}

fn cpp_type(parameter: Parameter) -> String {
    match parameter {
        Parameter::Input(element) => format!("const {}*", element.cpp_name()),
        Parameter::Output(element) => format!("{}*", element.cpp_name()),
        Parameter::Scalar(element) => element.cpp_name().to_owned(),
    }
}

pub fn each_parameter(kernel: &Signature, text: impl Fn(usize, String) -> String) -> Vec<String> {
    kernel
        .parameters
        .iter()
        .enumerate()
        .map(|(index, parameter)| text(index, cpp_type(*parameter)))
        .collect()
}

fn driver_wrapper(prefix: &str, scope: &str, kernel: &Signature) -> String {
    let Signature { name, block: [x, y, z], .. } = kernel;
    let parameters =
        each_parameter(kernel, |index, cpp_type| format!("{cpp_type} a{index}")).join(", ");
    let arguments = each_parameter(kernel, |index, _| format!("a{index}")).join(", ");
    format!(
        "BENCH_ENTRY({x}, {y}, {z}) {prefix}{name}({parameters}) {{ bench::enter<&{scope}::{name}>({arguments}); }}"
    )
}

fn runtime_wrapper(prefix: &str, identity: &str, scope: &str, kernel: &Signature) -> String {
    let name = &kernel.name;
    let arguments = each_parameter(kernel, |index, cpp_type| {
        format!(", bench::argument<{cpp_type}>(words[{index}])")
    })
    .concat();
    format!(
        "extern \"C\" const char* {prefix}{name}(bench::Session* session,
    const std::uint32_t* grid, const std::uint32_t* block, const std::uint64_t* words) {{
  return session->guard([&] {{
    session->note(bench::submit<&{scope}::{name}, 0x{identity}>(*session->queue, grid, block{arguments}));
  }});
}}"
    )
}
