//! `compare` on two runs.

use records::{CaseResult, Compiler, Experiment, Outcome, Quantity, Run, Stage, Status};

use crate::support::{Finished, Scratch};
use crate::timings::{run_of, timed};

fn compare(base: &Run, new: &Run, options: &str) -> Finished {
    let scratch = Scratch::bare();
    scratch.save("base", base);
    scratch.save("new", new);
    scratch.call(&format!("compare base new {options}"))
}

fn verdicts<const B: usize, const N: usize>(
    base: [CaseResult; B],
    new: [CaseResult; N],
) -> (i32, String) {
    compare(&run_of(base), &run_of(new), "--format json").verdicts()
}

fn with(mut result: CaseResult, change: impl FnOnce(&mut CaseResult)) -> CaseResult {
    change(&mut result);
    result
}

fn without_timing(name: &str, status: Status) -> CaseResult {
    with(timed(name, 1.0), |it| it.rounds = vec![(0, Outcome::without_timing(status, "why"))])
}

#[test]
fn cases_get_ratios_and_verdicts_worst_first() {
    let names = ["faster", "same", "a bit", "slow", "slower"];
    let new = names.iter().zip([0.8, 1.0, 1.01, 1.05, 1.5]).map(|(name, time)| timed(name, time));
    let reply = compare(&run_of(names.map(|it| timed(it, 1.0))), &run_of(new), "--format json");
    let expected =
        "slower regressed, slow regressed, a bit unchanged, same unchanged, faster improved";
    assert_eq!(reply.verdicts(), (1, expected.into()));
    let json = reply.json();
    let number = |pointer: &str| json.pointer(pointer).unwrap().as_f64().unwrap();
    assert!((number("/cases/0/ratio") - 1.5).abs() < 1e-9);
    assert!(number("/cases/0/interval/0") < 1.5 && number("/cases/0/interval/1") < 1.51);
    assert!((number("/geometric_mean_ratio").powi(5) - 0.8 * 1.01 * 1.05 * 1.5).abs() < 1e-9);
    assert!((0.02..0.025).contains(&number("/detectable_slowdown")));
}

#[test]
fn the_threshold_comes_from_the_experiment_before_the_command_line() {
    let (base, mut new) = (run_of([timed("a", 1.0)]), run_of([timed("a", 1.05)]));
    assert_eq!(compare(&base, &new, "--threshold 10%").code(), 0);
    assert!(compare(&base, &new, "--threshold 0.1").stderr.contains("write 0.1% or 10%"));
    let threshold = Some(0.1);
    new.manifest.experiments.push(Experiment {
        name: "kernels".into(),
        threshold,
        ..Default::default()
    });
    assert_eq!(compare(&base, &new, "--threshold 1").code(), 0);
}

#[test]
fn a_case_that_was_fine_may_not_fail_or_vanish() {
    let [a, b] = ["a", "b"].map(|name| move || timed(name, 1.0));
    let broken = |status| without_timing("b", status);
    assert_eq!(verdicts([a(), b()], [a()]), (1, "b missing, a unchanged".into()));
    assert_eq!(
        verdicts([a(), b()], [a(), broken(Status::Unsupported)]),
        (1, "b missing, a unchanged".into())
    );
    assert_eq!(
        verdicts([a(), b()], [a(), broken(Status::Crashed)]),
        (1, "b failed, a unchanged".into())
    );
    let crashed = || broken(Status::Crashed);
    assert_eq!(verdicts([a(), crashed()], [a(), crashed()]), (0, "b failed, a unchanged".into()));
    assert_eq!(verdicts([a(), crashed()], [a(), b()]), (0, "b new, a unchanged".into()));
}

#[test]
fn labels_and_sources_do_not_make_a_case_but_sizes_do() {
    let relabelled = with(timed("a", 1.2), |it| {
        (it.case.name, it.case.experiment) = ("z".into(), "renamed".into());
        it.case.source_hash = "edited".into();
    });
    assert_eq!(verdicts([timed("a", 1.0)], [relabelled]), (1, "z regressed".into()));
    let larger = with(timed("a", 8.0), |it| _ = it.case.problem.insert("n".into(), 2048.into()));
    let (base, new) =
        (run_of([timed("a", 1.0), timed("b", 1.0)]), run_of([larger, timed("b", 1.0)]));
    let reply = compare(&base, &new, "--format json");
    assert_eq!(reply.verdicts(), (0, "a changed, b unchanged".into()));
    assert_eq!(reply.json()["geometric_mean_ratio"], 1.0);
    assert!(reply.json()["cases"][0]["ratio"].is_null());
}

