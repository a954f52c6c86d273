//! Imputation and feature selection, learnt from training cases alone.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::pool::{Pool, Selection};

pub struct Preprocessing {
    /// The features kept, in ascending order.
    pub columns: Vec<usize>,
    /// For each, the training mean that stands in for a missing value.
    pub fill: Vec<f64>,
}

/// For each feature, the count, sum and sum of squares of the values present, about an origin.
struct Sums([Vec<f64>; 3]);

impl Preprocessing {
    /// Keeps the `select` features with the largest two-sample t statistics, or else all.
    pub fn fit(pool: &Pool, training: Selection, select: Option<usize>) -> Self {
        let origin = first_values(pool, training);
        let [Sums([n0, sum0, squares0]), Sums([n1, sum1, squares1])] = [0, 1].map(
            |class| dispatch!(Level::new(), simd => sums(simd, pool, class, training[class], &origin)),
        );
        let mut columns: Vec<usize> = (0..pool.features()).collect();
        if let Some(select) = select.filter(|&select| select < columns.len()) {
            let squared_t = |i: usize| {
                let (n, means) = (n0[i] + n1[i], [sum0[i] / n0[i], sum1[i] / n1[i]]);
                let scatter = squares0[i] + squares1[i] - sum0[i] * means[0] - sum1[i] * means[1];
                let variance = scatter.max(0.0) / (n - 2.0) * n / (n0[i] * n1[i]);
                // `max` ranks NaN, from a constant or absent feature, last.
                ((means[1] - means[0]).powi(2) / variance).max(-1.0)
            };
            let scores: Vec<f64> = (0..pool.features()).map(squared_t).collect();
            columns.select_nth_unstable_by(select, |&a, &b| {
                scores[b].total_cmp(&scores[a]).then(a.cmp(&b))
            });
            columns.truncate(select);
            columns.sort_unstable();
        }
        let mean = |&i: &usize| origin[i] + (sum0[i] + sum1[i]) / (n0[i] + n1[i]).max(1.0);
        Preprocessing { fill: columns.iter().map(mean).collect(), columns }
    }

    /// Transforms cases that have `features` values each.
    pub fn apply(&self, cases: &[f64], features: usize) -> Vec<f64> {
        let mut kept = Vec::with_capacity(cases.len() / features * self.columns.len());
        for case in cases.chunks_exact(features) {
            let filled = |(x, &fill): (f64, &f64)| if x.is_nan() { fill } else { x };
            if self.columns.len() == features {
                kept.extend(case.iter().copied().zip(&self.fill).map(filled));
            } else {
                kept.extend(self.columns.iter().map(|&at| case[at]).zip(&self.fill).map(filled));
            }
        }
        kept
    }

    pub fn apply_to_pool(&self, pool: &Pool) -> Pool {
        let values = [0, 1].map(|class| self.apply(pool.values(class), pool.features()));
        pool.with_values(self.columns.len(), values)
    }
}

/// Each feature's first training value, or 0. Sums about it do not lose precision to an offset.
fn first_values(pool: &Pool, training: Selection) -> Vec<f64> {
    let first = |feature: usize| {
        let cases = (0..2).flat_map(|c| training[c].iter().map(move |&at| pool.case(c, at)));
        cases.map(|case| case[feature]).find(|x| !x.is_nan()).unwrap_or(0.0)
    };
    (0..pool.features()).map(first).collect()
}

#[simd]
fn sums<S: Simd>(_: S, pool: &Pool, class: usize, cases: &[u32], origin: &[f64]) -> Sums {
    let [mut counts, mut sums, mut squares] = [(); 3].map(|()| vec![0.0; origin.len()]);
    for &position in cases {
        let totals = counts.iter_mut().zip(&mut sums).zip(&mut squares);
        let values = pool.case(class, position).iter().zip(origin);
        for (((count, sum), square), (x, origin)) in totals.zip(values) {
            let (present, x) = if x.is_nan() { (0.0, 0.0) } else { (1.0, x - origin) };
            *count += present;
            *sum += x;
            *square += x * x;
        }
    }
    Sums([counts, sums, squares])
}
