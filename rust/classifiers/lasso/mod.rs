//! Logistic regression with the lasso or elastic-net penalty, tuned by inner cross-validation.
//!
//! It minimises the weighted mean log loss plus penalty x Σ factor (r |w| + (1 - r) w² / 2), where
//! w is a weight on a z-score and r is the L1 ratio.

mod design;
mod inverse;
mod newton;
mod path;
mod quadratic;
mod span;
mod vector;

use std::iter::successors;
use std::sync::Arc;

use serde::Deserialize;

use super::quadric::Quadric;
use super::{Classifier, Fitted, penalty_factors};
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::sampling::pool::Pool;
use crate::sampling::split::Split;
use crate::sampling::training::TrainingSet;
use crate::spec::Arrays;
use crate::splitters::Splitter;
use crate::splitters::folds::KFold;
use design::Design;
use path::{Precision, Problem};
use span::Span;

/// The ratio of each penalty tried to the one before.
const STEP: f64 = 0.8;
/// The same on the way to a known penalty, and among penalties too small to differ much.
const STRIDE: f64 = 0.5;
/// The deviance has turned up when, this many penalties past its least, it is `RISE` times that.
const PATIENCE: usize = 2;
const RISE: f64 = 1.02;
/// A Gram matrix's rounding might be felt under a penalty of less than this share of its diagonal.
const GRAM_ROUNDING: f64 = 1e-9;

#[derive(Deserialize)]
pub struct Lasso {
    /// Those to choose from, descending. If there are none, they come from the cases.
    pub penalties: Vec<f64>,
    pub l1_ratio: f64,
    /// One for each feature, or `None` for all ones. They are rescaled to average 1.
    pub factors: Option<Vec<f64>>,
    /// `None` gives each class the same total weight.
    pub class_weights: Option<[f64; 2]>,
    pub folds: usize,
    pub seed: u64,
}

impl Classifier for Lasso {
    fn fit(&self, training: TrainingSet, interrupt: Interrupt) -> Result<Fitted, Failure> {
        let (features, counts) = (training.features(), training.counts());
        let class_weights = self.class_weights.unwrap_or(counts.map(|count| 1.0 / count as f64));
        let (folds, fold_of_case) =
            self.inner_folds(training).unwrap_or_else(|| (0, vec![0; counts[0] + counts[1]]));
        let class_weights = class_weights.map(|it| it / class_weights[0].max(class_weights[1]));
        let design = &Design::new(training, class_weights, fold_of_case, interrupt)?;
        let factors = penalty_factors(self.factors.as_deref(), features);
        let total: f64 = factors.iter().sum();
        let factors = &Vec::from_iter(factors.iter().map(|it| it / total * features as f64));
        let problem = Problem { design, factors, l1_ratio: self.l1_ratio, interrupt };
        let mut whole = problem.start(&[None])?;
        let pull = whole[0].strongest_pull().clamp(1e-6, 1e8);
        // With little or no L1 part, no penalty leaves every weight at zero.
        let largest = pull / self.l1_ratio.max(1e-3);
        let mut penalties = self.penalties.clone();
        if penalties.is_empty() {
            penalties = grid(largest, pull, design.cases() as f64 / features as f64);
        }
        let spans = self.spans(&problem, folds, &penalties)?;
        let deviances = self.cross_validate(&problem, folds, &spans, &penalties)?;
        if let Some(span) = spans.last() {
            problem.enter(&mut whole[0], span);
        }
        let penalty = penalties[least(&deviances)];
        let on_the_way = successors(Some(STRIDE * largest), |last| Some(STRIDE * last));
        for larger in on_the_way.take_while(|&larger| larger > penalty).chain([penalty]) {
            problem.solve(&mut whole, larger, Precision::Rough)?;
        }
        problem.solve(&mut whole, penalty, Precision::Exact)?;
        if !spans.is_empty() {
            problem.leave(&mut whole[0]);
            problem.solve(&mut whole, penalty, Precision::Exact)?;
        }
        let mut linear = whole[0].weights();
        design.standardiser.absorb(&mut linear, &training.pool.layout().centre);
        let bias = linear.remove(features);
        penalties.truncate(deviances.len());
        let details = (Arrays::default().with("penalty", [penalty]))
            .with("penalties", penalties)
            .with("deviances", deviances);
        Ok(Fitted { model: Arc::new(Quadric { bias, linear, quadratic: Vec::new() }), details })
    }
}

