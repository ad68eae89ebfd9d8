use records::Value;
use reference_data::*;

const MINE: &str = "title = 't'\nsource = 's'\nhardware = 'h'\nunit = 'ms'\naxis = 'n'\n\
    [[series]]\nlabel = 'mine'\nat = [1, 2]\nvalues = [250, 500]\n";

fn figure(reference: &str, label: &str, hardware: &str, at: i64) -> (Dimension, f64) {
    let series = Reference::named(reference).unwrap().series;
    let series = series
        .iter()
        .find(|series| series.label == label && series.hardware.contains(hardware))
        .unwrap();
    (series.dimension, series.points.iter().find(|(place, _)| *place == Value::Int(at)).unwrap().1)
}

#[test]
fn every_shipped_reference_opens() {
    assert_eq!(
        names().filter(|name| !Reference::named(name).unwrap().source.is_empty()).count(),
        5
    );
}

#[test]
fn shipped_figures_have_the_right_units() {
    // The work's own log gives 23 cycles, where its table holds 1.6312e-5 milliseconds.
    assert_eq!(
        figure("syncperformance", "cuda_syncthreads, int", "A100", 32),
        (Dimension::Cycles, 23.0)
    );
    assert!(
        (figure("syncperformance", "omp_barrier_spread, int", "6226R", 16).1 - 3042e-9).abs()
            < 1e-12
    );
    let seconds = 2_235_522_240.0 / figure("prk-a100", "SYCL", "A100", 16).1;
    assert!((seconds - 0.00208868).abs() < 1e-8);
    let gigaflops = 2.0 * 2048_f64.powi(3)
        / figure("bayesian-autotuning", "GEMM, CUDA, Bayesian optimisation", "", 2048).1
        / 1e9;
    assert!((gigaflops / 9743.0 - 1.0).abs() < 0.01);
}

#[test]
fn a_users_file_is_read_in_base_units() {
    let series = &Reference::parse("mine", &MINE.replace('\n', "\r\n")).unwrap().series[0];
    assert_eq!(series.points, [(1.into(), 0.25), (2.into(), 0.5)]);
}

#[test]
fn a_fault_in_a_users_file_is_named() {
    for (right, wrong, message) in [
        ("'ms'", "'Gb/s'", "unknown unit `Gb/s`"),
        ("unit = 'ms'", "", "`mine` has no `unit`"),
        ("250, ", "", "2 entries in `at` and 1 in `values`"),
        ("250", "nan", "not a finite number"),
        ("[1, 2]", "[1, 1.0]", "1 twice"),
        ("axis", "axes", "unknown field `axes`"),
    ] {
        let error =
            Reference::parse("mine.toml", &MINE.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("mine.toml"), "{error}");
    }
    assert!(Reference::named("prk").unwrap_err().to_string().contains("prk-a100"));
}
