//! Real files of other programs, against values computed without this program.

use std::path::{Path, PathBuf};

use analysis::import;
use analysis::stats::{Alternative, mann_whitney_normal, mean, standard_deviation};
use records::{Cache, CaseResult, Run, Status, median};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/formats").join(name)
}

fn read(name: &str) -> Run {
    import::read(&[path(name)]).unwrap().run
}

fn case<'a>(run: &'a Run, name: &str) -> &'a CaseResult {
    run.cases.iter().find(|it| it.case.name == name).unwrap_or_else(|| panic!("no `{name}`"))
}

fn samples(result: &CaseResult) -> Vec<f64> {
    result.outcomes().flat_map(|outcome| outcome.samples.clone()).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-5, "{found} is not {expected}");
}

/// `expected` is the mean, the median and the standard deviation, in `unit` seconds.
#[track_caller]
fn assert_samples(result: &CaseResult, count: usize, expected: [f64; 3], unit: f64) {
    let samples = samples(result);
    assert_eq!(samples.len(), count);
    assert_near(mean(&samples).unwrap(), expected[0] * unit);
    assert_near(median(&samples).unwrap(), expected[1] * unit);
    assert_near(standard_deviation(&samples).unwrap(), expected[2] * unit);
}

#[test]
#[ignore = "needs ../shared"]
fn google_benchmark() {
    let recent = read("google-benchmark/cxxgraph-20-repetitions.json");
    let old = read("google-benchmark/memcpy-pinned-to-gpu-2018.json");
    for (run, cases, count) in [(&recent, 19, 20), (&old, 26, 5)] {
        assert_eq!(run.cases.len(), cases);
        assert!(run.cases.iter().all(|it| it.rounds.len() == 1 && samples(it).len() == count));
    }
    for (name, expected) in [
        ("BM_EdgeCreation", [14.4680429, 14.3995931, 0.31859027]),
        ("AddEdge", [61.173228, 60.8808912, 0.903406433]),
        ("NodeGetData", [2.4690867, 2.46685756, 0.0786629021]),
    ] {
        assert_samples(case(&recent, name), 20, expected, 1e-9);
    }
    let copy = |size| case(&old, &format!("NUMA_Memcpy_PinnedToGPU/{size}/0/0/manual_time"));
    assert_samples(copy(8), 5, [16366.2156, 16340.3654, 133.454502], 1e-9);
    assert_samples(copy(21), 5, [52792.4523, 52810.0464, 82.1848633], 1e-9);
    assert_samples(copy(33), 5, [122185201.0, 122184134.0, 1727.38993], 1e-9);
    assert_eq!(copy(33).rounds[0].1.metrics["bytes"], 8589934592.0);
}

