//! A workload made of the user's own source files.

use std::path::PathBuf;

use kernels::workloads::custom::{self, Call, Source};
use kernels::{Backend, Description, Job, Language, OCCUPANCY, Point, Workload};
use records::{Settings, Value};

use super::argument::{Argument, data_at, passed_at};
use super::axes::{Axes, WorkFormulas, default_point, literal};
use super::geometry::Geometry;
use super::wire::{WireKernel, WireReference};
use super::{check_identifier, entries};
use crate::file::attachments::Attachments;
use crate::file::formula::Formula;
use crate::file::spanned::At;
use crate::mistake::Mistake;

const MODELS: [(Backend, Language); 2] =
    [(Backend::Cuda, Language::Cuda), (Backend::Sycl, Language::Sycl)];
const MAX_ARGUMENTS: usize = 256;

pub struct Kernel {
    description: Description,
    default_parameters: Settings,
    defines: Vec<(String, Formula)>,
    arguments: Vec<Argument>,
    work: WorkFormulas,
    tested: Entry,
    reference: Option<Entry>,
}

/// A function in each programming model, and its launch.
struct Entry {
    name: At<String>,
    sources: Vec<(Backend, Source)>,
    geometry: Geometry,
}

impl Kernel {
    pub fn check(
        name: &At<String>,
        wire: &WireKernel,
        attachments: &mut Attachments,
    ) -> Result<Self, Mistake> {
        let axes = Axes::check(&wire.problem, &wire.parameters)?;
        let paths = [wire.cuda.as_ref(), wire.sycl.as_ref()];
        if paths.iter().all(Option::is_none) {
            return Err(name
                .mistake("this kernel has no source")
                .with_help("name a file in `cuda`, in `sycl`, or in both"));
        }
        let geometry = Geometry::check(
            &wire.entry,
            [&wire.threads, &wire.grid, &wire.block],
            &wire.shared_bytes,
            &axes,
        )?;
        let tested = Entry::check(&wire.entry, paths, geometry, attachments)?;
        let backends: Vec<Backend> = tested.sources.iter().map(|(backend, _)| *backend).collect();
        let description = axes.describe(name, "a kernel of this suite", &backends);
        let defaults = default_point(&description);
        let defines = check_defines(wire, &defaults.parameters, &axes)?;
        let arguments = check_arguments(name, wire, &axes, attachments)?;
        let unread = axes.unread();
        let kernel = Self {
            default_parameters: defaults.parameters.clone(),
            defines,
            arguments,
            work: WorkFormulas::check(&wire.flop, &wire.bytes, &axes)?,
            reference: wire
                .reference
                .as_ref()
                .map(|reference| check_reference(reference, wire, &axes, attachments))
                .transpose()?,
            description,
            tested,
        };
        kernel.job_at(&defaults)?;
        unread.iter().try_for_each(|name| kernel.check_source_reads(name))?;
        let varies = |formula: &Formula| axes.all().any(|axis| formula.reads(&axis.name));
        for ((name, _), (_, formula)) in entries(&wire.defines).iter().zip(&kernel.defines) {
            let mut entries = std::iter::once(&kernel.tested).chain(&kernel.reference);
            if varies(formula) && !entries.any(|entry| entry.mentions(name)) {
                return Err(name.mistake("no source has a macro of exactly this name"));
            }
        }
        Ok(kernel)
    }

    /// For an axis that no expression passes on.
    fn check_source_reads(&self, name: &At<String>) -> Result<(), Mistake> {
        let help = match self.default_parameters.contains_key(&name.value) {
            true if self.tested.mentions(name) => return Ok(()),
            true => "no source has a macro of exactly this name, and no expression uses it",
            false => "use it in a shape, an argument, the launch or `defines`",
        };
        Err(name.mistake("the kernel never gets this value").with_help(help))
    }

    fn job_at(&self, point: &Point) -> Result<Box<dyn Job>, Mistake> {
        let at_defaults = Point { parameters: self.default_parameters.clone(), ..point.clone() };
        let reference =
            self.reference.as_ref().map(|entry| self.call(entry, &at_defaults)).transpose()?;
        let (work, data) = (self.work.at(point)?, data_at(&self.arguments, point)?);
        custom::job(point, work, data, self.call(&self.tested, point)?, reference)
            .map_err(|rule| self.tested.name.mistake(rule))
    }

    fn call<'a>(&'a self, entry: &'a Entry, point: &Point) -> Result<Call<'a>, Mistake> {
        let parameters = point.parameters.iter().filter(|(name, _)| *name != OCCUPANCY);
        let parameters = parameters.map(|(name, value)| Ok((name, value.clone())));
        let derived =
            self.defines.iter().map(|(name, formula)| Ok((name, formula.value_at(point)?)));
        let define = |named: Result<(&String, Value), Mistake>| {
            let (name, text) = named.map(|(name, value)| (name, literal(&value)))?;
            if text.contains(char::is_control) || text.ends_with('\\') {
                return Err(entry
                    .name
                    .mistake(format!("the value of `{name}` is more than one line")));
            }
            Ok((name.clone(), text))
        };
        let source = entry.sources.iter().find(|(backend, _)| *backend == point.target.backend());
        Ok(Call {
            source: &source.expect("the description lists only back ends with a source").1,
            entry: &entry.name,
            defines: parameters.chain(derived).map(define).collect::<Result<_, _>>()?,
            grid: entry.geometry.grid_at(point)?,
            block: entry.geometry.block_at(point)?,
            dynamic_shared_bytes: match point.target.backend() {
                Backend::Cuda => entry.geometry.shared_bytes_at(point)?,
                // A SYCL kernel has its local memory already, and more would only lower its occupancy.
                _ => 0,
            },
            arguments: passed_at(&self.arguments, point)?,
        })
    }
}

