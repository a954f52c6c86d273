//! Ridge regression at eight penalties at once, one in each lane, with exact leave-one-out.
//!
//! With M = U (T + penalty)⁻¹ U', the residuals of a fit with an intercept are R y, where
//!
//! - in the primal, Z'Z = Q T Q', U = Z Q and R = I - M - 11'/n;
//! - in the dual, Z Z' = Q T Q', U = Q and R = penalty M - 11'/n.
//!
//! Leaving out the rows g of one patient gives them the residuals R[g, g]⁻¹ (R y)[g].

use std::array::from_fn;

use fearless_simd::{f64x8, prelude::*};

use super::tridiagonal::Tridiagonal;
use crate::interrupt::{Interrupt, Interrupted};

/// Conjugate gradients stop at this share of the first squared residual.
const TOLERANCE: f64 = 1e-16;
/// The lone rows whose substitutions overlap, since each step of one waits for the step before.
const TOGETHER: usize = 4;

pub struct Problem<'a> {
    pub t: &'a Tridiagonal,
    /// The rows of U.
    pub u: Vec<&'a [f64]>,
    /// The centred labels.
    pub y: &'a [f64],
    pub is_dual: bool,
}

pub struct Path<'a, S: Simd> {
    problem: &'a Problem<'a>,
    /// T + penalty = L D L'. These are L's entries beside its diagonal, and 1 / D.
    factors: Vec<[f64x8<S>; 2]>,
    penalties: f64x8<S>,
    zero: f64x8<S>,
    /// (T + penalty)⁻¹ U' y.
    pub solution: Vec<f64x8<S>>,
}

