//! The log-odds of fixed cases as the biases of the first hidden layer move.
//!
//! Each case has a SIMD lane to itself, so its log-odds do not depend on the cases beside it.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::simd::sigmoid;

/// The most f64 lanes of any instruction set.
const MAX_LANES: usize = 8;

pub struct Layer {
    inputs: usize,
    weights: Vec<f64>,
    biases: Vec<f64>,
}

impl Layer {
    /// `weights` holds, for each node in turn, the weights of its inputs.
    pub fn new(weights: Vec<f64>, biases: Vec<f64>) -> Self {
        Self { inputs: weights.len() / biases.len(), weights, biases }
    }

    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    fn width(&self) -> usize {
        self.biases.len()
    }

    fn nodes(&self) -> impl Iterator<Item = (&[f64], f64)> {
        let weights = |node| &self.weights[node * self.inputs..][..self.inputs];
        self.biases.iter().enumerate().map(move |(node, &bias)| (weights(node), bias))
    }
}

/// A network of logistic nodes with one output, bound to a set of cases.
pub struct Network {
    level: Level,
    cases: usize,
    /// For each first-layer node in turn, its trained pre-activation on every case.
    sums: Vec<f64>,
    /// The layers after the first. The last is the output node.
    upper: Vec<Layer>,
    /// For each node of `upper[0]` in turn, its pre-activation when each case was last remembered.
    remembered: Vec<f64>,
    /// A vector for each node of the layer in hand, and of the next.
    scratch: [Vec<f64>; 2],
}

impl Network {
    /// `features` has a row for each case. `upper` must end in a layer of one node.
    pub fn new(level: Level, first: &Layer, upper: Vec<Layer>, features: &[f64]) -> Self {
        let rows = features.chunks_exact(first.inputs);
        let cases = rows.len();
        let mut sums = vec![0.0; cases * first.width()];
        for (case, row) in rows.enumerate() {
            for (node, (weights, bias)) in first.nodes().enumerate() {
                let terms = row.iter().zip(weights);
                sums[node * cases + case] = terms.fold(bias, |sum, (x, w)| sum + x * w);
            }
        }
        let widest = upper.iter().map(|layer| layer.inputs).max().unwrap_or(1);
        let scratch = [vec![0.0; widest * MAX_LANES], vec![0.0; widest * MAX_LANES]];
        Self { level, cases, sums, remembered: vec![0.0; cases * upper[0].width()], upper, scratch }
    }

    /// The number of nodes in the first hidden layer.
    pub fn width(&self) -> usize {
        self.upper[0].inputs
    }

    pub fn is_finite(&self) -> bool {
        self.sums.iter().all(|sum| sum.is_finite())
    }

    pub fn every_case(&self) -> Vec<usize> {
        (0..self.cases).collect()
    }

    pub(super) fn has_one_hidden_layer(&self) -> bool {
        self.upper.len() == 1
    }

    /// The least and greatest trained pre-activation of a first-layer node.
    pub(super) fn range(&self, node: usize) -> (f64, f64) {
        let sums = &self.sums[node * self.cases..][..self.cases];
        sums.iter().fold((f64::MAX, f64::MIN), |(low, high), &sum| (low.min(sum), high.max(sum)))
    }

    /// For each first-layer node, a bound on the slope of the log-odds in its activation.
    pub(super) fn gains(&self) -> Vec<f64> {
        // A logistic node has a slope of at most 1/4; starting from 4 exempts the output node.
        self.upper.iter().rev().fold(vec![4.0], |above, layer| {
            let paths = |input: usize| layer.nodes().map(move |(weights, _)| weights[input].abs());
            (0..layer.inputs)
                .map(|input| paths(input).zip(&above).map(|(w, gain)| w * gain / 4.0).sum())
                .collect()
        })
    }

    /// The log-odds of `cases` with `shifts` added to the first-layer biases.
    pub fn log_odds(&mut self, cases: &[usize], shifts: &[f64], out: &mut Vec<f64>) {
        dispatch!(self.level, simd => shift_all(simd, self, cases, shifts, false, out));
    }

    /// As `log_odds`, and prepares these cases for `log_odds_moving`.
    pub(super) fn remember(&mut self, cases: &[usize], shifts: &[f64], out: &mut Vec<f64>) {
        dispatch!(self.level, simd => shift_all(simd, self, cases, shifts, true, out));
    }

