//! The binormal likelihood of counts in ordered categories, and Newton's step on it.
//!
//! A cutpoint touches only the two categories beside it, so the information matrix is tridiagonal
//! with a border for a and b, and a step takes linear time.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * FRAC_1_SQRT_2)
}

pub struct Curve {
    pub a: f64,
    pub b: f64,
    pub cutpoints: Vec<f64>,
}

impl Curve {
    pub fn moved(&self, change: &Curve, length: f64) -> Curve {
        let cutpoints = self.cutpoints.iter().zip(&change.cutpoints).map(|(c, d)| c + length * d);
        let (a, b) = (self.a + length * change.a, self.b + length * change.b);
        Curve { a, b, cutpoints: cutpoints.collect() }
    }
}

pub struct Step {
    pub change: Curve,
    /// Twice the rise in log-likelihood that the step promises.
    pub gain: f64,
    pub covariance: [[f64; 2]; 2],
}

/// One class's derivatives with respect to its normal deviate z at one cutpoint.
#[derive(Clone, Copy, Default)]
struct Derivatives {
    gradient: f64,
    information: f64,
    /// The information shared with the next cutpoint.
    coupling: f64,
}

pub struct Likelihood {
    pub curve: Curve,
    /// The log-likelihood.
    pub value: f64,
    classes: [Vec<Derivatives>; 2],
}

impl Likelihood {
    /// `None` unless the cutpoints rise and every count is possible.
    pub fn at(curve: Curve, counts: &[[f64; 2]]) -> Option<Self> {
        if !(curve.b > 0.0 && curve.cutpoints.is_sorted_by(|low, high| low < high)) {
            return None;
        }
        let (low, negatives) = of_class(0.0, 1.0, &curve.cutpoints, counts, 0);
        let (high, positives) = of_class(curve.a, curve.b, &curve.cutpoints, counts, 1);
        let value = low + high;
        value.is_finite().then_some(Self { curve, value, classes: [negatives, positives] })
    }

    /// `None` where the information is not positive definite. Unless `exact`, it leaves out the
    /// curvature of z = b c - a, the only term that can make it so.
    pub fn newton_step(&self, exact: bool) -> Option<Step> {
        let (Curve { b, cutpoints, .. }, [negatives, positives]) = (&self.curve, &self.classes);
        // Eliminating the cutpoints in turn leaves a 2 x 2 system in a and b, as `corner`.
        // Each row is [information with a, information with b, gradient].
        let mut corner = [[0.0; 3]; 2];
        let mut eliminated: Vec<([f64; 3], f64)> = Vec::with_capacity(cutpoints.len());
        let (mut last_row, mut last_ratio, mut last_coupling) = ([0.0; 3], 0.0, 0.0);
        let mut gain = 0.0;
        for (k, (negative, positive)) in negatives.iter().zip(positives).enumerate() {
            let cutpoint = cutpoints[k];
            let (back, previous) =
                k.checked_sub(1).map_or((0.0, 0.0), |j| (positives[j].coupling, cutpoints[j]));
            let next = cutpoints.get(k + 1).unwrap_or(&0.0);
            // dz/da = -1, dz/db = c and dz/dc = b.
            let with_a = -(back + positive.information + positive.coupling);
            let with_b =
                back * previous + positive.information * cutpoint + positive.coupling * next;
            let curvature = if exact { positive.gradient } else { 0.0 };
            let row =
                [b * with_a, b * with_b - curvature, negative.gradient + b * positive.gradient];
            let row: [f64; 3] = std::array::from_fn(|j| row[j] - last_ratio * last_row[j]);
            let pivot =
                negative.information + b * b * positive.information - last_ratio * last_coupling;
            if pivot.is_nan() || pivot <= 0.0 {
                return None;
            }
            let scaled = row.map(|entry| entry / pivot);
            for (j, by_z) in [with_a, with_b, positive.gradient].into_iter().enumerate() {
                corner[0][j] += -by_z - row[0] * scaled[j];
                corner[1][j] += cutpoint * by_z - row[1] * scaled[j];
            }
            gain += row[2] * scaled[2];
            last_coupling = negative.coupling + b * b * positive.coupling;
            (last_row, last_ratio) = (row, last_coupling / pivot);
            eliminated.push((scaled, last_ratio));
        }

        let [[aa, ab, by_a], [_, bb, by_b]] = corner;
        let determinant = aa * bb - ab * ab;
        if !(aa > 0.0 && determinant > 0.0) {
            return None;
        }
        let covariance = [[bb, -ab], [-ab, aa]].map(|row| row.map(|entry| entry / determinant));
        let [a, b] = covariance.map(|row| row[0] * by_a + row[1] * by_b);
        let (mut changes, mut later) = (vec![0.0; cutpoints.len()], 0.0);
        for (change, (scaled, ratio)) in changes.iter_mut().zip(eliminated).rev() {
            later = scaled[2] - scaled[0] * a - scaled[1] * b - ratio * later;
            *change = later;
        }
        let gain = gain + a * by_a + b * by_b;
        Some(Step { change: Curve { a, b, cutpoints: changes }, gain, covariance })
    }
}

/// The log-likelihood of one class, whose deviate at cutpoint c is b c - a, and its derivatives.
fn of_class(
    a: f64,
    b: f64,
    cutpoints: &[f64],
    counts: &[[f64; 2]],
    class: usize,
) -> (f64, Vec<Derivatives>) {
    let mut derivatives = vec![Derivatives::default(); cutpoints.len()];
    let (mut value, mut lower) = (0.0, Edge::at(f64::NEG_INFINITY));
    for (k, count) in counts.iter().map(|category| category[class]).enumerate() {
        let upper = Edge::at(cutpoints.get(k).map_or(f64::INFINITY, |cutpoint| b * cutpoint - a));
        if count > 0.0 {
            let share = upper.share_above(&lower);
            value += count * share.ln();
            let (up, down) = (upper.density / share, lower.density / share);
            if let Some(at_upper) = derivatives.get_mut(k) {
                at_upper.gradient += count * up;
                at_upper.information += count * up * (up + upper.z);
            }
            if let Some(at_lower) = derivatives.get_mut(k.wrapping_sub(1)) {
                at_lower.gradient -= count * down;
                at_lower.information += count * down * (down - lower.z);
                at_lower.coupling = -count * up * down;
            }
        }
        lower = upper;
    }
    (value, derivatives)
}

struct Edge {
    z: f64,
    density: f64,
    /// The smaller tail, which unlike the larger keeps its precision.
    tail: f64,
}

impl Edge {
    fn at(z: f64) -> Self {
        Self { z, density: (-z * z / 2.0).exp() / TAU.sqrt(), tail: normal_cdf(-z.abs()) }
    }

    fn share_above(&self, lower: &Edge) -> f64 {
        if lower.z < 0.0 && self.z > 0.0 {
            1.0 - lower.tail - self.tail
        } else {
            (self.tail - lower.tail).abs()
        }
    }
}
