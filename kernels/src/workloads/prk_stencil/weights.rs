//! PRK's weights, ring by ring. The device code derives them on its own, point by point.

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Star,
    Grid,
}

impl Shape {
    /// The points that PRK counts, the centre among them.
    pub fn points(self, radius: usize) -> usize {
        match self {
            Self::Star => 4 * radius + 1,
            Self::Grid => (2 * radius + 1).pow(2),
        }
    }

    /// The square of `2 · radius + 1` rows, row-major.
    pub fn weights(self, radius: usize) -> Vec<f64> {
        let (r, edge) = (radius as isize, 2 * radius as isize + 1);
        let mut weights = vec![0.0; (edge * edge) as usize];
        // The weights are symmetric about the diagonal, and antisymmetric about the centre.
        let mut set = |a: isize, b: isize, denominator: isize| {
            for (row, column, sign) in [(a, b, 1.0), (b, a, 1.0), (-a, -b, -1.0), (-b, -a, -1.0)] {
                weights[((row + r) * edge + column + r) as usize] = sign / denominator as f64;
            }
        };
        for ring in 1..=r {
            match self {
                Self::Star => set(0, ring, 2 * ring * r),
                Self::Grid => {
                    (1 - ring..ring)
                        .for_each(|along| set(along, ring, 4 * ring * (2 * ring - 1) * r));
                    set(ring, ring, 4 * ring * r);
                }
            }
        }
        weights
    }
}

/// A weight that is not zero, and its place in the square.
#[derive(Clone, Copy)]
pub struct Tap {
    pub row: usize,
    pub column: usize,
    pub weight: f64,
}

pub fn taps(shape: Shape, radius: usize) -> Vec<Tap> {
    let edge = 2 * radius + 1;
    let tap = |(index, weight)| Tap { row: index / edge, column: index % edge, weight };
    shape
        .weights(radius)
        .into_iter()
        .enumerate()
        .filter(|(_, weight)| *weight != 0.0)
        .map(tap)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_star_of_radius_4_has_the_published_magnitudes() {
        let centre_row = &Shape::Star.weights(4)[4 * 9..5 * 9];
        assert_eq!(centre_row[4..], [0.0, 1.0 / 8.0, 1.0 / 16.0, 1.0 / 24.0, 1.0 / 32.0]);
        assert_eq!(centre_row[0], -1.0 / 32.0);
    }

    #[test]
    fn the_grid_of_radius_1_is_as_published() {
        assert_eq!(Shape::Grid.weights(1), [-0.25, -0.25, 0.0, -0.25, 0.0, 0.25, 0.0, 0.25, 0.25]);
    }
}
