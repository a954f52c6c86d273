//! The binormal ROC curve by maximum likelihood (Dorfman and Alf), on truth-state runs (LABROC).
//!
//! On a latent scale negatives are N(0, 1) and positives N(a/b, 1/b²). Cutpoints on that scale
//! bound the runs, so the fit depends on the order of the scores alone.

mod likelihood;

use std::f64::consts::SQRT_2;

use crate::interrupt::NEVER;
use crate::ranking::Ranker;
use likelihood::{Curve, Likelihood, normal_cdf};

/// More runs than this are merged with their neighbours, which costs no visible precision.
const MOST_CATEGORIES: usize = 10_000;
const MOST_STEPS: usize = 200;

#[derive(Debug)]
pub struct Binormal {
    pub a: f64,
    pub b: f64,
    pub cutpoints: Vec<f64>,
    /// Of a and b, from the observed information.
    pub covariance: [[f64; 2]; 2],
    /// Without the multinomial constant.
    pub log_likelihood: f64,
}

/// Why there is no fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degenerate {
    /// A class is empty or a score is NaN.
    Unranked,
    /// The classes do not overlap: a is infinite.
    Separated,
    /// No positive lies strictly between two negatives: b = 0 fits exactly.
    Horizontal,
    /// No negative lies strictly between two positives: an infinite b fits exactly.
    Vertical,
    NotConverged,
}

impl Binormal {
    /// The area under the curve.
    pub fn az(&self) -> f64 {
        normal_cdf(self.a / self.b.hypot(1.0))
    }
}

/// The slices may be reordered.
pub fn fit(
    ranker: &mut Ranker,
    negatives: &mut [f64],
    positives: &mut [f64],
) -> Result<Binormal, Degenerate> {
    if !ranker.can_rank(negatives, positives) {
        return Err(Degenerate::Unranked);
    }
    fit_runs(&ranker.runs(negatives, positives, NEVER).map_err(|_| Degenerate::Unranked)?)
}

/// `runs` holds the numbers of negatives and of positives, from the lowest scores up.
pub fn fit_runs(runs: &[[u32; 2]]) -> Result<Binormal, Degenerate> {
    check_overlap(runs)?;
    let merged = |runs: &[[u32; 2]]| [0, 1].map(|c| runs.iter().map(|run| f64::from(run[c])).sum());
    let counts: Vec<[f64; 2]> =
        runs.chunks(runs.len().div_ceil(MOST_CATEGORIES)).map(merged).collect();
    let cases: f64 = counts.as_flattened().iter().sum();

    let mut current =
        Likelihood::at(first_guess(&counts), &counts).ok_or(Degenerate::NotConverged)?;
    for _ in 0..MOST_STEPS {
        let newton = current.newton_step(true);
        if let Some(step) = newton.as_ref().filter(|step| step.gain < 1e-14 * cases) {
            let Curve { a, b, cutpoints } = current.curve.moved(&step.change, 1.0);
            let (covariance, log_likelihood) = (step.covariance, current.value);
            return Ok(Binormal { a, b, cutpoints, covariance, log_likelihood });
        }
        let step = newton.or_else(|| current.newton_step(false)).ok_or(Degenerate::NotConverged)?;
        let least = current.value - 1e-12 * cases; // allows for rounding
        let mut tries = (0..40).filter_map(|halvings| {
            Likelihood::at(current.curve.moved(&step.change, 0.5f64.powi(halvings)), &counts)
        });
        current = tries.find(|next| next.value >= least).ok_or(Degenerate::NotConverged)?;
    }
    Err(Degenerate::NotConverged)
}

