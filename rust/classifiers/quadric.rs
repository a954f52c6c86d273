//! Linear and quadratic functions of the features.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::model::{Model, store, weighted_sum};
use crate::sampling::layout::{Strip, TILE};
use crate::spec::Arrays;

/// The vectors of cases that a quadratic model scores at once.
const VECTORS: usize = 4;
const LIGHT_TERMS_PER_FEATURE: usize = 8;

/// bias + Σᵢ xᵢ (linearᵢ + Σ_{j ≤ i} quadraticᵢⱼ xⱼ).
pub struct Quadric {
    pub bias: f64,
    pub linear: Vec<f64>,
    /// A lower triangle, row after row. Empty for a linear model.
    pub quadratic: Vec<f64>,
}

impl Quadric {
    pub fn from_arrays(mut arrays: Arrays) -> Self {
        let bias = arrays.take("bias").iter().sum();
        Quadric { bias, linear: arrays.take("linear"), quadratic: arrays.take("quadratic") }
    }
}

impl Model for Quadric {
    fn work_per_case(&self) -> usize {
        self.linear.len() + self.quadratic.len()
    }

    fn score_tiles(&self, tiles: &[Strip], scores: &mut [[f64; TILE]]) {
        dispatch!(Level::new(), simd => score_quadric(simd, self, tiles, scores));
    }

    fn is_light(&self) -> bool {
        self.quadratic.len() <= LIGHT_TERMS_PER_FEATURE * self.linear.len()
    }

    fn passes_on_nan(&self) -> bool {
        true
    }

    fn arrays(&self) -> Arrays {
        Arrays::default()
            .with("bias", [self.bias])
            .with("linear", self.linear.clone())
            .with("quadratic", self.quadratic.clone())
    }
}

#[simd]
fn score_quadric<S: Simd>(simd: S, model: &Quadric, tiles: &[Strip], scores: &mut [[f64; TILE]]) {
    let k = model.linear.len();
    for (tile, scores) in tiles.chunks_exact(k).zip(scores) {
        if model.quadratic.is_empty() {
            store(weighted_sum(simd, model.bias, &model.linear, tile), scores);
            continue;
        }
        for (part, scores) in scores.chunks_exact_mut(VECTORS * S::f64s::LEN).enumerate() {
            let mut totals = [S::f64s::splat(simd, model.bias); VECTORS];
            // As many rows at once as there are registers for, after those left over.
            let together = if S::f64s::LEN == 8 { 4 } else { 2 };
            match k % together {
                0 => {}
                1 => add_rows::<S, 1>(simd, model, 0, tile, part, &mut totals),
                2 => add_rows::<S, 2>(simd, model, 0, tile, part, &mut totals),
                _ => add_rows::<S, 3>(simd, model, 0, tile, part, &mut totals),
            }
            for first in (k % together..k).step_by(together) {
                match together {
                    4 => add_rows::<S, 4>(simd, model, first, tile, part, &mut totals),
                    _ => add_rows::<S, 2>(simd, model, first, tile, part, &mut totals),
                }
            }
            for (total, scores) in totals.iter().zip(scores.chunks_exact_mut(S::f64s::LEN)) {
                total.store_slice(scores);
            }
        }
    }
}

/// Adds the terms of `N` rows of the triangle, which share their loads of one `part` of the tile.
#[inline(always)]
fn add_rows<S: Simd, const N: usize>(
    simd: S,
    model: &Quadric,
    first: usize,
    tile: &[Strip],
    part: usize,
    totals: &mut [S::f64s; VECTORS],
) {
    let (before, own) = tile[..first + N].split_at(first);
    let (mut sums, mut rows) = ([*totals; N], [&model.quadratic[..0]; N]);
    let mut rest = &model.quadratic[first * (first + 1) / 2..];
    for n in 0..N {
        sums[n] = [S::f64s::splat(simd, model.linear[first + n]); VECTORS];
        (rows[n], rest) = rest.split_at(first + n + 1);
    }
    for (j, strip) in (0..first).zip(before) {
        let x = load(simd, strip, part);
        for n in 0..N {
            sums[n] = add_product(sums[n], x, [S::f64s::splat(simd, rows[n][..first][j]); _]);
        }
    }
    for j in 0..N {
        let x = load(simd, &own[j], part);
        for n in 0..N {
            if n >= j {
                sums[n] = add_product(sums[n], x, [S::f64s::splat(simd, rows[n][first + j]); _]);
            }
        }
        *totals = add_product(*totals, x, sums[j]);
    }
}

#[inline(always)]
fn add_product<S: Simd, V: SimdFloat<S>>(
    mut sums: [V; VECTORS],
    a: [V; VECTORS],
    b: [V; VECTORS],
) -> [V; VECTORS] {
    for v in 0..VECTORS {
        sums[v] = a[v].mul_add(b[v], sums[v]);
    }
    sums
}

#[inline(always)]
fn load<S: Simd>(simd: S, strip: &Strip, part: usize) -> [S::f64s; VECTORS] {
    let mut vectors = [S::f64s::splat(simd, 0.0); VECTORS];
    let values = &strip.0[part * VECTORS * S::f64s::LEN..][..VECTORS * S::f64s::LEN];
    for (vector, values) in vectors.iter_mut().zip(values.chunks_exact(S::f64s::LEN)) {
        *vector = S::f64s::from_slice(simd, values);
    }
    vectors
}
