//! Ridge regression of the labels -1 and 1 on z-scores, tuned by exact leave-one-patient-out.
//!
//! It works on the smaller of the two Gram matrices, so its time is linear in the larger of the
//! counts of cases and features.

mod path;
mod tridiagonal;

use std::array::from_fn;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use serde::Deserialize;

use super::panels::Panels;
use super::quadric::Quadric;
use super::standardise::Standardiser;
use super::{Classifier, Fitted, dot, penalty_factors};
use crate::failure::Failure;
use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::training::TrainingSet;
use path::{Path, Problem};
use tridiagonal::Tridiagonal;

#[derive(Deserialize)]
pub struct Ridge {
    /// `None` tunes it.
    penalty: Option<f64>,
    /// Each feature's share of the penalty, if they differ.
    penalty_factors: Option<Vec<f64>>,
}

impl Classifier for Ridge {
    fn fit(&self, training: TrainingSet, interrupt: Interrupt) -> Result<Fitted, Failure> {
        let ([negatives, positives], p) = (training.counts(), training.features());
        let n = negatives + positives;
        let mut standardiser = dispatch!(Level::new(), _ => Standardiser::fit(training));
        let varying = standardiser.gain.iter().filter(|&&gain| gain > 0.0).count().max(1) as f64;
        // The Gram matrix's eigenvalues average the number of features, so the penalties tried run
        // from a thousandth of that to a hundred times it.
        let tried: [f64; 16] = from_fn(|k| varying * 10f64.powf(k as f64 / 3.0 - 3.0));
        // Stretching a feature lowers its penalty. One with none is left shrunk by under 1e-4.
        let least = 1e-4 * (n as f64 / self.penalty.unwrap_or(tried[15])).min(1.0);
        let factors = penalty_factors(self.penalty_factors.as_deref(), p);
        for (gain, factor) in standardiser.gain.iter_mut().zip(factors) {
            *gain /= if factor > 0.0 { factor } else { least }.sqrt();
        }
        let cases = &Vec::from_iter(training.rows());
        let z = Panels { cases, standardiser: &standardiser, interrupt };
        let mean = (positives as f64 - negatives as f64) / n as f64;
        let y: Vec<f64> = (0..n).map(|i| if i < negatives { -1.0 } else { 1.0 } - mean).collect();

        let (is_dual, t) = (z.is_wide(), Tridiagonal::of(z.gram()?, interrupt)?);
        let rotated = if is_dual { Vec::new() } else { z.times(&t.q)? };
        let u = match is_dual {
            true => (0..n).map(|i| t.q.row(i)).collect(),
            false => rotated.chunks_exact(p).collect(),
        };
        let problem = Problem { t: &t, u, y: &y, is_dual };
        let penalty = match self.penalty {
            Some(penalty) => penalty,
            None => {
                dispatch!(Level::new(), simd => tune(simd, &problem, tried, training, interrupt))?
            }
        };
        let solution: Vec<f64> = dispatch!(Level::new(), simd => {
            Path::new(simd, &problem, [penalty; 8]).solution.iter().map(|lanes| lanes[0]).collect()
        });
        let mut linear: Vec<f64> = (0..t.q.size).map(|i| dot(t.q.row(i), &solution)).collect();
        if is_dual {
            linear = z.combine(&linear);
        }
        linear.push(mean);
        standardiser.absorb(&mut linear, &training.pool.layout().centre);
        if !linear.iter().all(|weight| weight.is_finite()) {
            return Err(Failure::Diverged);
        }
        let bias = linear.remove(p);
        let mut fitted = Fitted::new(Quadric { bias, linear, quadratic: Vec::new() });
        fitted.details = fitted.details.with("penalty", [penalty]);
        Ok(fitted)
    }
}

/// The penalty with the least leave-one-out error. Of equals, it is the largest.
#[simd]
fn tune<S: Simd>(
    simd: S,
    problem: &Problem,
    tried: [f64; 16],
    training: TrainingSet,
    interrupt: Interrupt,
) -> Result<f64, Interrupted> {
    let mut rows: Vec<usize> = (0..training.counts().iter().sum()).collect();
    let patients = training.groups().map(|groups| groups.concat());
    let patient = |&row: &usize| patients.as_ref().map_or(row, |ids| ids[row] as usize);
    rows.sort_by_key(patient);
    let patients: Vec<&[usize]> = rows.chunk_by(|a, b| patient(a) == patient(b)).collect();
    let mut errors = Vec::new();
    for &penalties in tried.as_chunks().0 {
        errors.extend(Path::new(simd, problem, penalties).leave_one_out(&patients, interrupt)?);
    }
    let best = errors.iter().zip(tried).rev().min_by(|a, b| a.0.total_cmp(b.0));
    Ok(best.map_or(0.0, |(_, penalty)| penalty))
}