    /// The log-odds of remembered cases if one node's shift were `to`, in place of `from`.
    pub(super) fn log_odds_moving(
        &mut self,
        cases: &[usize],
        node: usize,
        (from, to): (f64, f64),
        out: &mut Vec<f64>,
    ) {
        dispatch!(self.level, simd => shift_one(simd, self, cases, node, from, to, out));
    }
}

#[simd]
fn shift_all<S: Simd>(
    simd: S,
    network: &mut Network,
    cases: &[usize],
    shifts: &[f64],
    remember: bool,
    out: &mut Vec<f64>,
) {
    let Network { cases: n, sums, upper, remembered, scratch: [values, next], .. } = network;
    let lanes = S::f64s::LEN;
    out.resize(cases.len().next_multiple_of(lanes), 0.0);
    for (group, out) in cases.chunks(lanes).zip(out.chunks_exact_mut(lanes)) {
        let group = padded(group);
        for (node, (slot, &shift)) in next.chunks_exact_mut(lanes).zip(shifts).enumerate() {
            (gather(simd, &sums[node * *n..], &group) + shift).store_slice(slot);
        }
        feed(simd, &upper[0], next, values);
        if remember {
            for (node, vector) in values.chunks_exact(lanes).take(upper[0].width()).enumerate() {
                for (&case, &value) in group.iter().zip(vector) {
                    remembered[node * *n + case] = value;
                }
            }
        }
        output(simd, &upper[1..], values, next).store_slice(out);
    }
    out.truncate(cases.len());
}

#[simd]
fn shift_one<S: Simd>(
    simd: S,
    network: &mut Network,
    cases: &[usize],
    node: usize,
    from: f64,
    to: f64,
    out: &mut Vec<f64>,
) {
    let Network { cases: n, sums, upper, remembered, scratch: [values, next], .. } = network;
    let (lanes, inputs) = (S::f64s::LEN, upper[0].inputs);
    out.resize(cases.len().next_multiple_of(lanes), 0.0);
    for (group, out) in cases.chunks(lanes).zip(out.chunks_exact_mut(lanes)) {
        let group = padded(group);
        let sum = gather(simd, &sums[node * *n..], &group);
        let change = sigmoid(simd, sum + to) - sigmoid(simd, sum + from);
        for (above, slot) in values.chunks_exact_mut(lanes).take(upper[0].width()).enumerate() {
            let before = gather(simd, &remembered[above * *n..], &group);
            change.mul_add(upper[0].weights[above * inputs + node], before).store_slice(slot);
        }
        output(simd, &upper[1..], values, next).store_slice(out);
    }
    out.truncate(cases.len());
}

/// Fills the spare lanes of a short group with its last case.
#[inline(always)]
fn padded(group: &[usize]) -> [usize; MAX_LANES] {
    std::array::from_fn(|lane| group[lane.min(group.len() - 1)])
}

#[inline(always)]
fn gather<S: Simd>(simd: S, values: &[f64], group: &[usize; MAX_LANES]) -> S::f64s {
    S::f64s::from_fn(
        simd,
        #[inline(always)]
        |lane| values[group[lane]],
    )
}

/// From the pre-activations of a layer's inputs, which it overwrites, to those of its nodes.
#[inline(always)]
fn feed<S: Simd>(simd: S, layer: &Layer, inputs: &mut [f64], sums: &mut [f64]) {
    let lanes = S::f64s::LEN;
    for input in inputs.chunks_exact_mut(lanes).take(layer.inputs) {
        sigmoid(simd, S::f64s::from_slice(simd, input)).store_slice(input);
    }
    for ((weights, bias), slot) in layer.nodes().zip(sums.chunks_exact_mut(lanes)) {
        let mut sum = S::f64s::splat(simd, bias);
        for (input, &weight) in inputs.chunks_exact(lanes).zip(weights) {
            sum = S::f64s::from_slice(simd, input).mul_add(weight, sum);
        }
        sum.store_slice(slot);
    }
}

/// Feeds the pre-activations in `values` through the remaining layers.
#[inline(always)]
fn output<'a, S: Simd>(
    simd: S,
    layers: &[Layer],
    mut values: &'a mut [f64],
    mut next: &'a mut [f64],
) -> S::f64s {
    for layer in layers {
        feed(simd, layer, values, next);
        std::mem::swap(&mut values, &mut next);
    }
    S::f64s::from_slice(simd, &values[..S::f64s::LEN])
}
