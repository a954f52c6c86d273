//! Fitted models, and their log-odds for a tile of cases at a time.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::layout::{Strip, TILE, write_tiles};
use crate::spec::Arrays;

/// Multiply-adds between two polls for an interrupt.
const WORK_PER_POLL: usize = 1 << 24;

/// The strips that `predict` prepares at once, and that several models score in turn.
const STRIPS_IN_CACHE: usize = 96;

/// A fitted classifier. It scores cases from which their pool's centre has been subtracted.
pub trait Model: Send + Sync {
    /// About how many operations one case takes, which spaces the polls for an interrupt.
    fn work_per_case(&self) -> usize;

    /// Writes a row of `scores` for each tile. Higher means positive.
    fn score_tiles(&self, tiles: &[Strip], scores: &mut [[f64; TILE]]);

    /// Whether it is small, and does so little with a case that fetching the case costs as much.
    fn is_light(&self) -> bool {
        false
    }

    /// Whether a value that is not finite is sure to leave the score so.
    fn passes_on_nan(&self) -> bool {
        false
    }

    /// What `model_from_arrays` needs to make this model again.
    fn arrays(&self) -> Arrays;
}

/// A table in either of NumPy's orders.
#[derive(Clone, Copy)]
pub struct Cases<'a, T> {
    pub values: &'a [T],
    pub by_column: bool,
}

pub(super) type Sums<S> = [f64x8<S>; TILE / 8];

impl dyn Model + '_ {
    /// Replaces `scores` with those of the `count` cases in `tiles`.
    pub fn score(
        &self,
        tiles: &[Strip],
        features: usize,
        count: usize,
        scores: &mut Vec<f64>,
        interrupt: Interrupt,
    ) -> Result<(), Interrupted> {
        score_together(&mut [(self, scores)], tiles, features, count, interrupt)
    }

    /// The scores of cases, which are centred a few tiles at a time. `None` if a value is not finite.
    pub fn predict<T: Copy + Into<f64>>(
        &self,
        cases: Cases<T>,
        centre: &[f64],
        interrupt: Interrupt,
    ) -> Result<Option<Vec<f64>>, Interrupted> {
        let (features, count) = (centre.len(), cases.values.len() / centre.len());
        let run = (STRIPS_IN_CACHE / features).clamp(1, count.div_ceil(TILE).max(1));
        let mut tiles = vec![Strip::default(); run * features];
        let (mut all, mut scores) = (Vec::with_capacity(count), Vec::new());
        while all.len() < count {
            interrupt()?;
            let (first, end) = (all.len(), count.min(all.len() + run * TILE));
            cases.write_tiles(&mut tiles, first..end, centre);
            self.score(&tiles, features, end - first, &mut scores, interrupt)?;
            let is_finite = (self.passes_on_nan() && all_finite([&scores[..]]))
                || all_finite(tiles.iter().map(|strip| &strip.0[..]));
            if !is_finite {
                return Ok(None);
            }
            all.extend_from_slice(&scores);
        }
        Ok(Some(all))
    }
}

/// Replaces each model's scores with those of the `count` cases in `tiles`, which are fetched once.
pub fn score_together(
    models: &mut [(&dyn Model, &mut Vec<f64>)],
    tiles: &[Strip],
    features: usize,
    count: usize,
    interrupt: Interrupt,
) -> Result<(), Interrupted> {
    let work: usize = models.iter().map(|(model, _)| model.work_per_case()).sum();
    let (per_poll, total) = (WORK_PER_POLL / (work.max(1) * TILE) + 1, count.div_ceil(TILE));
    let run = if models.len() > 1 { (STRIPS_IN_CACHE / features).max(1) } else { per_poll };
    models.iter_mut().for_each(|(_, scores)| scores.resize(total * TILE, 0.0));
    for first in (0..total).step_by(run) {
        if first > 0 && first % per_poll < run {
            interrupt()?;
        }
        let end = total.min(first + run);
        for (model, scores) in &mut *models {
            let scores = &mut scores.as_chunks_mut().0[first..end];
            model.score_tiles(&tiles[first * features..end * features], scores);
        }
    }
    models.iter_mut().for_each(|(_, scores)| scores.truncate(count));
    Ok(())
}

impl<T: Copy + Into<f64>> Cases<'_, T> {
    /// Centres some cases into the first tiles. Lanes left over keep what they held.
    fn write_tiles(self, tiles: &mut Vec<Strip>, cases: Range<usize>, centre: &[f64]) {
        let features = centre.len();
        if !self.by_column {
            let case = |at: usize| &self.values[(cases.start + at) * features..];
            return write_tiles(tiles, 0, cases.len(), case, centre);
        }
        let columns = self.values.chunks_exact(self.values.len() / features);
        dispatch!(Level::new(), _ => for (feature, (column, centre)) in columns.zip(centre).enumerate() {
            let strips = tiles[feature..].iter_mut().step_by(features);
            for (strip, values) in strips.zip(column[cases.clone()].chunks(TILE)) {
                strip.0.iter_mut().zip(values).for_each(|(z, &x)| *z = x.into() - centre);
            }
        });
    }
}

fn all_finite<'a>(runs: impl IntoIterator<Item = &'a [f64]>) -> bool {
    let count_others = |run: &[f64]| run.iter().filter(|x| !x.is_finite()).count();
    dispatch!(Level::new(), _ => runs.into_iter().map(count_others).sum::<usize>() == 0)
}

/// bias + Σ weight x strip, over as many terms as both have.
#[inline(always)]
pub(super) fn weighted_sum<S: Simd, T: Copy + Into<f64>>(
    simd: S,
    bias: f64,
    weights: &[f64],
    strips: &[Strip<T>],
) -> Sums<S> {
    let mut sums = [f64x8::splat(simd, bias); _];
    for (&weight, strip) in weights.iter().zip(strips) {
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = strip.eight(simd, at).mul_add(weight, *sum);
        }
    }
    sums
}

#[inline(always)]
pub(super) fn store<S: Simd>(sums: Sums<S>, values: &mut [f64; TILE]) {
    for (sum, values) in sums.into_iter().zip(values.as_chunks_mut().0) {
        sum.store_array(values);
    }
}
