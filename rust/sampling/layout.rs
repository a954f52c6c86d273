//! A pool laid out for SIMD: case-major for moments, and feature-major for scoring.
//!
//! Both copies are centred, so that a feature's offset costs no precision. Classifiers are exact
//! under a shift, so the centre may come from held-out cases without leaking them.

use std::array::from_fn;
use std::sync::OnceLock;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use super::pool::Pool;
use crate::classifiers::moments::Rows;

/// The cases scored together.
pub const TILE: usize = 32;

/// One value for each case of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Strip<T = f64>(pub [T; TILE]);

impl<T: Copy + Into<f64>> Strip<T> {
    /// Values 8 x `at` and after.
    #[inline(always)]
    pub fn eight<S: Simd>(&self, simd: S, at: usize) -> f64x8<S> {
        let mut eight = [0.0; 8];
        for (wide, &value) in eight.iter_mut().zip(&self.0[8 * at..]) {
            *wide = value.into();
        }
        f64x8::load_array(simd, eight)
    }
}

pub struct Layout {
    pub centre: Vec<f64>,
    rows: OnceLock<[Rows; 2]>,
    tiles: OnceLock<[Vec<Strip>; 2]>,
}

impl Layout {
    pub fn new(pool: &Pool) -> Self {
        // The median of a few cases lies among the data, which a mean may not if there is an outlier.
        let mut probes = Vec::new();
        for (class, count) in pool.counts().into_iter().enumerate() {
            probes.extend((0..count as u32).step_by(count / 16 + 1).map(|at| pool.case(class, at)));
        }
        let mut values = Vec::new();
        let median = |feature: usize| {
            values.clear();
            values.extend(probes.iter().map(|case| case[feature]));
            *values.select_nth_unstable_by(probes.len() / 2, f64::total_cmp).1
        };
        let (rows, tiles) = Default::default();
        Layout { centre: (0..pool.features()).map(median).collect(), rows, tiles }
    }
}

impl Pool {
    pub fn rows(&self) -> &[Rows; 2] {
        let Layout { centre, rows, .. } = self.layout();
        rows.get_or_init(|| [0, 1].map(|class| Rows::new(self.values(class), centre)))
    }

    pub fn tiles(&self) -> &[Vec<Strip>; 2] {
        let Layout { centre, tiles, .. } = self.layout();
        let to_tiles = |class: usize| {
            let mut tiles = Vec::with_capacity(self.counts()[class].div_ceil(TILE) * centre.len());
            for cases in self.values(class).chunks(TILE * centre.len()) {
                push_tile(&mut tiles, cases.chunks_exact(centre.len()), centre);
            }
            tiles
        };
        tiles.get_or_init(|| [0, 1].map(to_tiles))
    }
}

/// Appends a strip per feature, for the next `TILE` cases less `centre`. Zeros pad the tile.
pub fn push_tile<'a>(
    tiles: &mut Vec<Strip>,
    cases: impl Iterator<Item = &'a [f64]>,
    centre: &'a [f64],
) {
    let start = tiles.len();
    tiles.resize(start + centre.len(), Strip::default());
    set_tile(&mut tiles[start..], cases, centre);
}

/// The same, over an existing tile.
pub fn set_tile<'a>(tile: &mut [Strip], cases: impl Iterator<Item = &'a [f64]>, centre: &'a [f64]) {
    let mut rows = [centre; TILE];
    rows.iter_mut().zip(cases).for_each(|(row, case)| *row = case);
    dispatch!(Level::new(), simd => transpose(simd, &rows, centre, tile));
}

#[simd]
fn transpose<S: Simd>(simd: S, cases: &[&[f64]; TILE], centre: &[f64], tile: &mut [Strip]) {
    let tile = &mut tile[..centre.len()];
    // Eight cases at a time fill one cache line of each strip.
    for (at, eight) in cases.as_chunks::<8>().0.iter().enumerate() {
        let eight: [&[f64]; 8] = from_fn(|lane| &eight[lane][..centre.len()]);
        for feature in 0..centre.len() {
            let values = f64x8::load_array(simd, from_fn(|lane| eight[lane][feature]));
            (values - centre[feature]).store_array(&mut tile[feature].0.as_chunks_mut().0[at]);
        }
    }
}
