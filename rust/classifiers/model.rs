//! Fitted models, and their log-odds for a tile of cases at a time.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::layout::{Strip, TILE, to_tiles};
use crate::simd::sigmoid;

/// Multiply-adds between two polls for an interrupt.
const WORK_PER_POLL: usize = 1 << 24;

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

type Sums<S> = [f64x8<S>; TILE / 8];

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

    /// The scores of row-major cases, centred here a few tiles at a time.
    pub fn predict(
        &self,
        cases: &[f64],
        centre: &[f64],
        interrupt: Interrupt,
    ) -> Result<Vec<f64>, Interrupted> {
        let (mut all, mut scores) = (Vec::with_capacity(cases.len() / centre.len()), Vec::new());
        for cases in cases.chunks(8 * TILE * centre.len()) {
            interrupt()?;
            let count = cases.len() / centre.len();
            self.score(&to_tiles(cases, centre), count, &mut scores, interrupt)?;
            all.extend_from_slice(&scores);
        }
        Ok(all)
    }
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
fn weighted_sum<S: Simd>(simd: S, bias: f64, weights: &[f64], strips: &[Strip]) -> Sums<S> {
    let mut sums = [f64x8::splat(simd, bias); _];
    for (&weight, strip) in weights.iter().zip(strips) {
        for (sum, x) in sums.iter_mut().zip(strip.0.as_chunks().0) {
            *sum = f64x8::load_array_ref(simd, x).mul_add(weight, *sum);
        }
    }
    sums
}

#[inline(always)]
fn store<S: Simd>(sums: Sums<S>, values: &mut [f64; TILE]) {
    for (sum, values) in sums.into_iter().zip(values.as_chunks_mut().0) {
        sum.store_array(values);
    }
}