#[test]
fn a_new_tile_is_judged_as_a_change_to_the_code_except_in_a_sweep() {
    let tiled = |tile: i64, time| {
        with(timed("a", time), |it| {
            it.case.name = format!("tile {tile}");
            it.case.parameters.insert("tile".into(), tile.into());
        })
    };
    assert_eq!(verdicts([tiled(8, 1.0)], [tiled(16, 1.3)]), (1, "tile 16 regressed".into()));
    let swept = verdicts([tiled(4, 1.0), tiled(8, 1.0)], [tiled(4, 1.0), tiled(16, 1.3)]);
    assert_eq!(swept, (1, "tile 8 missing, tile 16 new, tile 4 unchanged".into()));
}

#[test]
fn a_report_can_include_the_comparison() {
    let scratch = Scratch::bare();
    scratch.save("runs/base", &run_of([timed("a", 1.0)]));
    scratch.save("runs/new", &run_of([timed("a", 1.25)]));
    let Finished { status, stdout: out, .. } =
        scratch.call("report --baseline runs --format markdown");
    assert!(status == Some(0) && out.contains("1 regressed") && out.contains("+25.0%"), "{out}");
}

#[test]
fn a_lower_rate_is_slower_and_never_meets_a_time() {
    let rate = |value| {
        with(timed("a", value), |it| it.case.quantity = Quantity::Rate { unit: "GB/s".into() })
    };
    let reply = compare(&run_of([rate(100.0)]), &run_of([rate(50.0)]), "--format json");
    assert_eq!(reply.verdicts(), (1, "a regressed".into()));
    assert!((reply.json()["cases"][0]["ratio"].as_f64().unwrap() - 2.0).abs() < 1e-9);
    assert_eq!(verdicts([timed("a", 1.0)], [rate(1.0)]), (3, "a changed".into()));
}

#[test]
fn differences_may_be_negative() {
    let cycles = |value| with(timed("a", value), |it| it.case.quantity = Quantity::CycleDifference);
    assert_eq!(verdicts([cycles(-10.0)], [cycles(20.0)]), (1, "a regressed".into()));
    assert_eq!(verdicts([cycles(-10.0)], [cycles(-20.0)]), (0, "a improved".into()));
    assert_eq!(verdicts([cycles(0.0)], [cycles(0.0)]), (0, "a unchanged".into()));
}

#[test]
fn a_search_may_visit_and_pick_other_points_but_not_break_them() {
    let at = |stage, result| with(result, |it| it.case.stage = stage);
    let base = || {
        [
            timed("a", 1.0),
            at(Stage::Screening, timed("p", 1.0)),
            at(Stage::Finalist, timed("f", 1.0)),
        ]
    };
    let new = [
        timed("a", 1.0),
        at(Stage::Screening, timed("p", 2.0)),
        at(Stage::Finalist, timed("g", 1.0)),
    ];
    assert_eq!(verdicts(base(), new), (0, "a unchanged".into()));
    let broken = at(Stage::Screening, without_timing("p", Status::CompileFailed));
    let new = [timed("a", 1.0), broken, at(Stage::Finalist, timed("f", 1.1))];
    assert_eq!(verdicts(base(), new), (1, "f regressed, p failed, a unchanged".into()));
}

#[test]
fn what_cannot_be_tested_is_undecided() {
    let once = |time| with(timed("a", time), |it| it.rounds.truncate(1));
    assert_eq!(verdicts([once(1.0)], [once(1.5)]), (3, "a inconclusive".into()));
    assert_eq!(verdicts([once(1.0)], [once(1.01)]), (0, "a unchanged".into()));
    assert_eq!(verdicts([timed("a", 1.0)], [once(1.5)]), (1, "a regressed".into()));
    let (base, mut new) = (run_of([timed("a", 1.0)]), run_of([timed("a", 2.0)]));
    new.setups[0].device.name = "A100".into();
    let reply = compare(&base, &new, "--format text");
    assert!(
        reply.code() == 3 && reply.stdout.contains("device: H100, now A100"),
        "{}",
        reply.stdout
    );
}

#[test]
fn noise_passes_unless_strict() {
    let noisy = |time| {
        with(timed("a", time), |it| {
            it.rounds.iter_mut().step_by(2).for_each(|(_, outcome)| outcome.samples[0] *= 1.3);
        })
    };
    let (base, new) = (run_of([noisy(1.0)]), run_of([noisy(1.04)]));
    assert_eq!(compare(&base, &new, "--format json").verdicts(), (0, "a inconclusive".into()));
    assert_eq!(compare(&base, &new, "--strict").code(), 3);
}

