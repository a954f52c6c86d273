//! Fitted models, and their log-odds for a tile of cases at a time.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::layout::{Strip, TILE, write_tiles};
use crate::simd::sigmoid;

/// Multiply-adds between two polls for an interrupt.
const WORK_PER_POLL: usize = 1 << 24;

/// The strips that `predict` prepares at once.
const STRIPS_IN_CACHE: usize = 96;

/// bias + Σᵢ xᵢ (linearᵢ + Σ_{j ≤ i} quadraticᵢⱼ xⱼ).
pub struct Quadric {
    pub bias: f64,
    pub linear: Vec<f64>,
    /// A lower triangle, row after row. Empty for a linear model.
    pub quadratic: Vec<f64>,
}

/// A layer of a network: for each node, its `inputs` weights and then its bias.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub inputs: usize,
    pub weights: Vec<f64>,
}

/// A model of centred cases.
pub enum Model {
    Quadric(Quadric),
    /// Sigmoid layers, and a last node whose sum is the log-odds.
    Network(Vec<Layer>),
}

/// A table in either of NumPy's orders.
#[derive(Clone, Copy)]
pub struct Cases<'a, T> {
    pub values: &'a [T],
    pub by_column: bool,
}

pub(super) type Sums<S> = [f64x8<S>; TILE / 8];

impl Model {
    /// Replaces `scores` with those of the `count` cases in `tiles`.
    pub fn score(
        &self,
        tiles: &[Strip],
        count: usize,
        scores: &mut Vec<f64>,
        interrupt: Interrupt,
    ) -> Result<(), Interrupted> {
        let (features, weights) = match self {
            Model::Quadric(q) => (q.linear.len(), q.linear.len() + q.quadratic.len()),
            Model::Network(layers) => {
                (layers[0].inputs, layers.iter().map(|l| l.weights.len()).sum())
            }
        };
        scores.resize(count.next_multiple_of(TILE), 0.0);
        let run = WORK_PER_POLL / (weights * TILE) + 1;
        let runs = tiles.chunks(run * features).zip(scores.as_chunks_mut().0.chunks_mut(run));
        for (index, (tiles, scores)) in runs.enumerate() {
            if index > 0 {
                interrupt()?;
            }
            dispatch!(Level::new(), simd => match self {
                Model::Quadric(quadric) => score_quadric(simd, quadric, tiles, scores),
                Model::Network(layers) => score_network(simd, layers, tiles, scores),
            });
        }
        scores.truncate(count);
        Ok(())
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
            self.score(&tiles, end - first, &mut scores, interrupt)?;
            // A value that is not finite leaves a quadric's score so, but a sigmoid hides it.
            let is_finite = match self {
                Model::Quadric(_) if all_finite([&scores[..]]) => true,
                _ => all_finite(tiles.iter().map(|strip| &strip.0[..])),
            };
            if !is_finite {
                return Ok(None);
            }
            all.extend_from_slice(&scores);
        }
        Ok(Some(all))
    }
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

#[simd]
fn score_quadric<S: Simd>(simd: S, model: &Quadric, tiles: &[Strip], scores: &mut [[f64; TILE]]) {
    for (tile, scores) in tiles.chunks_exact(model.linear.len()).zip(scores) {
        if model.quadratic.is_empty() {
            store(weighted_sum(simd, model.bias, &model.linear, tile), scores);
            continue;
        }
        let (mut totals, mut rows) = ([f64x8::splat(simd, model.bias); _], &model.quadratic[..]);
        for (i, (&linear, strip)) in model.linear.iter().zip(tile).enumerate() {
            let (row, rest) = rows.split_at(i + 1);
            let sums = weighted_sum(simd, linear, row, tile);
            for ((total, sum), x) in totals.iter_mut().zip(sums).zip(strip.0.as_chunks().0) {
                *total = sum.mul_add(f64x8::load_array_ref(simd, x), *total);
            }
            rows = rest;
        }
        store(totals, scores);
    }
}

#[simd]
fn score_network<S: Simd>(simd: S, layers: &[Layer], tiles: &[Strip], scores: &mut [[f64; TILE]]) {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (tile, scores) in tiles.chunks_exact(layers[0].inputs).zip(scores) {
        for (depth, layer) in layers.iter().enumerate() {
            std::mem::swap(&mut inputs, &mut outputs);
            outputs.resize(layer.weights.len() / (layer.inputs + 1), Strip::default());
            let inputs = if depth == 0 { tile } else { &inputs };
            for (node, output) in layer.weights.chunks_exact(layer.inputs + 1).zip(&mut outputs) {
                store(weighted_sum(simd, node[layer.inputs], node, inputs), &mut output.0);
                if depth + 1 < layers.len() {
                    for sums in output.0.chunks_exact_mut(S::f64s::LEN) {
                        sigmoid(simd, S::f64s::from_slice(simd, sums)).store_slice(sums);
                    }
                }
            }
        }
        *scores = outputs[0].0;
    }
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
