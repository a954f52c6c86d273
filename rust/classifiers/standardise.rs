//! Z-scores, learnt from training cases.

use std::ops::Range;

use crate::sampling::training::TrainingSet;

pub struct Standardiser {
    pub mean: Vec<f64>,
    /// 1 / standard deviation (over n), or 0 for a constant feature, which is then ignored.
    pub gain: Vec<f64>,
}

impl Standardiser {
    #[inline(always)]
    pub fn fit(training: TrainingSet) -> Self {
        let cases = || training.rows().map(|case| (case, ()));
        let count = training.counts().iter().sum::<usize>() as f64;
        let zeros = vec![0.0; training.features()];
        // Sums about the first case are exactly zero for a constant feature.
        let origin = training.rows().next().unwrap_or(&zeros);
        let sums = sums_about(origin, cases(), |gap, ()| gap);
        let mean: Vec<f64> = sums.iter().zip(origin).map(|(sum, o)| o + sum / count).collect();
        let squares = sums_about(&mean, cases(), |gap, ()| gap * gap);
        let gain = |square: &f64| if *square > 0.0 { (count / square).sqrt() } else { 0.0 };
        Standardiser { mean, gain: squares.iter().map(gain).collect() }
    }

    #[inline]
    pub fn apply<'a>(&'a self, case: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.apply_to(case, 0..case.len())
    }

    /// The z-scores of some of a case's features.
    #[inline]
    pub fn apply_to<'a>(
        &'a self,
        case: &'a [f64],
        features: Range<usize>,
    ) -> impl Iterator<Item = f64> {
        let [case, mean, gain] = [case, &self.mean, &self.gain].map(|it| &it[features.clone()]);
        case.iter().zip(mean).zip(gain).map(|((x, mean), gain)| (x - mean) * gain)
    }

    /// Rewrites a node on z-scores (its weights, then its bias) as a node on x - `centre`.
    pub fn absorb(&self, node: &mut [f64], centre: &[f64]) {
        let (weights, bias) = node.split_at_mut(centre.len());
        for (i, weight) in weights.iter_mut().enumerate() {
            *weight *= self.gain[i];
            bias[0] += *weight * (centre[i] - self.mean[i]);
        }
    }
}

/// For each feature, the sum over cases of a `term`. That takes the value less `origin`, and the
/// item that comes with the case.
#[inline(always)]
pub fn sums_about<'a, T: Copy>(
    origin: &[f64],
    cases: impl Iterator<Item = (&'a [f64], T)>,
    term: impl Fn(f64, T) -> f64,
) -> Vec<f64> {
    let (features, cases) = (origin.len(), Vec::from_iter(cases));
    let mut sums = vec![0.0; features];
    // Several cases at a time overlap their fetches from memory, and share the store of the sums.
    let (fours, rest) = cases.as_chunks::<4>();
    for &[(a, of_a), (b, of_b), (c, of_c), (d, of_d)] in fours {
        let values = a.iter().zip(b).zip(c).zip(d);
        for ((sum, o), (((a, b), c), d)) in sums.iter_mut().zip(origin).zip(values) {
            *sum = *sum
                + term(a - o, of_a)
                + term(b - o, of_b)
                + term(c - o, of_c)
                + term(d - o, of_d);
        }
    }
    for &(case, item) in rest {
        for ((sum, o), x) in sums.iter_mut().zip(origin).zip(case) {
            *sum += term(x - o, item);
        }
    }
    sums
}
