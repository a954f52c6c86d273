//! The log-odds of fixed cases as the biases of the first hidden layer move.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::layer::{Layer, PADDING, activate};

/// Cases taken through the layers together: few enough to stay in the nearest cache.
const BATCH: usize = 32;

/// A network of logistic nodes with one output, bound to a set of cases.
pub struct Network {
    level: Level,
    /// For each case in turn, the trained pre-activations of the first layer.
    sums: Vec<f64>,
    /// The layers after the first. The last is the output node.
    upper: Vec<Layer>,
    /// For each case in turn, the pre-activations of `upper[0]` when it was last remembered.
    remembered: Vec<f64>,
    /// A batch for the layer in hand, and one for the next.
    scratch: [Vec<f64>; 2],
}

impl Network {
    /// `features` has a row for each case. `upper` must end in a layer of one node.
    pub fn new(level: Level, first: &Layer, upper: Vec<Layer>, features: &[f64]) -> Self {
        let cases = features.len() / first.inputs;
        let widest = upper.iter().fold(first.inputs.max(2), |most, layer| most.max(layer.inputs));
        let mut scratch = [(); 2].map(|()| vec![0.0; BATCH * widest + PADDING]);
        let mut sums = vec![0.0; cases * first.width()];
        let batches = features.chunks(BATCH * first.inputs);
        for (batch, sums) in batches.zip(sums.chunks_mut(BATCH * first.width())) {
            scratch[0][..batch.len()].copy_from_slice(batch);
            let cases = batch.len() / first.inputs;
            dispatch!(level, simd => first.weigh(simd, cases, &scratch[0], sums));
        }
        Self { level, sums, remembered: vec![0.0; cases * upper[0].width()], upper, scratch }
    }

    /// The number of nodes in the first hidden layer.
    pub fn width(&self) -> usize {
        self.upper[0].inputs
    }

    pub fn is_finite(&self) -> bool {
        self.sums.iter().all(|sum| sum.is_finite())
    }

    pub fn every_case(&self) -> Vec<usize> {
        (0..self.sums.len() / self.width()).collect()
    }

    pub(super) fn has_one_hidden_layer(&self) -> bool {
        self.upper.len() == 1
    }

    /// The least and greatest trained pre-activation of a first-layer node.
    pub(super) fn range(&self, node: usize) -> (f64, f64) {
        let sums = self.sums.iter().skip(node).step_by(self.width());
        sums.fold((f64::MAX, f64::MIN), |(low, high), &sum| (low.min(sum), high.max(sum)))
    }

    /// For each first-layer node, a bound on the slope of the log-odds in its activation.
    pub(super) fn gains(&self) -> Vec<f64> {
        // A logistic node has a slope of at most 1/4; starting from 4 exempts the output node.
        self.upper.iter().rev().fold(vec![4.0], |above, layer| {
            let paths = |input| layer.weights_from(input).zip(&above);
            let gain = |input| paths(input).map(|(weight, gain)| weight.abs() * gain / 4.0).sum();
            (0..layer.inputs).map(gain).collect()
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

    /// The log-odds of remembered cases if one node's shift went from one value to another.
    pub(super) fn log_odds_moving(
        &mut self,
        cases: &[usize],
        node: usize,
        from_to: [f64; 2],
        out: &mut Vec<f64>,
    ) {
        dispatch!(self.level, simd => shift_one(simd, self, cases, node, from_to, out));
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
    let Network { sums, upper, remembered, scratch: [first, second], .. } = network;
    let (width, above) = (upper[0].inputs, upper[0].width());
    out.clear();
    for batch in cases.chunks(BATCH) {
        for (row, &case) in batch.iter().enumerate() {
            let terms = sums[case * width..][..width].iter().zip(shifts);
            for (value, (sum, shift)) in first[row * width..].iter_mut().zip(terms) {
                *value = sum + shift;
            }
        }
        activate(simd, batch.len() * width, first);
        upper[0].weigh(simd, batch.len(), first, second);
        for node in 0..if remember { above } else { 0 } {
            for (row, &case) in batch.iter().enumerate() {
                remembered[case * above + node] = second[row * above + node];
            }
        }
        out.extend_from_slice(output(simd, &upper[1..], batch.len(), second, first));
    }
}

#[simd]
fn shift_one<S: Simd>(
    simd: S,
    network: &mut Network,
    cases: &[usize],
    node: usize,
    [from, to]: [f64; 2],
    out: &mut Vec<f64>,
) {
    let Network { sums, upper, remembered, scratch: [first, second], .. } = network;
    let (width, above) = (upper[0].inputs, upper[0].width());
    out.clear();
    for batch in cases.chunks(BATCH) {
        for (pair, &case) in first.chunks_exact_mut(2).zip(batch) {
            let sum = sums[case * width + node];
            pair.copy_from_slice(&[sum + from, sum + to]);
        }
        activate(simd, 2 * batch.len(), first);
        for (fed, weight) in upper[0].weights_from(node).enumerate() {
            for (row, (pair, &case)) in first.chunks_exact(2).zip(batch).enumerate() {
                let change = weight * (pair[1] - pair[0]);
                second[row * above + fed] = remembered[case * above + fed] + change;
            }
        }
        out.extend_from_slice(output(simd, &upper[1..], batch.len(), second, first));
    }
}

/// Feeds the batch of pre-activations in `values` through the remaining layers.
#[inline(always)]
fn output<'a, S: Simd>(
    simd: S,
    layers: &[Layer],
    cases: usize,
    mut values: &'a mut [f64],
    mut next: &'a mut [f64],
) -> &'a [f64] {
    for layer in layers {
        activate(simd, cases * layer.inputs, values);
        layer.weigh(simd, cases, values, next);
        std::mem::swap(&mut values, &mut next);
    }
    &values[..cases]
}
