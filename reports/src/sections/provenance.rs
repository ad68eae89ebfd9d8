//! What is needed to repeat a run: machine, devices, compilers and suite.

use analysis::study::{CaseSummary, Study, group};
use records::{Conditions, Origin, Route, Run, Seconds, WallTime};

use super::labels;
use crate::model::{Block, Cell, Number, Section, Table, Unit, counted};
use crate::wording::{distinct, joined};

pub(super) fn section(study: &Study, index: usize) -> Section {
    let (run, cases) = (&study.runs[index], study.cases_of(index));
    let named = |name: &str| labels::in_run(study, index, name);
    let title = if study.runs.len() > 1 { format!("Run {}", index + 1) } else { "The run".into() };
    let mut section = Section::new(title);
    section.push(facts(run));
    section.push(devices(named("Devices"), cases));
    section.push(compilers(named("Compilers"), cases));
    section.push(disturbances(named("Disturbed cases"), cases));
    section.push(wall_time(named("Wall time"), run));
    if let Some(suite) = &run.manifest.suite {
        let title = format!("The suite, {}", suite.file_name);
        section.push(Block::Listing { title, text: suite.text.clone() });
    }
    section
}

fn bytes(count: u64) -> Option<Number> {
    (count > 0).then(|| Number::new(count as f64, Unit::Bytes))
}

fn facts(run: &Run) -> Block {
    let (manifest, host) = (&run.manifest, &run.manifest.host);
    let source = match &manifest.origin {
        Origin::Imported { program, file } => Some(format!("{file} ({program})")),
        _ => None,
    };
    let threads = (host.threads > 0).then(|| counted(host.threads as usize, "thread"));
    let memory = bytes(host.memory_bytes).map(|size| size.to_string());
    let machine = [Some(host.processor.clone()), threads, memory, Some(host.system.clone())];

    let environment = host.environment.iter().map(|(name, value)| format!("{name}={value}"));
    let changes = if manifest.uncommitted_changes { ", with uncommitted changes" } else { "" };
    let commit = manifest.commit.as_ref().map(|commit| format!("{commit}{changes}"));
    let facts = [
        ("Title", manifest.title.clone()),
        (if source.is_some() { "Date" } else { "Started" }, manifest.started.clone()),
        ("Seed", if source.is_some() { String::new() } else { manifest.seed.to_string() }),
        ("Imported from", source.unwrap_or_default()),
        ("Program", format!("bench-suite {}", manifest.program_version)),
        ("Commit of the suite", commit.unwrap_or_default()),
        ("Back ends asked for", manifest.backends.join(", ")),
        ("Host", joined(machine.into_iter().flatten(), ", ")),
        ("Environment", environment.collect::<Vec<_>>().join(" ")),
    ];
    let facts = facts.into_iter().map(|(name, text)| (name.to_owned(), text));
    let missing =
        manifest.missing_backends.iter().map(|(name, why)| (format!("No {name}"), why.clone()));
    Block::facts(facts.chain(missing))
}

fn devices(name: String, cases: &[CaseSummary]) -> Table {
    let columns = [
        "Device",
        "Architecture",
        "Driver",
        "Compute units",
        "Memory",
        "Cache",
        "Top clock (MHz)",
        "Clock seen (MHz)",
        "Temperature (°C)",
    ];
    let mut table = Table::new(&name, format!("{name}."), columns);
    let named = cases.iter().filter(|summary| !summary.device().is_empty());
    for cases in group(named, |summary| [format!("{:?}", summary.setup.device)]) {
        let device = &cases[0].setup.device;
        let count = |count: u32| Cell::from((count > 0).then_some(count as usize));
        let seen = |read: fn(&Conditions) -> Option<u32>| {
            let outcomes = cases.iter().flat_map(|summary| summary.result.outcomes());
            let values: Vec<_> = outcomes.filter_map(|outcome| read(&outcome.conditions)).collect();
            let ends =
                distinct(values.iter().copied().min().into_iter().chain(values.into_iter().max()));
            Cell::from(ends.iter().map(u32::to_string).collect::<Vec<_>>().join("–"))
        };
        table.push([
            (&device.name).into(),
            (&device.architecture).into(),
            (&device.driver).into(),
            count(device.compute_units),
            bytes(device.memory_bytes).into(),
            bytes(device.cache_bytes).into(),
            count(device.max_clock_mhz),
            seen(|conditions| conditions.sm_clock_mhz),
            seen(|conditions| conditions.temperature_c),
        ]);
    }
    table
}

fn compilers(name: String, cases: &[CaseSummary]) -> Table {
    let columns = ["Back end", "Device", "Compiler", "Flags", "Launched by"];
    let mut table = Table::new(&name, format!("{name}."), columns);
    let mut firsts = cases.iter().collect::<Vec<_>>();
    firsts.sort_by_key(|summary| {
        (summary.case.setup, &summary.case.backend, &summary.case.toolchain)
    });
    firsts.dedup_by_key(|summary| (summary.case.setup, summary.case.target()));
    for summary in firsts {
        let Some(compiler) = &summary.setup.compiler else { continue };
        let route = summary.setup.route.map(|route| match route {
            Route::Driver => "the CUDA driver, as CUDA is",
            Route::Runtime => "a SYCL queue",
        });
        table.push([
            summary.case.target().into(),
            summary.device().into(),
            format!("{} {}", compiler.name, compiler.version).into(),
            compiler.flags.join(" ").into(),
            route.into(),
        ]);
    }
    table
}

fn disturbances(name: String, cases: &[CaseSummary]) -> Table {
    let caption = format!("{name}: the rounds in which the device was throttled or shared.");
    let columns = ["Case", "Rounds", "Throttled", "Shared", "Reasons"];
    let mut table = Table::new(name, caption, columns).detail();
    for summary in cases {
        let all = || summary.result.outcomes().map(|outcome| &outcome.conditions);
        let throttled = all().filter(|conditions| !conditions.throttling.is_empty()).count();
        let shared = all().filter(|conditions| conditions.other_processes > 0).count();
        if throttled + shared > 0 {
            let reasons = distinct(all().flat_map(|conditions| conditions.throttling.clone()));
            let counts = [all().count(), throttled, shared].map(Cell::from);
            let name = Cell::from(&summary.case.name);
            table.push([name].into_iter().chain(counts).chain([reasons.join(", ").into()]));
        }
    }
    table
}

fn wall_time(name: String, run: &Run) -> Table {
    type Part = fn(&WallTime) -> Seconds;
    let parts: [(&str, Part); 6] = [
        ("Measuring", |wall| wall.measuring),
        ("Validating", |wall| wall.validating),
        ("Preparing inputs and reference answers", |wall| wall.preparing),
        ("Waiting for a compiler", |wall| wall.compiling),
        ("Starting workers and other waiting", |wall| wall.waiting),
        ("Total", |wall| wall.total),
    ];
    let sum = |part: Part| run.sessions.iter().map(|session| part(&session.wall).0).sum::<f64>();
    let total = sum(|wall| wall.total);
    let caption = format!("{name}, over {}.", counted(run.sessions.len(), "session"));
    let mut table = Table::new(name, caption, ["Activity", "Time", "Share"]);
    for (activity, part) in parts.into_iter().filter(|_| total > 0.0) {
        let time = Number::new(sum(part), Unit::Seconds);
        let share = time.divided_by(total, Unit::Fraction);
        table.push([activity.into(), time.into(), share.into()]);
    }
    table
}
