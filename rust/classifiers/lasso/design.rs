//! The z-scores of the training cases, which the fits to all inner folds share.
//!
//! A fold gives its held-out cases a weight of zero, and it scales each feature's penalty by its
//! own standard deviation. That is the same as standardising afresh.

use std::cell::OnceCell;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::vector::Vector;
use crate::classifiers::standardise::Standardiser;
use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::training::TrainingSet;

/// A feature is constant in a fold if its variance is under this share of its mean square.
const LEAST_VARIANCE: f64 = 1e-8;

pub struct Design<'a> {
    pub standardiser: Standardiser,
    /// 1 for a positive case and -1 for a negative one.
    pub signs: Vector,
    pub rows: Vec<&'a [f64]>,
    /// Features x cases. It only picks the features to look at, so single precision is enough.
    rough: Mat<f32>,
    /// Most features are never looked at. The last column is the intercept's.
    columns: Vec<OnceCell<Vector>>,
    weights: Vec<f64>,
    /// For each case, the fold that holds it out.
    folds: Vec<usize>,
    /// For each fold, the weighted sums of z and of z² over the cases that it holds out.
    sums: Vec<[Vec<f64>; 2]>,
}

impl<'a> Design<'a> {
    pub fn new(
        training: TrainingSet<'a>,
        class_weights: [f64; 2],
        folds: Vec<usize>,
        interrupt: Interrupt,
    ) -> Result<Self, Interrupted> {
        let (features, negatives, cases) = (training.features(), training.counts()[0], folds.len());
        let count = folds.iter().max().map_or(0, |last| last + 1);
        let mut design = Design {
            standardiser: dispatch!(Level::new(), _ => Standardiser::fit(training)),
            signs: Vector::from_fn(cases, |case| if case < negatives { -1.0 } else { 1.0 }),
            rows: training.rows().collect(),
            rough: Mat::zeros(features, cases),
            columns: vec![OnceCell::new(); features + 1],
            weights: (0..cases).map(|case| class_weights[usize::from(case >= negatives)]).collect(),
            folds,
            sums: vec![[vec![0.0; features], vec![0.0; features]]; count],
        };
        dispatch!(Level::new(), simd => read_rows(simd, &mut design, interrupt))?;
        Ok(design)
    }

    pub fn cases(&self) -> usize {
        self.rows.len()
    }

    pub fn features(&self) -> usize {
        self.rough.nrows()
    }

    pub fn column(&self, feature: usize) -> &Vector {
        self.columns[feature].get_or_init(|| {
            let Standardiser { mean, gain } = &self.standardiser;
            let Some((mean, gain)) = mean.get(feature).zip(gain.get(feature)) else {
                return Vector::from_fn(self.cases(), |_| 1.0);
            };
            Vector::from_fn(self.cases(), |case| (self.rows[case][feature] - mean) * gain)
        })
    }

    /// The cases that a fold holds out, each with its share of the weight of all cases.
    pub fn held_out(&self, fold: usize) -> Vec<(usize, f64)> {
        let total: f64 = self.weights.iter().sum();
        let cases = (0..self.cases()).filter(|&case| self.folds[case] == fold);
        cases.map(|case| (case, self.weights[case] / total)).collect()
    }

    /// Without a fold's cases: each case's share of the weight, and each feature's standard
    /// deviation, which is 0 for a constant one.
    pub fn without(&self, fold: Option<usize>) -> (Vector, Vec<f64>) {
        let weight = |at: usize| if Some(self.folds[at]) == fold { 0.0 } else { self.weights[at] };
        let share = (0..self.cases()).map(weight).sum::<f64>().recip();
        let [means, squares] = [0, 1].map(|power| {
            let mut total = vec![0.0; self.features()];
            for (_, sums) in self.sums.iter().enumerate().filter(|(at, _)| Some(*at) != fold) {
                total.iter_mut().zip(&sums[power]).for_each(|(total, sum)| *total += share * sum);
            }
            total
        });
        let spreads = means.iter().zip(squares).map(|(mean, square)| {
            let variance = square - mean * mean;
            if variance > LEAST_VARIANCE * square { variance } else { 0.0 }.sqrt()
        });
        (Vector::from_fn(self.cases(), |case| share * weight(case)), spreads.collect())
    }

    /// Roughly, each feature's product with each column of `residuals`, in one pass over the table.
    pub fn rough_slopes(&self, residuals: &Mat<f32>) -> Mat<f32> {
        let mut slopes = Mat::zeros(self.features(), residuals.ncols());
        matmul(&mut slopes, Accum::Replace, &self.rough, residuals, 1.0, Par::Seq);
        slopes
    }
}

#[simd]
fn read_rows<S: Simd>(_: S, design: &mut Design, interrupt: Interrupt) -> Result<(), Interrupted> {
    for (case, row) in design.rows.iter().enumerate() {
        if case % 64 == 0 {
            interrupt()?;
        }
        let ([sums, squares], weight) =
            (&mut design.sums[design.folds[case]], design.weights[case]);
        let outputs = design.rough.col_as_slice_mut(case).iter_mut().zip(sums).zip(squares);
        for (((rough, sum), square), z) in outputs.zip(design.standardiser.apply(row)) {
            *rough = z as f32;
            *sum += weight * z;
            *square += weight * z * z;
        }
    }
    Ok(())
}
