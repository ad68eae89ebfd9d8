use proptest::prelude::*;
use records::{Outcome, Status};

use super::*;
use crate::array::{Procedure, uniform};
use crate::device::host::HostDevice;
use crate::{Bench, Target};

const PAPERS_DEFAULT: [usize; 5] = [16, 64, 0, 1, 1];

fn job(variant: &str, problem: [usize; 3], parameters: Settings) -> ArrayJob {
    let (workload, variant) = ("jacobi".to_owned(), variant.to_owned());
    let problem = settings(["rows", "columns", "sweeps"], problem);
    array_job(&Point { workload, variant, target: Target::Cpu, problem, parameters }).unwrap()
}

fn published(problem: [usize; 3], tiling: [usize; 5]) -> ArrayJob {
    job("published", problem, settings(["bm", "bn", "bk", "tm", "tn"], tiling))
}

fn tuned(problem: [usize; 3], tiling: [usize; 3]) -> ArrayJob {
    job("tuned", problem, settings(["tile_rows", "tile_columns", "depth"], tiling))
}

fn status(mut job: ArrayJob) -> Status {
    let mut bench = Bench::new(Box::new(HostDevice::default()), 1);
    job.validate(&mut bench, &mut Outcome::default())
        .map_or_else(|failure| failure.status, |()| Status::Ok)
}

#[test]
fn one_sweep_too_few_of_512_is_a_wrong_answer() {
    let with_sweeps = |sweeps| ArrayJob {
        kernel: tuned([200, 200, sweeps], [64, 64, 16]).kernel,
        ..tuned([200, 200, 512], [64, 64, 16])
    };
    assert_eq!(status(with_sweeps(512)), Status::Ok);
    assert_eq!(status(with_sweeps(511)), Status::WrongAnswer);
}

/// A pass of 8 sweeps whose halo is a row short gets the seam wrong by some 0.2⁸ of the field.
#[test]
fn a_halo_that_is_one_short_is_a_wrong_answer_after_512_sweeps() {
    const EDGE: usize = 128;
    const DEPTH: usize = 8;
    let with_halo = |halo: usize| {
        let sweep_piece = move |piece: &[f32]| {
            let grid = Grid { rows: piece.len() / EDGE, columns: EDGE };
            (0..DEPTH).fold(piece.to_vec(), |from, _| {
                let mut to = from.clone();
                reference::sweep_on_host(grid, &from, &mut to);
                to
            })
        };
        let kernel = Procedure::host(move |memory, _| {
            let (field, seam) = (memory.get_mut(EVEN).view_mut::<f32>(), EDGE * EDGE / 2);
            for _ in 0..512 / DEPTH {
                let upper = sweep_piece(&field[..seam + halo * EDGE]);
                let lower = sweep_piece(&field[seam - halo * EDGE..]);
                field[..seam].copy_from_slice(&upper[..seam]);
                field[seam..].copy_from_slice(&lower[halo * EDGE..]);
            }
        });
        ArrayJob { kernel, ..published([EDGE, EDGE, 512], PAPERS_DEFAULT) }
    };
    assert_eq!(status(with_halo(DEPTH)), Status::Ok);
    assert_eq!(status(with_halo(DEPTH - 1)), Status::WrongAnswer);
}

#[test]
fn the_reference_agrees_with_the_definition_in_double_precision() {
    let grid @ Grid { rows, columns } = Grid { rows: 7, columns: 11 };
    let from: Vec<f32> =
        (0..grid.points()).map(|index| uniform(1, 0, index as u64) as f32).collect();
    let mut to = vec![f32::NAN; from.len()];
    reference::sweep_on_host(grid, &from, &mut to);
    for (index, &value) in to.iter().enumerate() {
        let is_inner = (1..rows - 1).contains(&(index / columns))
            && (1..columns - 1).contains(&(index % columns));
        let cross = || [index, index - columns, index + columns, index - 1, index + 1];
        let expected = match is_inner {
            true => cross().map(|index| f64::from(from[index])).iter().sum::<f64>() / 5.0,
            false => f64::from(from[index]),
        };
        assert!((f64::from(value) - expected).abs() < 3e-7, "{index}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tiling_of_any_grid_gives_the_same_bits(
        problem in [1..90_usize, 1..90, 1..24],
        tiles in [1..70_usize, 1..70, 1..12],
        [down, across, bk, tm, tn] in [1..9_usize, 1..20, 0..4, 1..5, 1..5],
    ) {
        prop_assert_eq!(status(tuned(problem, tiles)), Status::Ok);
        prop_assert_eq!(status(tuned(problem, [tiles[0], tiles[1], 1])), Status::Ok);
        prop_assert_eq!(status(published(problem, [down * tm, across * tn, bk, tm, tn])), Status::Ok);
    }
}
