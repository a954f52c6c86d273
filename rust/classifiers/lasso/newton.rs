//! Newton's method for the penalised loss, on a few of the features.

use fearless_simd::{f64x8, prelude::*};
use fearless_simd_macros::simd;

use super::quadratic::{Quadratic, Term, minimise};
use super::vector::{Kernels, Vector};
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::sampling::layout::TILE;
use crate::simd::sigmoid;

const MAX_STEPS: usize = 500;
const MAX_HALVINGS: usize = 60;

pub struct Loss<'a> {
    pub cases: usize,
    pub signs: &'a Vector,
    /// Each case's weight. They sum to 1.
    pub shares: Vector,
}

/// Each case's log-odds, and the first and second derivatives of the loss by them.
#[derive(Clone)]
pub struct Point {
    pub log_odds: Vector,
    pub residuals: Vector,
    curvatures: Vector,
}

#[simd]
pub fn evaluate<S: Simd>(simd: S, loss: &Loss, log_odds: Vector) -> Point {
    let [mut residuals, mut curvatures] = [loss.cases; 2].map(Vector::zeros);
    for tile in 0..log_odds.0.len() {
        for at in (0..TILE).step_by(S::f64s::LEN) {
            let lanes = at..at + S::f64s::LEN;
            let sign = S::f64s::from_slice(simd, &loss.signs.0[tile].0[lanes.clone()]);
            let share = S::f64s::from_slice(simd, &loss.shares.0[tile].0[lanes.clone()]);
            let margin = sign * S::f64s::from_slice(simd, &log_odds.0[tile].0[lanes.clone()]);
            // The bounds keep products clear of subnormal numbers, which are slow.
            let error = sigmoid(simd, -margin.max(-30.0).min(100.0));
            (-sign * share * error).store_slice(&mut residuals.0[tile].0[lanes.clone()]);
            (share * error * (-error + 1.0)).store_slice(&mut curvatures.0[tile].0[lanes]);
        }
    }
    Point { log_odds, residuals, curvatures }
}

/// Moves the terms and the point until no term's violation exceeds `tolerance`.
#[simd]
pub fn converge<S: Simd>(
    simd: S,
    loss: &Loss,
    point: &mut Point,
    terms: &mut [Term],
    are_uncorrelated: bool,
    tolerance: f64,
    interrupt: Interrupt,
) -> Result<(), Failure> {
    for _ in 0..MAX_STEPS {
        let mut is_done = true;
        for term in terms.iter_mut() {
            term.slope = term.column.dot(simd, &point.residuals);
            is_done &= term.violation() <= tolerance;
        }
        if is_done {
            return Ok(());
        }
        let before: Vec<f64> = terms.iter().map(|term| term.weight).collect();
        let Point { residuals, curvatures, .. } = &*point;
        let tolerance = tolerance / 2.0;
        let model = Quadratic { residuals, curvatures, are_uncorrelated, tolerance, interrupt };
        let change = minimise(simd, &model, terms, loss.cases)?;
        let length = advance(simd, loss, point, &change).ok_or(Failure::Diverged)?;
        for (term, before) in terms.iter_mut().zip(before) {
            term.weight = before + length * (term.weight - before);
        }
    }
    Err(Failure::Diverged)
}

/// Takes as much of a step as is sure to lower the objective, and says how much.
///
/// To first order, a share t of the step gains at least t Σ curvature x change². Against that, each
/// case bends back by at most half its greatest curvature on the way, times (t x change)², and by
/// at most t x change x the change in its residual. So the loss itself is never needed.
#[inline(always)]
fn advance<S: Simd>(simd: S, loss: &Loss, point: &mut Point, change: &Vector) -> Option<f64> {
    for length in (0..MAX_HALVINGS).map(|halvings| 0.5f64.powi(halvings as i32)) {
        let mut log_odds = point.log_odds.clone();
        log_odds.add_scaled(simd, length, change);
        let tried = evaluate(simd, loss, log_odds);
        let [mut gained, mut lost] = [f64x8::splat(simd, 0.0); 2];
        for tile in 0..change.0.len() {
            for at in 0..TILE / 8 {
                let eight = {
                    #[inline(always)]
                    |vector: &Vector| vector.0[tile].eight(simd, at)
                };
                let (moved, curvature) = (eight(change) * length, eight(&point.curvatures));
                let crosses = (eight(&point.log_odds) * eight(&tried.log_odds)).simd_lt(0.0);
                let at_ends = curvature.max(eight(&tried.curvatures));
                let greatest = crosses.select(eight(&loss.shares) * 0.25, at_ends);
                let turned = (eight(&tried.residuals) - eight(&point.residuals)) * moved;
                gained += curvature * moved * eight(change);
                lost += (greatest * moved * moved * 0.5).min(turned);
            }
        }
        if lost.reduce_sum() <= 0.95 * gained.reduce_sum() {
            *point = tried;
            return Some(length);
        }
    }
    None
}
