use analysis::stats::Difference;
use analysis::study::*;
use records::{
    Case, Costs, DeviceKind, Experiment, Origin, Outcome, Run, Seconds, Stage, Status, SuiteFile,
    Work,
};

use crate::runs::*;

fn value(speedup: &Speedup) -> f64 {
    speedup.estimate().unwrap().value
}

#[test]
fn the_round_is_the_unit_however_many_samples_it_has() {
    let mut run = on("gpu");
    add_outcomes(
        &mut run,
        case("w/v/cuda//"),
        [1.0, 4.0].map(|level| Outcome::measured(vec![level; 500])),
    );
    let runs = [run];
    let summary = &Study::new(&runs).cases[0];
    assert_eq!(summary.samples.unwrap().count, 1000);
    // t(1) = 12.706 standard errors of ln 2 about the geometric mean.
    assert_near(
        summary.estimate.unwrap().interval.unwrap().high,
        2.0 * 2_f64.powf(12.706204736174694),
    );
}

#[test]
fn sycl_meets_cuda_at_each_point_and_at_its_best() {
    let runs = [with(
        "gpu",
        &[
            ("s/v/cuda:nvrtc/n=8/tile=8", 4.0),
            ("s/v/cuda:nvrtc/n=8/tile=16", 6.0),
            ("s/v/sycl:driver/n=8/tile=16", 2.0),
            ("s/v/sycl:driver/n=8/tile=8", 4.0),
            ("s/v/sycl:acpp/n=8/tile=16", 8.0),
            ("s/v/sycl:driver/n=9/tile=8", 0.1),
        ],
    )];
    let study = Study::new(&runs);
    let comparisons = study.cuda_against_sycl();
    assert_eq!(comparisons.len(), 2);
    let points: Vec<_> =
        comparisons[0].points.iter().map(|point| (value(point), point.difference)).collect();
    assert_eq!(points, [(1.0, Difference::Equivalent), (3.0, Difference::Larger)]);
    assert_eq!((value(&comparisons[0].best), comparisons[0].best.subject.out_of), (2.0, 2));
    let split = &study.gap_splits()[0];
    assert_eq!(
        [split.total, split.code_generation, split.runtime].map(|part| value(&part)),
        [0.75, 3.0, 0.25]
    );
}

#[test]
fn runs_and_devices_are_not_mixed() {
    let runs = [with("a", &[("s/v/cuda/n=8/", 1.0)]), with("a", &[("s/v/sycl/n=8/", 2.0)])];
    assert!(Study::new(&runs).cuda_against_sycl().is_empty());
}

#[test]
fn a_screening_time_or_a_case_that_was_once_wrong_is_never_the_best() {
    let mut run = with(
        "gpu",
        &[("*gemm/published/cuda/n=8/bm=1", 6.0), ("gemm/published/cuda/n=8/bm=2", 3.0)],
    );
    add_rounds(
        &mut run,
        Case { stage: Stage::Screening, ..case("gemm/published/cuda/n=8/bm=3") },
        1.0,
        &[1.0],
    );
    let once_wrong =
        [Outcome::measured(vec![0.1]), Outcome::without_timing(Status::WrongAnswer, "")];
    add_outcomes(&mut run, case("gemm/tuned/cuda/n=8/"), once_wrong);
    let mut runs = [run];
    assert_eq!(Study::new(&runs).speedups().iter().map(value).collect::<Vec<_>>(), [2.0]);
    runs[0].manifest.origin = Origin::Imported { program: String::new(), file: String::new() };
    assert!(Study::new(&runs).speedups().is_empty());
}

#[test]
fn the_vendors_library_is_never_the_default_that_others_beat() {
    let runs =
        [with("gpu", &[("*gemm/vendor/cuda/n=8/", 1.0), ("gemm/published/cuda/n=8/bm=2", 3.0)])];
    assert!(Study::new(&runs).speedups().is_empty());
}

#[test]
fn shares_are_of_the_nearer_ceiling() {
    let mut run = on("gpu");
    for (label, flop, bytes) in [
        ("copy/v/cuda/bytes=1/", None, 1.0),
        ("copy/v/cuda/bytes=500000000/", None, 1e9),
        ("gemm/vendor/cuda/n=4096/", Some(1000.0), 1.0),
        ("gemm/tuned/cuda/n=1/", Some(800.0), 1.0),
        ("jacobi/tuned/cuda/n=1/", Some(10.0), 1.2e9),
    ] {
        let seconds = if label.contains("bytes=1/") { 1e-12 } else { 1.0 };
        add_rounds(
            &mut run,
            Case { work: Work { flop, bytes: Some(bytes) }, ..case(label) },
            seconds,
            &STEADY,
        );
    }
    let runs = [run];
    let study = Study::new(&runs);
    let shares = &study.ceilings()[0].shares;
    let found: Vec<_> = shares
        .iter()
        .map(|share| (share.resource, share.fraction.value, share.is_above_ceiling()))
        .collect();
    assert_eq!(
        found,
        [
            (Resource::Compute, 1.0, false),
            (Resource::Compute, 0.8, false),
            (Resource::Bandwidth, 1.2, true)
        ]
    );
}

