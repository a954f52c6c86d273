//! Follows the fits to several folds from one penalty to the next.
//!
//! Each fit works on the features that it uses and a few that pull hardest to enter. One pass over
//! the table then finds, for all folds, any feature that was wrongly left out.

use faer::Mat;
use fearless_simd::{Level, dispatch};

use super::design::Design;
use super::newton::{Loss, Point, converge, evaluate};
use super::quadratic::Term;
use super::span::Span;
use super::vector::{Kernels, Vector};
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::sampling::layout::TILE;

/// A round takes in this many features, or as many as are in use if that is more.
const CANDIDATES: usize = 24;
/// The violation that a rough fit may leave, as a share of the penalty.
const ROUGH_TOLERANCE: f64 = 0.05;
const EXACT_TOLERANCE: f64 = 1e-10;
/// More than the error of a slope in single precision.
const ROUNDING: f64 = 1e-5;
/// The features whose pulls are compared at once.
const RUN: usize = 16;
/// What a span's column has in place of a feature.
const IN_SPAN: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Rough,
    Exact,
}

/// What the fits to all folds have in common.
pub struct Problem<'a> {
    pub design: &'a Design<'a>,
    pub factors: &'a [f64],
    pub l1_ratio: f64,
    pub interrupt: Interrupt<'a>,
}

pub struct Fit<'a> {
    loss: Loss<'a>,
    point: Point,
    /// The intercept, and the features that are worked on.
    terms: Vec<Term<'a>>,
    spreads: Vec<f64>,
    /// 1 / (spread x factor), or 0 for a feature that is constant or unpenalised.
    scales: Vec<f32>,
    /// For each feature, the L1 penalty under which it would enter, as of the last pass. It is
    /// negative for a feature that is constant or among the terms.
    pulls: Vec<f32>,
    /// While it is set, its columns are the last terms, in place of all penalised features.
    span: Option<&'a Span>,
}