fn check_overlap(runs: &[[u32; 2]]) -> Result<(), Degenerate> {
    let span = |class: usize| {
        let held = |run: &[u32; 2]| run[class] > 0;
        runs.iter().position(held).zip(runs.iter().rposition(held)).ok_or(Degenerate::Unranked)
    };
    let (negatives, positives) = (span(0)?, span(1)?);
    let none_inside = |class: usize, (first, last): (usize, usize)| {
        (first + 1..last).all(|run| runs[run][class] == 0)
    };
    if negatives.1 < positives.0 || positives.1 < negatives.0 {
        Err(Degenerate::Separated)
    } else if none_inside(1, negatives) {
        Err(Degenerate::Horizontal)
    } else if none_inside(0, positives) {
        Err(Degenerate::Vertical)
    } else {
        Ok(())
    }
}

/// The curve with b = 1 and about the empirical area, cut at the quantiles of all cases together.
fn first_guess(counts: &[[f64; 2]]) -> Curve {
    let (mut wins, mut sizes) = (0.0, [0.0; 2]);
    for [negatives, positives] in counts {
        wins += positives * (sizes[0] + negatives / 2.0);
        sizes = [sizes[0] + negatives, sizes[1] + positives];
    }
    let area = wins / (sizes[0] * sizes[1]);
    let a = SQRT_2 * 4.91 * (area.powf(0.14) - (1.0 - area).powf(0.14)); // Tukey's rough probit

    // Interpolating on a grid keeps the cutpoints in order, however close they are.
    const SPACING: f64 = 0.25;
    let expected_below = |x: f64| sizes[0] * normal_cdf(x) + sizes[1] * normal_cdf(x - a);
    let mut x = a.min(0.0) - 7.0;
    let (mut left, mut right, mut below) = (0.0, expected_below(x), 0.0);
    let cutpoints = counts[..counts.len() - 1].iter().map(|[negatives, positives]| {
        below += negatives + positives;
        while right < below {
            x += SPACING;
            (left, right) = (right, expected_below(x));
        }
        x - SPACING * (right - below) / (right - left)
    });
    Curve { a, b: 1.0, cutpoints: cutpoints.collect() }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::random::{Purpose, below, stream};

    #[test]
    fn ratings_of_hanley_and_mcneil_match_r() {
        let fit = fit_runs(&[[33, 3], [6, 2], [6, 2], [11, 11], [2, 33]]).unwrap();
        assert!((fit.a - 1.656_782_2).abs() < 1e-6 && (fit.b - 0.713_002_2).abs() < 1e-6);
        assert!((fit.covariance[0][1] - 0.047_279_4).abs() < 1e-6);
    }

    #[test]
    fn degenerate_data_is_named() {
        let reason = |runs: &[[u32; 2]]| fit_runs(runs).unwrap_err();
        assert_eq!(reason(&[[5, 0], [0, 5]]), Degenerate::Separated);
        assert_eq!(reason(&[[0, 1], [5, 0], [0, 5]]), Degenerate::Horizontal);
        assert_eq!(reason(&[[5, 0], [0, 5], [1, 0]]), Degenerate::Vertical);
        assert_eq!(reason(&[[5, 5]]), Degenerate::Horizontal);
        assert_eq!(reason(&[[5, 0]]), Degenerate::Unranked);
    }

    #[test]
    fn all_other_data_converges() {
        let (mut random, mut ranker) = (stream(0, Purpose::Pool, &[]), Ranker::default());
        let mut fitted = 0;
        for trial in 0..6000 {
            let (shift, log_spread) =
                (random.random_range(-2.0..6.0), random.random_range(-2.5..2.5));
            let mut draw = |mean: f64, spread: f64| -> Vec<f64> {
                let n = 2 + below(&mut random, [8, 30, 400][trial % 3]);
                let scores =
                    (0..n).map(|_| mean + spread * random.sample::<f64, _>(StandardNormal));
                scores.map(|score| if trial % 4 == 0 { score.round() } else { score }).collect()
            };
            let result =
                fit(&mut ranker, &mut draw(0.0, 1.0), &mut draw(shift, f64::exp(log_spread)));
            assert_ne!(result.as_ref().err(), Some(&Degenerate::NotConverged), "trial {trial}");
            fitted += usize::from(result.is_ok());
        }
        assert!(fitted > 2000);
    }
}
