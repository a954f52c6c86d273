//! One layer of a trained network, applied to a batch of cases.
//!
//! A batch holds its cases one after another, then `PADDING` spare values. Every case goes through
//! the same operations, so its result does not depend on the cases beside it.

use fearless_simd::prelude::*;

use crate::simd::sigmoid;

/// The most f64 lanes of any instruction set.
pub const PADDING: usize = 8;

pub struct Layer {
    pub(super) inputs: usize,
    /// For each node, the weights of its inputs, then zeros to fill the last vector.
    weights: Vec<Vec<f64>>,
    biases: Vec<f64>,
}

impl Layer {
    /// `weights` holds, for each node in turn, the weights of its inputs.
    pub fn new(weights: &[f64], biases: Vec<f64>) -> Self {
        let inputs = weights.len() / biases.len();
        let weights = weights.chunks(inputs).map(|node| [node, &[0.0; PADDING]].concat()).collect();
        Self { inputs, weights, biases }
    }

    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    pub(super) fn width(&self) -> usize {
        self.biases.len()
    }

    /// The weight that each node gives to one input.
    #[inline(always)]
    pub(super) fn weights_from(&self, input: usize) -> impl Iterator<Item = f64> {
        self.weights.iter().map(move |node| node[input])
    }

    /// The pre-activations of this layer's nodes, from a batch of its inputs.
    #[inline(always)]
    pub(super) fn weigh<S: Simd>(&self, simd: S, cases: usize, inputs: &[f64], sums: &mut [f64]) {
        let (lanes, width) = (S::f64s::LEN, self.width());
        // The last vector runs into the next case, whose values meet weights of zero.
        let span = self.inputs.next_multiple_of(lanes);
        for (node, (weights, bias)) in self.weights.iter().zip(&self.biases).enumerate() {
            let weights = &weights[..span];
            for case in 0..cases {
                let values = inputs[case * self.inputs..][..span].chunks_exact(lanes);
                let mut sum = S::f64s::splat(simd, 0.0);
                for (x, w) in values.zip(weights.chunks_exact(lanes)) {
                    sum = S::f64s::from_slice(simd, x).mul_add(S::f64s::from_slice(simd, w), sum);
                }
                sums[case * width + node] = sum.reduce_sum() + bias;
            }
        }
    }
}

/// Turns the first `count` values of a batch from pre-activations into activations.
#[inline(always)]
pub fn activate<S: Simd>(simd: S, count: usize, values: &mut [f64]) {
    let lanes = S::f64s::LEN;
    for vector in values[..count.next_multiple_of(lanes)].chunks_exact_mut(lanes) {
        sigmoid(simd, S::f64s::from_slice(simd, vector)).store_slice(vector);
    }
}