impl Lasso {
    /// The number of folds, and the fold of each case. `None` if there is nothing to choose, or if
    /// a fold would hold out a whole class.
    fn inner_folds(&self, training: TrainingSet) -> Option<(usize, Vec<usize>)> {
        if self.penalties.len() == 1 {
            return None;
        }
        // A splitter reads only classes and patients, so the features need not be copied.
        let counts = training.counts();
        let pool = Pool::new(1, counts.map(|n| vec![0.0; n])).with_groups(training.groups());
        let folds = self.folds.min(pool.strata().iter().map(Vec::len).sum());
        let (mut split, mut fold_of_case) = (Split::default(), counts.map(|n| vec![0; n]));
        for fold in 0..folds {
            KFold { folds }.split(&pool, training.seed(self.seed), [0, fold as u32], &mut split);
            if split.training().iter().any(|class| class.is_empty()) {
                return None;
            }
            for (of_class, held_out) in fold_of_case.iter_mut().zip(split.held_out()) {
                held_out.iter().for_each(|&case| of_class[case as usize] = fold);
            }
        }
        Some((folds, fold_of_case.concat()))
    }

    /// A span for each fold and then one for all cases, or none if they would not help.
    fn spans(
        &self,
        problem: &Problem,
        folds: usize,
        penalties: &[f64],
    ) -> Result<Vec<Span>, Failure> {
        let &Problem { design, factors, interrupt, .. } = problem;
        let penalised = || factors.iter().filter(|&&factor| factor > 0.0);
        let squared_length: f64 = penalised().map(|factor| factor.recip()).sum();
        if self.l1_ratio > 0.0
            || penalised().count() <= 2 * design.cases()
            || penalties.iter().any(|&penalty| penalty < GRAM_ROUNDING * squared_length)
        {
            return Ok(Vec::new());
        }
        let span = |fold| Ok(Span::new(design, fold, factors, interrupt)?);
        (0..folds).map(Some).chain([None]).map(span).collect()
    }

    /// The mean held-out deviance under each penalty. Penalties that the user gave are all fitted
    /// exactly. Others are fitted roughly, and only until the deviance has clearly turned up.
    fn cross_validate<'a>(
        &self,
        problem: &Problem<'a>,
        folds: usize,
        spans: &'a [Span],
        penalties: &[f64],
    ) -> Result<Vec<f64>, Failure> {
        let mut deviances = Vec::new();
        if folds == 0 {
            return Ok(deviances);
        }
        let precision = if self.penalties.is_empty() { Precision::Rough } else { Precision::Exact };
        let held_out: Vec<_> = (0..folds).map(|fold| problem.design.held_out(fold)).collect();
        let mut fits = problem.start(&(0..folds).map(Some).collect::<Vec<_>>())?;
        fits.iter_mut().zip(spans).for_each(|(fit, span)| problem.enter(fit, span));
        for (index, &penalty) in penalties.iter().enumerate() {
            problem.solve(&mut fits, penalty, precision)?;
            deviances
                .push(fits.iter().zip(&held_out).map(|(fit, cases)| fit.deviance(cases)).sum());
            let best = least(&deviances);
            let has_turned = index >= best + PATIENCE && deviances[index] > RISE * deviances[best];
            if has_turned && precision == Precision::Rough {
                break;
            }
        }
        Ok(deviances)
    }
}

/// The penalties to try, down to a hundredth of the strongest pull, or on a tall table far less.
/// They start below `largest`, because a model without features would rank nothing.
fn grid(largest: f64, pull: f64, cases_per_feature: f64) -> Vec<f64> {
    let smallest = pull * if cases_per_feature > 1.0 { 1e-4 } else { 1e-2 };
    // With so many cases that little is overfitted, neighbouring penalties do equally well.
    let fine_above = if cases_per_feature > 100.0 { f64::INFINITY } else { 1e-2 * pull };
    let next = |&last: &f64| Some(last * if last > fine_above { STEP } else { STRIDE });
    successors(Some(STEP * largest), next).take_while(|&penalty| penalty >= smallest).collect()
}

/// The place of the first least value, or 0 if there are none.
fn least(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