impl<'a, S: Simd> Path<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, problem: &'a Problem, penalties: [f64; 8]) -> Self {
        let (penalties, zero) = (f64x8::load_array(simd, penalties), f64x8::splat(simd, 0.0));
        let (mut factors, mut inverse) = (Vec::new(), zero);
        for (&diagonal, &beside) in problem.t.diagonal.iter().zip(&problem.t.beside) {
            let lower = inverse * beside;
            inverse = (zero + 1.0) / (penalties + diagonal - lower * beside);
            factors.push([lower, inverse]);
        }
        let mut solution = vec![zero; factors.len()];
        let mut path = Path { problem, factors, penalties, zero, solution: Vec::new() };
        for (i, &label) in problem.y.iter().enumerate() {
            path.add_row(i, zero + label, &mut solution);
        }
        path.solve(&mut solution);
        path.solution = solution;
        path
    }

    /// The sum of squared residuals when each of `patients`, a list of rows, is left out in turn.
    ///
    /// A lone row needs only its diagonal entry of R. Others use conjugate gradients on R[g, g],
    /// which are exact after as many steps as that has distinct eigenvalues: never more than the
    /// features and two.
    #[inline(always)]
    pub fn leave_one_out(
        &self,
        patients: &[&[usize]],
        interrupt: Interrupt,
    ) -> Result<[f64; 8], Interrupted> {
        let (y, zero) = (self.problem.y, self.zero);
        let (mut total, mut work) = (zero, self.solution.clone());
        // For each of a patient's rows: its error so far, residual, direction, and R x direction.
        let mut state: Vec<[f64x8<S>; 4]> = Vec::new();
        let (lone, others): (Vec<&[usize]>, Vec<_>) = patients.iter().partition(|it| it.len() == 1);
        for (index, rows) in lone.concat().chunks(TOGETHER).enumerate() {
            if index % 16 == 0 {
                interrupt()?;
            }
            let diagonals = self.diagonals(from_fn(|at| rows[at % rows.len()]));
            for (&i, diagonal) in rows.iter().zip(diagonals) {
                let residual = self.times_r(i, zero + y[i], &self.solution, zero);
                let error = diagonal.simd_gt(zero).select(residual / diagonal, zero);
                total += error * error;
            }
        }
        for rows in others {
            state.clear();
            let mut size = zero;
            for &i in rows {
                let residual = self.times_r(i, zero + y[i], &self.solution, zero);
                state.push([zero, residual, residual, zero]);
                size += residual * residual;
            }
            let enough = size * TOLERANCE;
            for _ in 0..4 * rows.len().min(work.len() + 2) {
                interrupt()?;
                work.fill(zero);
                let (mut mean, mut curvature, mut next) = (zero, zero, zero);
                for (&i, [_, _, direction, _]) in rows.iter().zip(&state) {
                    self.add_row(i, *direction, &mut work);
                    mean += *direction * (y.len() as f64).recip();
                }
                self.solve(&mut work);
                for (&i, [_, _, direction, image]) in rows.iter().zip(&mut state) {
                    *image = self.times_r(i, *direction, &work, mean);
                    curvature += *direction * *image;
                }
                let step = curvature.simd_gt(zero).select(size / curvature, zero);
                for [error, residual, direction, image] in &mut state {
                    (*error, *residual) = (*error + step * *direction, *residual - step * *image);
                    next += *residual * *residual;
                }
                if !next.simd_gt(enough).any_true() {
                    break;
                }
                let kept = size.simd_gt(zero).select(next / size, zero);
                for [_, residual, direction, _] in &mut state {
                    *direction = kept.mul_add(*direction, *residual);
                }
                size = next;
            }
            for [error, ..] in &state {
                total += *error * *error;
            }
        }
        Ok(total.to_array())
    }

    /// R[i, i] for some rows, by u' (L D L')⁻¹ u = Σ (L⁻¹ u)² / D.
    #[inline(always)]
    fn diagonals(&self, rows: [usize; TOGETHER]) -> [f64x8<S>; TOGETHER] {
        let u = rows.map(|i| &self.problem.u[i][..self.factors.len()]);
        let [mut lasts, mut sums] = [[self.zero; TOGETHER]; 2];
        for (j, &[lower, inverse]) in self.factors.iter().enumerate() {
            for at in 0..TOGETHER {
                lasts[at] = (-lower).mul_add(lasts[at], u[at][j]);
                sums[at] = (lasts[at] * inverse).mul_add(lasts[at], sums[at]);
            }
        }
        let mean = self.zero + (self.problem.y.len() as f64).recip();
        for sum in &mut sums {
            *sum = self.residual(self.zero + 1.0, *sum, mean);
        }
        sums
    }

    /// Adds `weight` times row i of U.
    #[inline(always)]
    fn add_row(&self, i: usize, weight: f64x8<S>, sums: &mut [f64x8<S>]) {
        for (sum, &u) in sums.iter_mut().zip(self.problem.u[i]) {
            *sum = weight.mul_add(u, *sum);
        }
    }

    /// Multiplies by (T + penalty)⁻¹.
    #[inline(always)]
    fn solve(&self, values: &mut [f64x8<S>]) {
        let mut last = self.zero;
        for (value, &[lower, _]) in values.iter_mut().zip(&self.factors) {
            last = (-lower).mul_add(last, *value);
            *value = last;
        }
        let mut below = self.zero;
        for (value, &[lower, inverse]) in values.iter_mut().zip(&self.factors).rev() {
            last = (-below).mul_add(last, *value * inverse);
            (*value, below) = (last, lower);
        }
    }

    /// Row i of R x, given x's `value` there, (T + penalty)⁻¹ U' x, and x's mean.
    #[inline(always)]
    fn times_r(&self, i: usize, value: f64x8<S>, solved: &[f64x8<S>], mean: f64x8<S>) -> f64x8<S> {
        let ((u, last_u), (solved, last)) =
            (self.problem.u[i].as_chunks::<4>(), solved.as_chunks::<4>());
        let mut sums = [self.zero; 4];
        for (u, solved) in u.iter().zip(solved) {
            for k in 0..4 {
                sums[k] = solved[k].mul_add(u[k], sums[k]);
            }
        }
        let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        for (&u, solved) in last_u.iter().zip(last) {
            sum = solved.mul_add(u, sum);
        }
        self.residual(value, sum, mean)
    }

    /// An entry of R x, from that of x, that of M x, and x's mean.
    #[inline(always)]
    fn residual(&self, value: f64x8<S>, image: f64x8<S>, mean: f64x8<S>) -> f64x8<S> {
        if self.problem.is_dual { self.penalties * image - mean } else { value - image - mean }
    }
}
