//! Online backpropagation of (t - o)² / 2, with one network in each SIMD lane.
//!
//! A case's update is put off until the next case's forward pass, so that a step loads and stores
//! each weight once. No lane affects another, so a network does not depend on its batch.

use std::marker::PhantomData;

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use super::wide::{Vector, Wide};
use crate::classifiers::model::Layer;

/// Weights should fit in the first-level cache, beside the cases in use.
const CACHED_BYTES: usize = 24 << 10;

/// Networks of one shape, each with its own cases in numbered rows.
pub trait Lanes {
    fn count(&self) -> usize;
    fn set_weights(&mut self, lane: usize, layers: &[Layer]);
    /// The weights, without the last step's update unless that step's rate was 0.
    fn weights(&self, lane: usize) -> Vec<Layer>;
    /// `values` are the inputs, then the case's weight: positive for target 1 and negative for
    /// target 0. A row that was never set weighs nothing, and its lane sits that step out.
    fn set_case(&mut self, lane: usize, row: usize, values: &[f64]);
    /// Steps through `rows`, and adds to each lane's weighted sum of squared errors.
    fn run(&mut self, rows: &[u32], rate: f32, errors: &mut [f64]);
}

pub struct Shape<'a> {
    /// The number of inputs, then of nodes in each layer.
    pub widths: &'a [usize],
    pub rows: usize,
    pub momentum: f32,
}

/// The quickest block for up to `networks` networks. It may hold fewer.
pub fn lanes(level: Level, shape: &Shape, networks: usize) -> Box<dyn Lanes> {
    dispatch!(level, simd => choose(simd, shape, networks))
}

fn choose<S: Simd>(simd: S, shape: &Shape, networks: usize) -> Box<dyn Lanes> {
    let weights: usize = shape.widths.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum();
    let bytes = weights * size_of::<S::f32s>() * if shape.momentum > 0.0 { 2 } else { 1 };
    match networks.div_ceil(S::f32s::LEN).min(CACHED_BYTES / bytes) {
        _ if networks <= 4 => Box::new(Block::<S, f32x4<S>, 1, 4>::new(simd, shape)),
        0..=1 => Box::new(Block::<S, S::f32s, 1, 4>::new(simd, shape)),
        2..=3 => Box::new(Block::<S, S::f32s, 2, 2>::new(simd, shape)),
        _ => Box::new(Block::<S, S::f32s, 4, 1>::new(simd, shape)),
    }
}

/// `V` vectors of networks. `N` nodes are updated together, to share their loads of the inputs.
struct Block<S, F, const V: usize, const N: usize> {
    simd: S,
    cases: Vec<Wide<F, V>>,
    layers: Vec<Nodes<S, F, V>>,
    momentum: f32,
    /// The row of the update that is still to be made, and its rate in each lane.
    pending: (usize, Wide<F, V>),
}

struct Nodes<S, F, const V: usize> {
    /// For each node, a weight per input and then the bias.
    weights: Vec<Wide<F, V>>,
    /// The last change of each weight. Empty without momentum.
    changes: Vec<Wide<F, V>>,
    outputs: Vec<Wide<F, V>>,
    old_outputs: Vec<Wide<F, V>>,
    /// -rate x d(error) / d(sum), for the pending update.
    deltas: Vec<Wide<F, V>>,
    simd: PhantomData<S>,
}

/// change = `keep` x change + gradient step; weight += `apply` x change. Idle lanes have 1 and 0.
#[derive(Clone, Copy)]
struct Momentum<T> {
    keep: T,
    apply: T,
}

impl<S: Simd, F: Vector<S>, const V: usize, const N: usize> Block<S, F, V, N> {
    fn new(simd: S, shape: &Shape) -> Self {
        let zero = Wide::splat(simd, 0.0);
        let layer = |pair: &[usize]| {
            let (weights, nodes) = (vec![zero; (pair[0] + 1) * pair[1]], vec![zero; pair[1]]);
            let changes = if shape.momentum > 0.0 { weights.clone() } else { Vec::new() };
            let [outputs, old_outputs] = [nodes.clone(), nodes.clone()];
            Nodes { weights, changes, outputs, old_outputs, deltas: nodes, simd: PhantomData }
        };
        let cases = vec![zero; shape.rows * (shape.widths[0] + 1)];
        let layers = shape.widths.windows(2).map(layer).collect();
        Block { simd, cases, layers, momentum: shape.momentum, pending: (0, zero) }
    }

    #[inline(always)]
    fn steps<const MOMENTUM: bool>(&mut self, rows: &[u32], rate: f32) -> Wide<F, V> {
        let (zero, one) = (Wide::splat(self.simd, 0.0), Wide::splat(self.simd, 1.0));
        let (keep, rate) = (Wide::splat(self.simd, self.momentum), Wide::splat(self.simd, rate));
        let features = self.layers[0].inputs();
        let ((mut old_row, mut old_rate), mut errors) = (self.pending, zero);
        for &row in rows {
            let case = &self.cases[row as usize * (features + 1)..][..features + 1];
            let mut inputs = &case[..features];
            let mut old_inputs = &self.cases[old_row * (features + 1)..][..features];
            let momentum = Momentum {
                keep: old_rate.if_positive(keep, one),
                apply: old_rate.if_positive(one, zero),
            };
            for layer in &mut self.layers {
                layer.forward::<N, MOMENTUM>(inputs, old_inputs, momentum);
                (inputs, old_inputs) = (&layer.outputs, &layer.old_outputs);
            }
            let (output, weight) = (inputs[0], case[features].abs());
            let error = case[features].if_positive(one, zero) - output;
            (old_row, old_rate) = (row as usize, rate * weight);
            errors = (error * weight).mul_add(error, errors);
            let mut layers = self.layers.iter_mut().rev();
            let Some(mut above) = layers.next() else { break };
            above.deltas[0] = (old_rate * error) * output.slope();
            for layer in layers {
                layer.backward(above);
                above = layer;
            }
        }
        self.pending = (old_row, old_rate);
        errors
    }
}

