//! A pool laid out for SIMD: case-major for moments, and feature-major for scoring.
//!
//! Both copies are centred, so that a feature's offset costs no precision. Classifiers are exact
//! under a shift, so the centre may come from held-out cases without leaking them.

use std::sync::OnceLock;

use super::pool::Pool;
use crate::classifiers::moments::Rows;

/// The cases scored together.
pub const TILE: usize = 32;

/// One value for each case of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Strip(pub [f64; TILE]);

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
        let median = |feature: usize| {
            let mut values: Vec<f64> = probes.iter().map(|case| case[feature]).collect();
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
        tiles.get_or_init(|| [0, 1].map(|class| to_tiles(self.values(class), centre)))
    }
}

/// Tile after tile, each a strip per feature. The last tile is padded with zeros.
pub fn to_tiles(cases: &[f64], centre: &[f64]) -> Vec<Strip> {
    let features = centre.len();
    let mut tiles = vec![Strip::default(); (cases.len() / features).div_ceil(TILE) * features];
    for (tile, cases) in tiles.chunks_exact_mut(features).zip(cases.chunks(TILE * features)) {
        for (lane, case) in (0..TILE).zip(cases.chunks_exact(features)) {
            for ((strip, x), centre) in tile.iter_mut().zip(case).zip(centre) {
                strip.0[lane] = x - centre;
            }
        }
    }
    tiles
}