#[test]
fn only_a_case_that_can_reach_a_limit_is_a_ceiling() {
    use DeviceKind::{Cpu, Gpu};
    for (kind, label, bytes, is_ceiling) in [
        (Gpu, "copy/v/cuda/bytes=100000000/", 2e8, true),
        (Gpu, "copy/v/cuda/bytes=60000000/", 1.2e8, false),
        (Gpu, "gemm/vendor/cuda/m=2048 n=2048 k=2048/", 1.0, true),
        (Gpu, "gemm/vendor/cuda/m=1024 n=1024 k=1024/", 1.0, false),
        (Gpu, "gemm/vendor/cuda/m=16 n=65536 k=65536/", 1.0, false),
        (Gpu, "*gemm/tuned/sycl/n=4096/bm=128", 1.0, true),
        (Gpu, "gemm/tuned/sycl/n=4096/bm=8", 1.0, false),
        (Gpu, "*gemm/tensor/cuda/n=4096/", 1.0, false),
        (Gpu, "*gemm/published/cuda/n=4096/", 1.0, false),
        (Cpu, "*gemm/tuned/cpu/n=256/", 1.0, true),
        (Cpu, "*gemm/tuned/cpu/n=32/", 1.0, false),
        (Cpu, "*gemm/tuned/sycl/n=4096/", 1.0, false),
    ] {
        let mut run = on("device");
        for setup in &mut run.setups {
            (setup.device.kind, setup.device.cache_bytes) = (kind, 50_000_000);
        }
        let work = Work { flop: Some(1e9), bytes: Some(bytes) };
        add_rounds(&mut run, Case { work, ..case(label) }, 1.0, &STEADY);
        assert_eq!(Study::new(&[run]).ceilings().len(), usize::from(is_ceiling), "{label}");
    }
}

#[test]
fn portability_is_the_harmonic_mean_or_zero() {
    let runs = [
        with(
            "a",
            &[("gemm/v/cuda/n=8/", 1.0), ("gemm/v/sycl/n=8/", 2.0), ("gemm/v/sycl/n=9/", 7.0)],
        ),
        with("b", &[("gemm/v/cpu/n=8/", 10.0), ("gemm/v/sycl/n=8/", 40.0)]),
    ];
    let study = Study::new(&runs);
    let gemm = &study.portability()[0];
    let named =
        |name: &str| gemm.applications.iter().find(|found| found.name.starts_with(name)).unwrap();
    let score = named("sycl").score.unwrap().unwrap();
    assert_near(score.value, 1.0 / 3.0);
    assert!(score.interval.unwrap().half_width() < 0.002 && gemm.has_one_problem());
    assert_eq!((named("cuda").score, named("cuda").cascade()), (None, vec![1.0, 0.0]));
    assert!(Study::new(&runs[..1]).portability().is_empty());
}

#[test]
fn knobs_are_compared_with_all_else_held() {
    let mut run = with(
        "gpu",
        &[
            ("o/v/cuda//occupancy=100", 3.0),
            ("o/v/cuda//occupancy=50", 2.0),
            ("o/v/cuda//occupancy=5", 9.0),
            ("t/v/cuda//tuning=online", 8.0),
            ("t/v/cuda//tuning=untuned", 10.0),
            ("c/v/cuda//coefficients=argument", 1.0),
        ],
    );
    let costs = Costs { compile: Seconds(20.0), first_launch: Seconds(5.0), ..Costs::default() };
    let literal = STEADY.map(|factor| Outcome { costs, ..Outcome::measured(vec![0.75 * factor]) });
    add_outcomes(&mut run, case("c/v/cuda//coefficients=literal"), literal);
    add_rounds(&mut run, case("c/v/cuda//coefficients=specialized"), 0.9, &NOISY);
    let runs = [run];
    let study = Study::new(&runs);
    assert_eq!(value(&study.occupancy_gains()[0]), 1.5);
    assert_eq!(value(&study.online_tuning()[0].speedup), 1.25);
    let launches: Vec<_> =
        study.specializations().iter().map(Specialization::break_even_launches).collect();
    assert_eq!(launches, [Some(100.0), None]);
}