impl<'a> Problem<'a> {
    /// For each of `folds`, the fit to the other cases with only the unpenalised features.
    pub fn start(&self, folds: &[Option<usize>]) -> Result<Vec<Fit<'a>>, Failure> {
        let (design, mut fits) = (self.design, Vec::new());
        for &fold in folds {
            let (shares, spreads) = design.without(fold);
            let loss = Loss { cases: design.cases(), signs: &design.signs, shares };
            let zeros = Vector::zeros(design.cases());
            let point = dispatch!(Level::new(), simd => evaluate(simd, &loss, zeros));
            let sizes = spreads.iter().zip(self.factors).map(|(spread, factor)| spread * factor);
            let scales = sizes.map(|size| if size > 0.0 { size.recip() as f32 } else { 0.0 });
            let free =
                (0..design.features()).filter(|&j| self.factors[j] == 0.0 && spreads[j] > 0.0);
            let mut terms = vec![self.term(design.features(), 1.0)];
            terms.extend(free.map(|feature| self.term(feature, spreads[feature])));
            let (scales, pulls) = (scales.collect(), Vec::new());
            let mut fit = Fit { loss, point, terms, scales, spreads, pulls, span: None };
            self.converge(&mut fit, 0.0, ROUNDING / 100.0)?;
            fits.push(fit);
        }
        self.screen(&mut fits.iter_mut().collect::<Vec<_>>());
        Ok(fits)
    }

    /// Moves each fit to its minimum under `penalty`.
    pub fn solve(&self, fits: &mut [Fit<'a>], penalty: f64, to: Precision) -> Result<(), Failure> {
        let l1 = penalty * self.l1_ratio;
        // With little L1, the tolerance follows the ridge part, but stays small beside any slope.
        let rough = ROUGH_TOLERANCE * l1.max(0.1 * penalty.min(0.1));
        // An exact fit works on every feature that single precision cannot rule out.
        let (tolerance, entry) = match to {
            Precision::Rough => (rough.max(EXACT_TOLERANCE), l1 + rough),
            Precision::Exact => (EXACT_TOLERANCE, 0.999 * l1 - ROUNDING),
        };
        let (spanned, mut unsettled): (Vec<_>, _) =
            fits.iter_mut().partition(|it| it.span.is_some());
        for fit in spanned {
            (self.interrupt)()?;
            self.converge(fit, penalty, tolerance)?;
        }
        for fit in &mut unsettled {
            let is_idle = |term: &mut Term| term.weight == 0.0 && self.factor(term) > 0.0;
            for term in fit.terms.extract_if(.., is_idle) {
                fit.pulls[term.feature] = term.slope.abs() as f32 * fit.scales[term.feature];
            }
        }
        while !unsettled.is_empty() {
            (self.interrupt)()?;
            for fit in &mut unsettled {
                self.take_in(fit, entry.min(l1));
                self.converge(fit, penalty, tolerance)?;
            }
            self.screen(&mut unsettled);
            unsettled.retain(|fit| !fit.outsiders(entry).is_empty());
        }
        Ok(())
    }

    /// Makes a fit that has just started work on a span's columns.
    pub fn enter(&self, fit: &mut Fit<'a>, span: &'a Span) {
        let intercept = fit.terms[0];
        let term = |column| Term { feature: IN_SPAN, column, weight: 0.0, ..intercept };
        fit.terms.extend(span.columns.iter().map(term));
        fit.span = Some(span);
    }

    /// Puts the features back in place of any span's columns, with the weights that match theirs.
    pub fn leave(&self, fit: &mut Fit<'a>) {
        let Some(span) = fit.span.take() else { return };
        let columns = fit.terms.drain(fit.terms.len() - span.columns.len()..);
        let weights = Vec::from_iter(columns.map(|term| term.weight));
        for (j, weight) in
            span.on_features(self.design, &weights, self.interrupt).into_iter().enumerate()
        {
            if fit.scales[j] > 0.0 {
                fit.terms.push(Term { weight, ..self.term(j, fit.spreads[j]) });
            }
        }
        fit.pulls.fill(-1.0);
        // Made afresh, the log-odds let the next solution correct any rounding on the way here.
        let mut log_odds = Vector::zeros(self.design.cases());
        fit.point = dispatch!(Level::new(), simd => {
            for term in &fit.terms {
                log_odds.add_scaled(simd, term.weight, term.column);
            }
            evaluate(simd, &fit.loss, log_odds)
        });
    }

    fn term(&self, feature: usize, spread: f64) -> Term<'a> {
        let column = self.design.column(feature);
        Term { feature, column, spread, l1: 0.0, l2: 0.0, weight: 0.0, slope: 0.0 }
    }

    fn factor(&self, term: &Term) -> f64 {
        self.factors.get(term.feature).copied().unwrap_or((term.feature == IN_SPAN).into())
    }

    fn take_in(&self, fit: &mut Fit<'a>, least_pull: f64) {
        let mut candidates = fit.outsiders(least_pull);
        let most = if self.l1_ratio > 0.0 { CANDIDATES.max(fit.terms.len()) } else { usize::MAX };
        if candidates.len() > most {
            // Floats that are not negative sort as their bits do.
            candidates.select_nth_unstable_by_key(most, |&j| (!fit.pulls[j].to_bits(), j));
            candidates.truncate(most);
        }
        fit.terms.extend(candidates.iter().map(|&j| self.term(j, fit.spreads[j])));
    }

    fn converge(&self, fit: &mut Fit, penalty: f64, tolerance: f64) -> Result<(), Failure> {
        let Fit { loss, point, terms, span, .. } = fit;
        for term in terms.iter_mut() {
            let own = penalty * self.factor(term) * term.spread;
            (term.l1, term.l2) = (own * self.l1_ratio, own * (1.0 - self.l1_ratio) * term.spread);
        }
        dispatch!(Level::new(), simd => {
            converge(simd, loss, point, terms, span.is_some(), tolerance, self.interrupt)
        })
    }

    fn screen(&self, fits: &mut [&mut Fit]) {
        let (cases, features) = (self.design.cases(), self.design.features());
        // On a narrow table, every feature is soon worked on.
        if fits.iter().all(|fit| fit.terms.len() > features) {
            return fits.iter_mut().for_each(|fit| fit.pulls = vec![-1.0; features]);
        }
        let mut residuals = Mat::zeros(cases, fits.len());
        for (at, fit) in fits.iter().enumerate() {
            let Fit { point, loss, terms, .. } = &**fit;
            let tiles = point.residuals.iter().zip(&*loss.shares);
            for (rough, (exact, shares)) in
                residuals.col_as_slice_mut(at).chunks_mut(TILE).zip(tiles)
            {
                // Taking out the intercept's slope centres each feature on the fold's own mean.
                for (rough, (exact, share)) in rough.iter_mut().zip(exact.0.iter().zip(&shares.0)) {
                    *rough = (exact - terms[0].slope * share) as f32;
                }
            }
        }
        let slopes = self.design.rough_slopes(&residuals);
        for (at, fit) in fits.iter_mut().enumerate() {
            let pulls = slopes.col_as_slice(at).iter().zip(&fit.scales);
            fit.pulls.clear();
            let pull =
                |(slope, &scale): (&f32, _)| if scale > 0.0 { slope.abs() * scale } else { -1.0 };
            fit.pulls.extend(pulls.map(pull));
            fit.terms[1..].iter().for_each(|term| fit.pulls[term.feature] = -1.0);
        }
    }
}

impl Fit<'_> {
    /// The L1 penalty under which the first feature would enter a fit that has just started.
    pub fn strongest_pull(&self) -> f64 {
        self.pulls.iter().copied().fold(0.0, f32::max).into()
    }

    /// The features that are not worked on, and pull harder than `least`.
    fn outsiders(&self, least: f64) -> Vec<usize> {
        let (mut found, least) = (Vec::new(), (least as f32).max(0.0));
        // Most runs of features hold none, and that is quick to see.
        for (run, pulls) in self.pulls.chunks(RUN).enumerate() {
            if pulls.iter().fold(false, |any, &pull| any | (pull >= least)) {
                let features = (RUN * run..).zip(pulls);
                found.extend(features.filter_map(|(j, &pull)| (pull >= least).then_some(j)));
            }
        }
        found
    }

    /// The weighted deviance of some cases. As in glmnet, no risk counts as beyond 1e-5 from 0 or
    /// 1, so that one outlier cannot choose the penalty.
    pub fn deviance(&self, cases: &[(usize, f64)]) -> f64 {
        let inverse_risk = |&(case, _): &(usize, f64)| {
            let margin = self.loss.signs[case] * self.point.log_odds[case];
            (1.0 + (-margin).exp()).clamp(1.0 / (1.0 - 1e-5), 1e5)
        };
        // One log serves for as many cases of equal weight as can be multiplied safely.
        let runs = cases.chunk_by(|a, b| a.1 == b.1).flat_map(|alike| alike.chunks(60));
        runs.map(|run| 2.0 * run[0].1 * run.iter().map(inverse_risk).product::<f64>().ln()).sum()
    }

    /// The weights on z-scores, with the intercept last.
    pub fn weights(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.spreads.len() + 1];
        self.terms.iter().for_each(|term| weights[term.feature] = term.weight);
        weights
    }
}
