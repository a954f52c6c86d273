//! Minimises the penalties plus a quadratic model of the loss, which is one step of Newton's method.
//!
//! An active-set method does so exactly, however correlated the features are. Its cost grows with
//! the cube of the terms, so many terms first get as much work in coordinate descent.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::seq::SliceRandom;

use super::inverse::Inverse;
use super::vector::{Kernels, Vector};
use crate::interrupt::{Interrupt, Interrupted};
use crate::random::{Purpose, stream};

const FEW_TERMS: usize = 256;
/// The same, among columns that are little correlated.
const FEW_UNCORRELATED_TERMS: usize = 32;
const MAX_EXACT_TERMS: usize = 2048;
const MAX_SWEEPS: usize = 1000;
/// Less work than this is over too soon to be worth a poll for an interrupt.
const STRIPS_PER_POLL: usize = 1000;
/// Keeps the Hessian positive where every case is fitted perfectly.
const LEAST_CURVATURE: f64 = 1e-14;

/// A feature or the intercept. Its weight w costs `l1` |w| + `l2` w² / 2.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub feature: usize,
    pub column: &'a Vector,
    /// The column's standard deviation among the cases that are fitted.
    pub spread: f64,
    pub l1: f64,
    pub l2: f64,
    pub weight: f64,
    /// Of the loss alone.
    pub slope: f64,
}

impl Term<'_> {
    /// The slope of the objective, or at a weight of zero the part of it that `l1` cannot hold.
    #[inline(always)]
    fn pull(&self) -> f64 {
        if self.weight == 0.0 {
            self.slope - self.slope.max(-self.l1).min(self.l1)
        } else {
            self.slope + self.l2 * self.weight + self.l1.copysign(self.weight)
        }
    }

    /// How far the term is from the condition for a minimum.
    #[inline(always)]
    pub fn violation(&self) -> f64 {
        self.pull().abs() / self.spread
    }
}

pub struct Quadratic<'a> {
    /// The first and second derivatives of the loss by each case's log-odds.
    pub residuals: &'a Vector,
    pub curvatures: &'a Vector,
    pub are_uncorrelated: bool,
    pub tolerance: f64,
    pub interrupt: Interrupt<'a>,
}

/// Moves the weights to the minimum, and returns the change in each case's log-odds.
#[simd]
pub fn minimise<S: Simd>(
    simd: S,
    model: &Quadratic,
    terms: &mut [Term],
    cases: usize,
) -> Result<Vector, Interrupted> {
    let (count, mut change) = (terms.len(), Vector::zeros(cases));
    let is_small = count <= MAX_EXACT_TERMS;
    let sweeps = if is_small { count / 8 + count * count / (8 * cases) } else { MAX_SWEEPS };
    let few = if model.are_uncorrelated { FEW_UNCORRELATED_TERMS } else { FEW_TERMS };
    let is_done = count > few && descend(simd, model, terms, &mut change, sweeps)?;
    if is_small && !is_done {
        solve_exactly(simd, model, terms, &mut change)?;
    }
    Ok(change)
}

impl Quadratic<'_> {
    /// The Hessian's diagonal entry. `curved` becomes the column times the curvatures.
    #[inline(always)]
    fn diagonal<S: Simd>(&self, simd: S, term: &Term, curved: &mut Vector) -> f64 {
        curved.set_product(simd, self.curvatures, term.column);
        curved.dot(simd, term.column) + term.l2 + LEAST_CURVATURE * term.spread * term.spread
    }
}

/// Writes the product of `vector` with each listed term's column, at the term's place in `out`.
#[inline(always)]
fn products<S: Simd>(simd: S, terms: &[Term], listed: &[usize], vector: &Vector, out: &mut Vector) {
    let (fours, rest) = listed.as_chunks::<4>();
    for four in fours {
        let columns = four.map(|at| &**terms[at].column);
        four.iter().zip(vector.dots(simd, columns)).for_each(|(&at, product)| out[at] = product);
    }
    for &at in rest {
        out[at] = terms[at].column.dot(simd, vector);
    }
}