#[test]
fn one_wild_round_neither_raises_an_alarm_nor_hides_one() {
    let wild = |time| with(timed("a", time), |it| it.rounds[3].1.samples[0] *= 5.0);
    assert_eq!(verdicts([timed("a", 1.0)], [wild(1.0)]), (0, "a unchanged".into()));
    assert_eq!(verdicts([wild(1.0)], [timed("a", 1.03)]), (1, "a regressed".into()));
}

#[test]
fn a_new_driver_and_compiler_are_named() {
    let [base, new] =
        [("550", "12.8", 1.0), ("580", "13.0", 1.2)].map(|(driver, version, time)| {
            let mut run = run_of([timed("a", time)]);
            run.setups[0].device.driver = driver.into();
            run.setups[0].compiler =
                Some(Compiler { name: "NVRTC".into(), version: version.into(), flags: vec![] });
            run
        });
    let notes = &compare(&base, &new, "--format json").json()["cases"][0]["notes"];
    assert_eq!(
        *notes,
        serde_json::json!(["driver: 550, now 580", "compiler: NVRTC 12.8, now NVRTC 13.0"])
    );
}

#[test]
fn no_case_in_common_and_no_baseline_are_bad_input() {
    let reply = compare(&run_of([timed("a", 1.0)]), &run_of([timed("b", 1.0)]), "--strict");
    assert!(reply.code() == 2 && reply.stderr.contains("no case in common"));
    let scratch = Scratch::bare();
    scratch.save("new", &run_of([timed("a", 1.0)]));
    let reply = scratch.call("compare mistyped new");
    assert!(reply.code() == 2 && reply.stderr.contains("mistyped does not exist"));
}

#[test]
fn names_stay_text_in_every_format() {
    let name = "<b>&|\"x\u{1b}";
    let (base, new) =
        (run_of([timed(name, 1.0), timed("b", 1.0)]), run_of([timed(name, 2.0), timed("b", 1.0)]));
    for format in ["text", "markdown", "junit"] {
        let Finished { status, stdout: out, .. } =
            compare(&base, &new, &format!("--format {format}"));
        assert!(status == Some(1) && out.contains("regressed") && !out.contains('\u{1b}'));
        assert!(format == "text" || !out.contains("<b>"), "{out}");
    }
    let junit = compare(&base, &new, "--format junit").stdout;
    assert!(junit.contains(r#"tests="2" failures="1""#) && junit.matches("<failure").count() == 1);
}

#[test]
fn a_folder_of_files_gives_its_side_a_round_for_each() {
    let scratch = Scratch::bare();
    for (side, time) in [("base", 10.0), ("new", 11.0)] {
        for file in 0..4 {
            let time = time + 0.01 * f64::from(file);
            scratch
                .write(&format!("{side}/{file}.csv"), format!("case,round,time_ms\na,1,{time}\n"));
        }
    }
    assert_eq!(scratch.call("compare base/0.csv new/0.csv").code(), 3);
    let reply = scratch.call("compare base new --format json");
    assert_eq!((reply.code(), &reply.json()["cases"][0]["new_rounds"]), (1, &4.into()));
}

#[test]
#[ignore = "needs ../shared"]
fn real_files() {
    let (scratch, formats) =
        (Scratch::bare(), concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/formats"));
    std::os::unix::fs::symlink(formats, scratch.path("real")).unwrap();
    let ratio = |reply: &Finished, case: &str| {
        let cases = reply.json()["cases"].as_array().unwrap().clone();
        cases.iter().find(|it| it["case"].as_str().unwrap().contains(case)).unwrap()["ratio"]
            .as_f64()
            .unwrap()
    };
    let lz4 =
        scratch.call("compare real/nvbench/lz4_run1.json real/nvbench/lz4_run2.json --format json");
    assert_eq!(lz4.code(), 0);
    assert!((ratio(&lz4, " Compression") - 1.0096).abs() < 5e-5);
    assert!((ratio(&lz4, "Decompression") - 1.0060).abs() < 5e-5);
    let prk = scratch.call(
        "compare real/prk/stencil-sycl-a100.log real/prk/stencil-cuda-a100.log --format json",
    );
    assert!(prk.code() == 3 && (ratio(&prk, "tile=16") - 4.3535).abs() < 5e-5);
    let cases = prk.json()["cases"].as_array().unwrap().clone();
    assert!(cases.iter().all(|it| it["p_value"].is_null() && it["interval"].is_null()));
    let best = |side| cases.iter().map(|it| it[side].as_f64().unwrap()).fold(f64::MAX, f64::min);
    assert!((best("new") / best("base") - 2.5146).abs() < 5e-5);
}