impl<S: Simd, F: Vector<S>, const V: usize> Nodes<S, F, V> {
    fn inputs(&self) -> usize {
        self.weights.len() / self.deltas.len() - 1
    }

    /// Makes the pending update, which `old_inputs` caused, and computes the outputs for `inputs`.
    #[inline(always)]
    fn forward<const N: usize, const MOMENTUM: bool>(
        &mut self,
        inputs: &[Wide<F, V>],
        old_inputs: &[Wide<F, V>],
        momentum: Momentum<Wide<F, V>>,
    ) {
        std::mem::swap(&mut self.outputs, &mut self.old_outputs);
        let mut node = 0;
        while node < self.deltas.len() {
            node += match self.deltas.len() - node {
                left if left >= N => self.sums::<N, MOMENTUM>(node, inputs, old_inputs, momentum),
                2.. if N > 2 => self.sums::<2, MOMENTUM>(node, inputs, old_inputs, momentum),
                _ => self.sums::<1, MOMENTUM>(node, inputs, old_inputs, momentum),
            };
        }
        for output in &mut self.outputs {
            *output = output.sigmoid();
        }
    }

    /// Updates `N` nodes and leaves their weighted sums in `outputs`. Returns `N`.
    #[inline(always)]
    fn sums<const N: usize, const MOMENTUM: bool>(
        &mut self,
        first: usize,
        inputs: &[Wide<F, V>],
        old_inputs: &[Wide<F, V>],
        Momentum { keep, apply }: Momentum<Wide<F, V>>,
    ) -> usize {
        let (k, old_inputs) = (inputs.len(), &old_inputs[..inputs.len()]);
        let weights = node_rows::<_, N>(&mut self.weights, first, k + 1);
        let changes = node_rows::<_, N>(&mut self.changes, first, if MOMENTUM { k + 1 } else { 0 });
        let mut deltas = [keep; N];
        deltas.copy_from_slice(&self.deltas[first..][..N]);
        let mut sums = deltas;
        for n in 0..N {
            sums[n] = if MOMENTUM {
                changes[n][k] = keep.mul_add(changes[n][k], deltas[n]);
                apply.mul_add(changes[n][k], weights[n][k])
            } else {
                weights[n][k] + deltas[n]
            };
            weights[n][k] = sums[n];
        }
        for i in 0..k {
            let (x, old_x) = (inputs[i], old_inputs[i]);
            for n in 0..N {
                let weight = if MOMENTUM {
                    changes[n][i] = keep.mul_add(changes[n][i], deltas[n] * old_x);
                    apply.mul_add(changes[n][i], weights[n][i])
                } else {
                    deltas[n].mul_add(old_x, weights[n][i])
                };
                weights[n][i] = weight;
                sums[n] = weight.mul_add(x, sums[n]);
            }
        }
        self.outputs[first..][..N].copy_from_slice(&sums);
        N
    }

    #[inline(always)]
    fn backward(&mut self, above: &Self) {
        let nodes = self.deltas.len();
        let (outputs, last) = (&self.outputs[..nodes], above.deltas.len() - 1);
        for (j, &delta) in above.deltas.iter().enumerate() {
            let weights = &above.weights[j * (nodes + 1)..][..nodes];
            for ((sum, &weight), output) in self.deltas.iter_mut().zip(weights).zip(outputs) {
                let total = if j == 0 { delta * weight } else { delta.mul_add(weight, *sum) };
                *sum = if j == last { total * output.slope() } else { total };
            }
        }
    }
}

/// `N` consecutive rows of a matrix, as slices whose length the compiler knows to be `width`.
#[inline(always)]
fn node_rows<T, const N: usize>(matrix: &mut [T], first: usize, width: usize) -> [&mut [T]; N] {
    let mut rest = &mut matrix[first * width..];
    std::array::from_fn(|_| {
        let (row, later) = std::mem::take(&mut rest).split_at_mut(width);
        rest = later;
        row
    })
}

impl<S: Simd, F: Vector<S>, const V: usize, const N: usize> Lanes for Block<S, F, V, N> {
    fn count(&self) -> usize {
        V * F::LEN
    }

    fn set_weights(&mut self, lane: usize, layers: &[Layer]) {
        for (nodes, layer) in self.layers.iter_mut().zip(layers) {
            for (lanes, &weight) in nodes.weights.iter_mut().zip(&layer.weights) {
                lanes.set_lane(lane, weight as f32);
            }
        }
    }

    fn weights(&self, lane: usize) -> Vec<Layer> {
        let layer = |nodes: &Nodes<S, F, V>| Layer {
            inputs: nodes.inputs(),
            weights: nodes.weights.iter().map(|lanes| lanes.lane(lane).into()).collect(),
        };
        self.layers.iter().map(layer).collect()
    }

    fn set_case(&mut self, lane: usize, row: usize, values: &[f64]) {
        let width = self.layers[0].inputs() + 1;
        for (lanes, &value) in self.cases[row * width..][..width].iter_mut().zip(values) {
            lanes.set_lane(lane, value as f32);
        }
    }

    fn run(&mut self, rows: &[u32], rate: f32, errors: &mut [f64]) {
        let sums = self.simd.vectorize(
            #[inline(always)]
            || match self.momentum > 0.0 {
                true => self.steps::<true>(rows, rate),
                false => self.steps::<false>(rows, rate),
            },
        );
        for (lane, error) in errors.iter_mut().enumerate() {
            *error += f64::from(sums.lane(lane));
        }
    }
}