#[test]
#[ignore = "needs ../shared"]
fn nvbench_summaries() {
    let run = read("nvbench/axes-two-gpus.json");
    let count = |status| run.cases.iter().filter(|it| it.status() == status).count();
    assert_eq!((run.cases.len(), count(Status::Ok), count(Status::Unsupported)), (126, 88, 38));
    let reasons: Vec<_> = run.cases.iter().filter_map(|it| it.first_without_timing()).collect();
    assert!(
        [12, 26].contains(&reasons.iter().filter(|it| it.message == reasons[0].message).count())
    );
    for (name, device, count, [cold, noise, batch]) in [
        ("simple/Device=0", "GV100", 499, [1.00347158e-3, 0.000578235059, 1.00147591e-3]),
        (
            "copy_type_sweep/Device=0 T=U32",
            "GV100",
            960,
            [1.06783897e-3, 0.0094830406, 1.0641954e-3],
        ),
        (
            "copy_type_conversion_sweep/Device=1 In=F64 Out=I64",
            "GP100",
            1910,
            [2.61890296e-4, 0.00409011287, 2.6003379e-4],
        ),
    ] {
        let result = case(&run, name);
        let (outcome, summary) = (&result.rounds[0].1, result.rounds[0].1.summary.unwrap());
        assert_eq!(run.setup_of(&result.case).device.name, format!("Quadro {device}"));
        assert_eq!((summary.count, result.case.cache), (Some(count), Some(Cache::Cold)));
        assert_near(summary.mean.unwrap(), cold);
        assert_near(summary.sd.unwrap(), noise * cold);
        assert_near(outcome.metrics["batch_mean_s"], batch);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn nvbench_samples() {
    let runs = [read("nvbench/lz4_run1.json"), read("nvbench/lz4_run2.json")];
    let lz4 = |run: usize, name| case(&runs[run], &format!("LZ4 Chunked {name}/Device=0"));
    assert_samples(lz4(0, "Compression"), 1836, [0.04884859, 0.0487326402, 0.000762229928], 1.0);
    assert_samples(lz4(1, "Compression"), 1864, [0.05027181, 0.0492016319, 0.00227988433], 1.0);
    assert_samples(
        lz4(0, "Decompression"),
        1628,
        [0.00635789903, 0.00621881569, 0.000280006805],
        1.0,
    );
    assert_samples(
        lz4(1, "Decompression"),
        1672,
        [0.006419376, 0.00625604787, 0.000307050171],
        1.0,
    );
    for (name, u, expected) in
        [("Compression", 1125803.0, 1.4e-72), ("Decompression", 1075902.0, 2e-25)]
    {
        let test = mann_whitney_normal(&samples(lz4(0, name)), &samples(lz4(1, name))).unwrap();
        assert_eq!(test.statistic, u);
        assert!((test.p_value(Alternative::TwoSided) / expected - 1.0).abs() < 0.04);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn nvbench_without_its_sample_files() {
    let folder = tempfile::tempdir().unwrap();
    let alone = folder.path().join("lz4_run1.json");
    std::fs::copy(path("nvbench/lz4_run1.json"), &alone).unwrap();
    let summary = import::read(&[alone]).unwrap().run.cases[0].rounds[0].1.summary.unwrap();
    assert_eq!(summary.count, Some(1836));
    assert_near(summary.mean.unwrap(), 0.04884859);
    assert_near(summary.sd.unwrap(), 0.000762229928);
}

#[test]
#[ignore = "needs ../shared"]
fn hyperfine() {
    let run = read("hyperfine/two-sleeps.json");
    assert_samples(case(&run, "sleep 0.1"), 27, [0.107534464, 0.106525352, 0.00321787712], 1.0);
    assert_samples(case(&run, "sleep 0.2"), 13, [0.208513999, 0.208661519, 0.00372844145], 1.0);
    assert_eq!(run.cases[0].rounds.len(), 27);
}

#[test]
#[ignore = "needs ../shared"]
fn criterion() {
    let run = read("criterion");
    for (name, first, expected, slope) in [
        ("fib 20", 984700.0 / 54.0, [18296.6962, 18203.8793, 229.604634], 18341.8106),
        (
            "Fibonacci/Iterative",
            1128000.0 / 209454.0,
            [4.72317311, 4.67091144, 0.180289462],
            4.70841894,
        ),
    ] {
        let result = case(&run, name);
        assert_samples(result, 100, expected, 1e-9);
        assert_near(result.rounds[0].1.samples[0], first * 1e-9);
        assert_near(result.rounds[0].1.metrics["slope_s"], slope * 1e-9);
    }
    assert_eq!(read("criterion/fib-20").cases, read("criterion/fib-20/new").cases);
}

fn bytes_per_second(result: &CaseResult) -> f64 {
    result.case.work.bytes.unwrap() / result.value().unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn babelstream_runs_are_rounds() {
    let run = read("babelstream/five-runs-extra-columns.csv");
    let text = read("babelstream/titanxp-cuda.txt");
    assert_eq!((run.cases.len(), text.cases.len()), (5, 5));
    assert_eq!((&*text.setups[0].device.name, &*text.cases[0].case.backend), ("TITAN Xp", "cuda"));
    for (kernel, megabytes, fastest, average, on_titan) in [
        ("Copy", 618578.0, 0.000867911, 0.000889217, 433182.244),
        ("Mul", 560218.0, 0.000958325, 0.000987804, 431744.565),
        ("Add", 600637.0, 0.00134075, 0.00137071, 436451.083),
        ("Triad", 609843.0, 0.00132051, 0.00134916, 436491.299),
        ("Dot", 533682.0, 0.00100598, 0.00102702, 435969.304),
    ] {
        let name = format!("{kernel}/element_bytes=8 elements=33554432");
        let result = case(&run, &name);
        let averages: Vec<f64> = result.outcomes().map(|it| it.metrics["average_s"]).collect();
        assert_eq!(result.rounds.len(), 5);
        assert_near(bytes_per_second(result), megabytes * 1e6);
        assert_near(result.value().unwrap(), fastest);
        assert_near(median(&averages).unwrap(), average);
        assert_near(bytes_per_second(case(&text, &name)), on_titan * 1e6);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn babelstream_times_come_from_the_bandwidth() {
    let run = read("babelstream/size-sweep-mibytes.csv");
    assert_eq!(run.cases.iter().filter(|it| it.status() == Status::Ok).count(), 100);
    for (kernel, elements, gigabytes, fastest) in [
        ("Copy", 4194304, 871.068561, 3.8521e-5),
        ("Triad", 4194304, 989.494908, 5.0866e-5),
        ("Triad", 83886080, 1350.06526, 7.45618e-4),
    ] {
        let result = case(&run, &format!("{kernel}/element_bytes=4 elements={elements}"));
        assert_near(bytes_per_second(result), gigabytes * 1e9);
        assert_near(result.value().unwrap(), fastest);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn parallel_research_kernels() {
    let cuda = [(23745.6, 0.0941447), (94231.9, 0.0237236), (347783.0, 0.00642793)];
    let cuda = [cuda, [(425630.0, 0.00525227), (245849.0, 0.00909305), (223730.0, 0.00999204)]];
    let sycl = [(46322.8, 0.0482597), (165960.0, 0.0134702), (486228.0, 0.00459768)];
    let sycl = [sycl, [(1003110.0, 0.0022286), (1070300.0, 0.00208868), (1069910.0, 0.00208946)]];
    for (backend, device, expected) in [("cuda", "", cuda), ("sycl", "A100-SXM4-40GB", sycl)] {
        let run = read(&format!("prk/stencil-{backend}-a100.log"));
        assert_eq!((run.cases.len(), &*run.setups[0].device.name), (6, device));
        for (index, (megaflops, time)) in expected.concat().into_iter().enumerate() {
            let problem = "iterations=100 n=8000 radius=4 shape=star";
            let result =
                case(&run, &format!("prk-stencil/{backend}/{problem}/tile={}", 1 << index));
            let flop = result.case.work.flop.unwrap();
            assert_eq!(result.value(), Some(time));
            assert_near(flop / time, megaflops * 1e6);
            assert!((flop / (35.0 * 7992.0 * 7992.0) - 1.0).abs() < 2e-5);
        }
    }
}
