//! Ridge logistic regression on z-scores, by Newton's method with conjugate gradients.
//!
//! It minimises the summed log loss plus |w|² / 2C. No Hessian is formed, so a step costs
//! cases x features however wide the table is.

use faer::{Col, Mat};

use super::Failure;
use super::model::Quadric;
use super::standardise::Standardiser;
use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::pool::{Pool, Selection};

const MAX_STEPS: usize = 200;
const MAX_HALVINGS: usize = 40;
/// Converged when a step promises less than this share of the loss.
const TOLERANCE: f64 = 1e-12;

pub struct Logistic {
    /// 1 / C.
    pub penalty: f64,
}

/// The loss and, for each case, its chance of the wrong class.
struct Fit {
    weights: Col<f64>,
    loss: f64,
    errors: Col<f64>,
}

impl Logistic {
    /// The log-odds about the pool's centre.
    pub fn fit(
        &self,
        pool: &Pool,
        training: Selection,
        interrupt: Interrupt,
    ) -> Result<Result<Quadric, Failure>, Interrupted> {
        let (k, standardiser) = (pool.features(), Standardiser::fit(pool, training));
        // A row per case: its z-scores and a 1, negated for a negative case.
        let mut signed = Mat::zeros(training[0].len() + training[1].len(), k + 1);
        let cases = (0..2).flat_map(|class| training[class].iter().map(move |&at| (class, at)));
        for (row, (class, position)) in signed.row_iter_mut().zip(cases) {
            let values = standardiser.apply(pool.case(class, position)).chain([1.0]);
            row.iter_mut().zip(values).for_each(|(cell, z)| *cell = [-z, z][class]);
        }
        let mut fit = self.evaluate(&signed, Col::zeros(k + 1));
        for _ in 0..MAX_STEPS {
            let descent = signed.transpose() * &fit.errors - self.ridge(&fit.weights);
            let step = self.newton_step(&signed, &fit, &descent, interrupt)?;
            let promised = step.transpose() * &descent;
            if promised <= TOLERANCE * fit.loss {
                let mut linear: Vec<f64> = (fit.weights + step).iter().copied().collect();
                standardiser.absorb(&mut linear, &pool.layout().centre);
                let bias = linear.remove(k);
                return Ok(Ok(Quadric { bias, linear, quadratic: Vec::new() }));
            }
            let better = (0..MAX_HALVINGS).map(|i| 0.5f64.powi(i as i32)).find_map(|length| {
                let tried = self.evaluate(&signed, &fit.weights + &step * length);
                (tried.loss <= fit.loss - 1e-4 * length * promised).then_some(tried)
            });
            let Some(better) = better else { break };
            fit = better;
        }
        Ok(Err(Failure::Diverged))
    }

    /// The penalty's gradient. The intercept, which comes last, goes free.
    fn ridge(&self, weights: &Col<f64>) -> Col<f64> {
        let mut gradient = weights * self.penalty;
        gradient[weights.nrows() - 1] = 0.0;
        gradient
    }

    fn evaluate(&self, signed: &Mat<f64>, weights: Col<f64>) -> Fit {
        let mut errors = signed * &weights;
        let mut loss = 0.5 * (weights.transpose() * self.ridge(&weights));
        for cell in errors.iter_mut() {
            let (margin, tail) = (*cell, (-cell.abs()).exp());
            loss += tail.ln_1p() - margin.min(0.0);
            *cell = if margin > 0.0 { tail } else { 1.0 } / (1.0 + tail);
        }
        Fit { weights, loss, errors }
    }

    /// Solves Hessian x step = `descent`, the more exactly the nearer the minimum is.
    fn newton_step(
        &self,
        signed: &Mat<f64>,
        fit: &Fit,
        descent: &Col<f64>,
        interrupt: Interrupt,
    ) -> Result<Col<f64>, Interrupted> {
        let (mut residual, mut direction) = (descent.clone(), descent.clone());
        let (mut step, mut size) = (Col::zeros(descent.nrows()), descent.squared_norm_l2());
        let enough = size * (size.sqrt() / fit.loss).clamp(1e-8, 0.01);
        for _ in 0..10 * descent.nrows() {
            interrupt()?;
            if size <= enough || size.is_nan() {
                break;
            }
            let mut margins = signed * &direction;
            margins.iter_mut().zip(fit.errors.iter()).for_each(|(m, p)| *m *= p * (1.0 - p));
            let curved = signed.transpose() * margins + self.ridge(&direction);
            let length = size / (direction.transpose() * &curved);
            step += &direction * length;
            residual -= curved * length;
            let previous = std::mem::replace(&mut size, residual.squared_norm_l2());
            direction = &residual + direction * (size / previous);
        }
        Ok(step)
    }
}