#[test]
fn searches_are_scored_on_screening_and_quoted_from_finalists() {
    let mut run = on("gpu");
    let point = |label: &str, stage| Case { stage, ..case(label) };
    for (label, seconds) in
        [("*g/v/cuda//p=0", 4.0), ("g/v/cuda//p=1", 2.0), ("g/v/cuda//p=2", 1.0)]
    {
        add_rounds(&mut run, point(label, Stage::Screening), seconds, &[1.0]);
    }
    add_outcomes(
        &mut run,
        point("g/v/cuda//p=3", Stage::Screening),
        [Outcome::without_timing(Status::LaunchFailed, "")],
    );
    add_rounds(&mut run, point("*g/v/cuda//p=0", Stage::Finalist), 4.0, &STEADY);
    add_rounds(&mut run, point("g/v/cuda//p=2", Stage::Finalist), 1.25, &STEADY);
    add_search(&mut run, "lucky", 4, vec![vec![3, 2], vec![2, 2]]);
    add_search(&mut run, "poor", 4, vec![vec![3, 3], vec![0, 1]]);
    let runs = [run];
    let study = Study::new(&runs);
    let scenario = &study.search_scenarios()[0];
    let (lucky, poor) = (&scenario.results[0], &scenario.results[1]);
    assert!(scenario.is_exhaustive);
    assert_eq!(value(&scenario.gain.unwrap()), 3.2);
    assert_eq!(
        (lucky.fractions_after(1), lucky.evaluations_to_near()),
        (vec![0.0, 1.0], vec![Some(2), Some(1)])
    );
    assert_eq!((poor.quality().unwrap().value, lucky.distinct_points()), (0.25, Ok(1.5)));
    assert_near(scenario.gain_of(lucky).unwrap().unwrap().value, 3.2);
    assert!(scenario.gain_of(poor).is_none());
}

fn referring_to(reference: &str, mut run: Run) -> [Run; 1] {
    let name = run.cases[0].case.experiment.clone();
    run.manifest.experiments.push(Experiment {
        name,
        reference: Some(reference.to_owned()),
        ..Experiment::default()
    });
    [run]
}

#[test]
fn absolute_times_meet_only_on_the_same_device_and_problem() {
    for (device, n, comparable) in [
        ("A100-SXM4-40GB", 8000, true),
        ("NVIDIA A100-PCIE-40GB", 8000, false),
        ("A100-SXM4-40GB", 2000, false),
    ] {
        let mut run = on(device);
        for (tile, megaflops) in [(4, 347_783.0), (8, 425_630.0), (16, 245_849.0)] {
            let label = format!(
                "prk-stencil/published/cuda/n={n} radius=4 shape=star type=f64/tile={tile} mapping=published"
            );
            let work = Work { flop: Some(2e6), bytes: None };
            add_rounds(&mut run, Case { work, ..case(&label) }, 1.0 / megaflops, &STEADY);
        }
        let runs = referring_to("prk-a100", run);
        let study = Study::new(&runs);
        let [cuda] = &study.reference(0, "prk-stencil").unwrap().unwrap().matched[..] else {
            panic!("one series")
        };
        assert_eq!(cuda.absolute_ratio().is_some(), comparable);
        assert_near(cuda.scale().unwrap(), 2.0);
        assert_near(cuda.shape_deviation().unwrap(), 1.0);
        assert_eq!(
            (cuda.rank_correlation(), cuda.best_at()),
            (Ok(1.0), Some((&8.into(), &8.into())))
        );
    }
}

#[test]
fn a_users_reference_may_hold_rates_over_square_sizes() {
    let mut run = on("gpu");
    for n in [1, 2] {
        let work = Work { flop: Some(4e9 * f64::from(n)), bytes: None };
        add_rounds(
            &mut run,
            Case { work, ..case(&format!("gemm/v/cuda/m={n} n={n}/")) },
            1.0,
            &STEADY,
        );
    }
    let text = "title = 't'\nsource = 's'\n[[series]]\nlabel = 'l'\nhardware = 'GPU'\nunit = 'GFLOP/s'\naxis = 'n'\nat = [1, 2]\nvalues = [1, 2]";
    let attachments = [("mine.toml".to_owned(), text.to_owned())].into();
    run.manifest.suite = Some(SuiteFile { attachments, ..SuiteFile::default() });
    let runs = referring_to("mine.toml", run);
    let study = Study::new(&runs);
    let matched = study.reference(0, "gemm").unwrap().unwrap().matched;
    assert_eq!(matched[0].points.len(), 2);
    assert_near(matched[0].absolute_ratio().unwrap(), 4.0);
}