impl Workload for Kernel {
    fn description(&self) -> &Description {
        &self.description
    }

    fn input_files(&self, _point: &Point) -> Vec<PathBuf> {
        self.arguments.iter().flat_map(Argument::files).map(|npy| npy.path.clone()).collect()
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        self.job_at(point).map_err(|mistake| mistake.message)
    }
}

impl Entry {
    fn mentions(&self, name: &str) -> bool {
        self.sources.iter().any(|(_, source)| source.mentions(name))
    }

    /// `paths` are in the order of [`MODELS`].
    fn check(
        name: &At<String>,
        paths: [Option<&At<String>>; 2],
        geometry: Geometry,
        attachments: &mut Attachments,
    ) -> Result<Self, Mistake> {
        check_identifier(name)?;
        let mut sources = Vec::new();
        for ((backend, language), path) in MODELS.into_iter().zip(paths) {
            let Some(path) = path else { continue };
            let text =
                attachments.read(path).map_err(|error| path.mistake(error.to_string()))?.to_owned();
            let read_header = |header: &str| {
                let text =
                    attachments.exists(header).then(|| attachments.read(header).map(str::to_owned));
                text.transpose().map_err(|error| error.to_string())
            };
            let source = Source::gather(language, path, text, read_header)
                .map_err(|reason| path.mistake(reason))?;
            if !source.mentions(name) {
                return Err(name.mistake(format!("{} has no `{}`", path.value, name.value)));
            }
            sources.push((backend, source));
        }
        Ok(Self { name: name.clone(), sources, geometry })
    }
}

fn check_reference(
    wire: &WireReference,
    kernel: &WireKernel,
    axes: &Axes,
    attachments: &mut Attachments,
) -> Result<Entry, Mistake> {
    let mut paths = [None; 2];
    for (path, (own, tested)) in
        paths.iter_mut().zip([(&wire.cuda, &kernel.cuda), (&wire.sycl, &kernel.sycl)])
    {
        let Some(tested) = tested else { continue };
        let own = path.insert(own.as_ref().unwrap_or(tested));
        let mut text = |path: &At<String>| attachments.read(path).ok().map(str::to_owned);
        if wire.entry.value == kernel.entry.value && text(own) == text(tested) {
            return Err(wire.entry.mistake("a kernel always agrees with itself").with_help(
                "write a second, plain kernel, or give each output an `expected` file",
            ));
        }
    }
    let geometry = Geometry::check(
        &wire.entry,
        [&wire.threads, &wire.grid, &wire.block],
        &wire.shared_bytes,
        axes,
    )?;
    Entry::check(&wire.entry, paths, geometry, attachments)
}

fn check_defines(
    wire: &WireKernel,
    parameters: &Settings,
    axes: &Axes,
) -> Result<Vec<(String, Formula)>, Mistake> {
    let check = |(name, written): &(At<String>, _)| {
        check_identifier(name)?;
        if parameters.contains_key(&name.value) {
            return Err(name.mistake("a parameter is already a macro of this name"));
        }
        Ok((name.value.clone(), axes.formula(written)?))
    };
    entries(&wire.defines).iter().map(check).collect()
}

/// No time without a right answer: there is an output, and each has an answer.
fn check_arguments(
    name: &At<String>,
    wire: &WireKernel,
    axes: &Axes,
    attachments: &Attachments,
) -> Result<Vec<Argument>, Mistake> {
    let mut arguments: Vec<Argument> = Vec::new();
    for written in &wire.arguments {
        check_identifier(&written.name)?;
        if arguments.iter().any(|earlier| earlier.name.value == written.name.value) {
            return Err(written.name.mistake("an earlier argument has this name"));
        }
        if arguments.len() == MAX_ARGUMENTS {
            return Err(written
                .name
                .mistake(format!("a kernel has at most {MAX_ARGUMENTS} arguments")));
        }
        arguments.push(Argument::check(
            written,
            wire.tolerance.as_ref(),
            axes,
            attachments.folder(),
        )?);
    }
    if !arguments.iter().any(Argument::is_output) {
        return Err(name
            .mistake("this kernel has no output to check")
            .with_help("mark a buffer with `output = true`"));
    }
    match (arguments.iter().find(|argument| argument.needs_reference()), &wire.reference) {
        (Some(output), None) => Err(output
            .name
            .mistake("nothing says what the right answer for this output is")
            .with_help("give it an `expected` .npy file, or give the kernel a `reference`")),
        (None, Some(reference)) => Err(reference
            .entry
            .mistake("every output has an `expected` file, so this would go unused")),
        _ => Ok(arguments),
    }
}
