//! A few columns that stand for all the penalised features of a wide table, when there is no L1 part.
//!
//! With each feature scaled so that all bear the same penalty, the table is A = L Q', where Q has
//! orthonormal columns and no more of them than there are cases. Weights t on L give the same
//! log-odds as weights Q t on A, and cost the same. L is a Cholesky factor of A A'. Pivoting leaves
//! its columns so little correlated that coordinate descent needs few sweeps.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::design::Design;
use super::vector::{Kernels, Vector};
use crate::classifiers::panels::{Panels, Square};
use crate::classifiers::standardise::Standardiser;
use crate::interrupt::{Interrupt, Interrupted};

/// A case adds no column if less than this share of its squared length is its own.
const LEAST_PIVOT: f64 = 1e-13;

#[derive(Default)]
pub struct Span {
    /// The columns of L.
    pub columns: Vec<Vector>,
    /// The case that gave each column. Later columns are zero there.
    pivots: Vec<usize>,
    /// What each z-score is multiplied by to give A. It is 0 for a feature that has no part in A.
    scales: Vec<f64>,
}

impl Span {
    /// For the fit without `fold`. The columns have a value for the held-out cases too.
    pub fn new(
        design: &Design,
        fold: Option<usize>,
        factors: &[f64],
        interrupt: Interrupt,
    ) -> Result<Self, Interrupted> {
        let (shares, spreads) = design.without(fold);
        let sizes = spreads.into_iter().zip(factors).map(|(s, f)| s * f.sqrt());
        let scales = sizes.map(|size| if size > 0.0 { size.recip() } else { 0.0 }).collect();
        let mut span = Span { scales, ..Span::default() };
        let standardiser = &span.standardiser(design);
        let gram = Panels { cases: &design.rows, standardiser, interrupt }.gram()?;
        dispatch!(Level::new(), simd => factor(simd, &gram, &shares, &mut span, interrupt))?;
        Ok(span)
    }

    /// The weights on z-scores that match `weights` on the columns.
    pub fn on_features(&self, design: &Design, weights: &[f64], interrupt: Interrupt) -> Vec<f64> {
        // Q t = A' c, for the c that is zero off the pivots and solves L' c = t.
        let mut by_case = vec![0.0; design.cases()];
        for (at, (column, &pivot)) in self.columns.iter().zip(&self.pivots).enumerate().rev() {
            let later = self.pivots[at + 1..].iter().map(|&case| column[case] * by_case[case]);
            by_case[pivot] = (weights[at] - later.sum::<f64>()) / column[pivot];
        }
        let standardiser = &self.standardiser(design);
        let on_a = Panels { cases: &design.rows, standardiser, interrupt }.combine(&by_case);
        on_a.iter().zip(&self.scales).map(|(weight, scale)| weight * scale).collect()
    }

    /// The one that gives A.
    fn standardiser(&self, design: &Design) -> Standardiser {
        let Standardiser { mean, gain } = &design.standardiser;
        let gain = gain.iter().zip(&self.scales).map(|(gain, scale)| gain * scale).collect();
        Standardiser { mean: mean.clone(), gain }
    }
}

/// Each column comes from the case of which the earlier columns leave most. Cases without a share
/// of the loss give none, since the best weights are a combination of the others.
#[simd]
fn factor<S: Simd>(
    simd: S,
    gram: &Square,
    shares: &Vector,
    Span { columns, pivots, .. }: &mut Span,
    interrupt: Interrupt,
) -> Result<(), Interrupted> {
    let (cases, whole) = (gram.size, |case: usize| gram.row(case)[case]);
    let mut left =
        Vector::from_fn(cases, |case| if shares[case] > 0.0 { whole(case) } else { 0.0 });
    loop {
        interrupt()?;
        let open = (0..cases).filter(|&case| left[case] > LEAST_PIVOT * whole(case));
        let Some(pivot) = open.max_by(|&a, &b| left[a].total_cmp(&left[b])) else { return Ok(()) };
        let (row, length) = (gram.row(pivot), left[pivot].sqrt());
        let mut column = Vector::from_fn(cases, |case| row[case] / length);
        for earlier in &*columns {
            column.add_scaled(simd, -earlier[pivot] / length, earlier);
        }
        pivots.iter().for_each(|&case| column[case] = 0.0);
        column[pivot] = length;
        left.add_product(simd, -1.0, &column, &column);
        left[pivot] = 0.0;
        columns.push(column);
        pivots.push(pivot);
    }
}
