//! The mean and scatter matrix of some cases of one class.

use std::sync::OnceLock;

use faer::Mat;
use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use fearless_simd_macros::simd;

/// A feature whose scatter is under this share of its sum of squares varies only by rounding.
const CONSTANT: f64 = 1e-12;
/// Subtracting from the class's totals is trusted while this share of them remains.
const REMAINDER: f64 = 1e-4;
/// Cases whose products are summed before moving on, so that they stay in cache.
const PANEL: usize = 128;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Quad([f64; 4]);

/// Centred cases, each followed by a 1 so that products also give the sums and the count.
pub struct Rows {
    features: usize,
    quads_per_row: usize,
    quads: Vec<Quad>,
    total_products: OnceLock<Vec<Quad>>,
}

pub struct Moments {
    pub count: f64,
    pub mean: Vec<f64>,
    /// The lower triangle of the sum of (x - mean)(x - mean)'.
    pub scatter: Mat<f64>,
}

impl Rows {
    pub fn new(cases: &[f64], centre: &[f64]) -> Self {
        let (features, quads_per_row) = (centre.len(), centre.len() / 4 + 1);
        let mut quads = Vec::with_capacity(cases.len() / features * quads_per_row);
        let mut row = vec![0.0; 4 * quads_per_row];
        row[features] = 1.0;
        for case in cases.chunks_exact(features) {
            row.iter_mut()
                .zip(case.iter().zip(centre))
                .for_each(|(z, (x, centre))| *z = x - centre);
            quads.extend(row.as_chunks().0.iter().map(|&quad| Quad(quad)));
        }
        Rows { features, quads_per_row, quads, total_products: OnceLock::new() }
    }

    /// The moments of `cases`, taken from the `others` where those are fewer.
    pub fn moments(&self, cases: &[u32], others: &[u32]) -> Moments {
        if others.len() < cases.len() {
            let total = self.total_products.get_or_init(|| {
                self.products(&Vec::from_iter(0..(cases.len() + others.len()) as u32))
            });
            let mut products = self.products(others);
            for (part, total) in products.iter_mut().zip(total) {
                part.0 = std::array::from_fn(|i| total.0[i] - part.0[i]);
            }
            let moments = self.about_the_mean(&products);
            let precise = |i| moments.scatter[(i, i)] >= REMAINDER * self.entry(total, i, i);
            if others.is_empty() || (0..self.features).all(precise) {
                return moments;
            }
        }
        self.about_the_mean(&self.products(cases))
    }

    /// The lower triangle of the sum of x x', row after row.
    fn products(&self, cases: &[u32]) -> Vec<Quad> {
        dispatch!(Level::new(), simd => products(simd, &self.quads, self.quads_per_row, cases))
    }

    fn entry(&self, products: &[Quad], row: usize, column: usize) -> f64 {
        products[row * self.quads_per_row + column / 4].0[column % 4]
    }

    fn about_the_mean(&self, products: &[Quad]) -> Moments {
        let k = self.features;
        let count = self.entry(products, k, k);
        let mean: Vec<f64> = (0..k).map(|i| self.entry(products, k, i) / count).collect();
        let mut scatter = Mat::zeros(k, k);
        for (j, sum) in mean.iter().map(|mean| mean * count).enumerate() {
            for (i, cell) in scatter.col_as_slice_mut(j).iter_mut().enumerate().skip(j) {
                *cell = self.entry(products, i, j) - mean[i] * sum;
            }
        }
        for i in 0..k {
            if scatter[(i, i)] <= CONSTANT * self.entry(products, i, i) {
                scatter.row_mut(i).fill(0.0);
                scatter.col_mut(i).fill(0.0);
            }
        }
        Moments { count, mean, scatter }
    }
}

#[simd]
fn products<S: Simd>(simd: S, quads: &[Quad], width: usize, cases: &[u32]) -> Vec<Quad> {
    let mut sums = vec![Quad::default(); 4 * width * width];
    for panel in cases.chunks(PANEL) {
        for (down, band) in sums.chunks_exact_mut(4 * width).enumerate() {
            for across in (0..=down).step_by(3) {
                match down - across {
                    0 => add_block::<S, 1>(simd, quads, panel, down, across, band),
                    1 => add_block::<S, 2>(simd, quads, panel, down, across, band),
                    _ => add_block::<S, 3>(simd, quads, panel, down, across, band),
                }
            }
        }
    }
    sums
}

/// Adds to a `band` of four rows the products of quad `down` with `N` quads, kept in registers.
#[inline(always)]
fn add_block<S: Simd, const N: usize>(
    simd: S,
    quads: &[Quad],
    cases: &[u32],
    down: usize,
    across: usize,
    band: &mut [Quad],
) {
    let width = band.len() / 4;
    let mut block = [[f64x4::splat(simd, 0.0); N]; 4];
    for &case in cases {
        let row = &quads[case as usize * width..][..width];
        let (left, right) = (&row[down].0, &row[across..][..N]);
        for (sums, &x) in block.iter_mut().zip(left) {
            for (sum, quad) in sums.iter_mut().zip(right) {
                *sum = f64x4::load_array(simd, quad.0).mul_add(x, *sum);
            }
        }
    }
    for (i, sums) in block.iter().enumerate() {
        for (total, &sum) in band[i * width + across..][..N].iter_mut().zip(sums) {
            total.0 = *(f64x4::load_array(simd, total.0) + sum);
        }
    }
}