/// Coordinate descent, which says whether it converged. It leaves the slopes up to date if not.
#[simd]
fn descend<S: Simd>(
    simd: S,
    model: &Quadratic,
    terms: &mut [Term],
    change: &mut Vector,
    sweeps: usize,
) -> Result<bool, Interrupted> {
    let (mut residuals, mut order) = (model.residuals.clone(), Vec::new());
    for (at, term) in terms.iter().enumerate() {
        order.push((at, term.weight, model.diagonal(simd, term, change).recip()));
    }
    // In a fixed order, correlated features take many times as many sweeps.
    let (mut random, mut is_done) = (stream(0, Purpose::Weights, &[]), false);
    for _ in 0..sweeps {
        (model.interrupt)()?;
        order.shuffle(&mut random);
        is_done = true;
        for &(at, _, reach) in &order {
            let term = &mut terms[at];
            term.slope = term.column.dot(simd, &residuals);
            is_done &= term.pull().abs() <= model.tolerance * term.spread;
            let free = term.weight - (term.slope + term.l2 * term.weight) * reach;
            let weight = free - free.max(-term.l1 * reach).min(term.l1 * reach);
            let step = weight - std::mem::replace(&mut term.weight, weight);
            if step != 0.0 {
                residuals.add_product(simd, step, model.curvatures, term.column);
            }
        }
        if is_done {
            break;
        }
    }
    change.clear();
    for (at, start, _) in order {
        let term = &mut terms[at];
        change.add_scaled(simd, term.weight - start, term.column);
        term.slope = term.column.dot(simd, &residuals);
    }
    Ok(is_done)
}

/// With the signs of the active weights fixed, the minimum solves linear equations. A weight that
/// reaches zero on the way there leaves. On arrival, the term that pulls hardest enters.
#[simd]
fn solve_exactly<S: Simd>(
    simd: S,
    model: &Quadratic,
    terms: &mut [Term],
    change: &mut Vector,
) -> Result<(), Interrupted> {
    let count = terms.len();
    let (mut inverse, mut active) = (Inverse::new(count), Vec::with_capacity(count));
    let [mut row, mut pulls, mut step, mut moved, mut signs] = [count; 5].map(Vector::zeros);
    let mut scratch = change.clone();
    let mut entering: Vec<usize> =
        (0..count).rev().filter(|&at| terms[at].weight != 0.0 || terms[at].l1 == 0.0).collect();
    // Rounding could make a term enter and leave for ever.
    for _ in 0..4 * count {
        while let Some(at) = entering.pop() {
            if active.len() * change.len() >= STRIPS_PER_POLL {
                (model.interrupt)()?;
            }
            let term = &terms[at];
            row[at] = model.diagonal(simd, term, &mut scratch);
            products(simd, terms, &active, &scratch, &mut row);
            let is_determined = inverse.insert(simd, at, &row, &mut step);
            pulls[at] = term.pull();
            if is_determined && step.dot(simd, &pulls).abs() <= model.tolerance * term.spread {
                inverse.remove(at); // a copy of other terms, with nothing to gain
                continue;
            }
            active.push(at);
            signs[at] = if term.weight == 0.0 { -term.slope } else { term.weight }.signum();
            if is_determined {
                break; // its long step puts a term out, before rounding can spoil the inverse
            }
        }
        loop {
            inverse.solve(simd, &pulls, &mut step);
            let (mut length, mut leaving) = (1.0, None);
            for (place, &at) in active.iter().enumerate() {
                let (room, fall) = (terms[at].weight * signs[at], step[at] * signs[at]);
                if terms[at].l1 > 0.0 && fall > 0.0 && room < length * fall {
                    (length, leaving) = (room.max(0.0) / fall, Some(place));
                }
            }
            active.iter().for_each(|&at| terms[at].weight -= length * step[at]);
            moved.add_scaled(simd, -length, &step);
            pulls.scale(simd, 1.0 - length);
            let Some(at) = leaving.map(|place| active.remove(place)) else { break };
            (terms[at].weight, signs[at]) = (0.0, 0.0);
            inverse.remove(at);
        }
        for (at, term) in terms.iter().enumerate() {
            if moved[at] != 0.0 {
                change.add_scaled(simd, moved[at], term.column);
            }
        }
        moved.clear();
        scratch.copy_from_slice(model.residuals);
        scratch.add_product(simd, 1.0, model.curvatures, change);
        let (mut worst, mut next) = (model.tolerance, None);
        for (at, term) in terms.iter_mut().enumerate() {
            if signs[at] == 0.0 {
                term.slope = term.column.dot(simd, &scratch);
                if term.pull().abs() > worst * term.spread {
                    (worst, next) = (term.violation(), Some(at));
                }
            }
        }
        if entering.is_empty() {
            let Some(next) = next else { break };
            entering.push(next);
        }
    }
    Ok(())
}
