//! Products with Z, the z-scores of some cases.
//!
//! Z is made one panel at a time, which stays in the cache. Writing the whole of a large Z to
//! memory and reading it back would be slower.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use fearless_simd::{Level, dispatch};

use super::standardise::{Standardiser, sums_about};
use crate::interrupt::{Interrupt, Interrupted};

/// The features of a wide table's panel, or the cases of a tall one's.
const PANEL: usize = 256;
/// Multiply-adds in a matrix product between two polls for an interrupt.
pub const WORK_PER_POLL: usize = 1 << 29;

/// A square matrix, row after row. Zeros fill each row to a multiple of eight.
pub struct Square {
    pub size: usize,
    pub cells: Vec<[f64; 8]>,
}

impl Square {
    pub fn zeros(size: usize) -> Self {
        Square { size, cells: vec![[0.0; 8]; size * size.div_ceil(8)] }
    }

    pub fn stride(&self) -> usize {
        self.size.next_multiple_of(8)
    }

    pub fn as_matrix(&self) -> MatRef<'_, f64> {
        let (size, stride) = (self.size, self.stride());
        MatRef::from_row_major_slice(self.cells.as_flattened(), size, stride).subcols(0, size)
    }

    pub fn as_matrix_mut(&mut self) -> MatMut<'_, f64> {
        let (size, stride) = (self.size, self.stride());
        MatMut::from_row_major_slice_mut(self.cells.as_flattened_mut(), size, stride)
            .subcols_mut(0, size)
    }

    pub fn row(&self, i: usize) -> &[f64] {
        &self.cells.as_flattened()[i * self.stride()..][..self.size]
    }
}

pub struct Panels<'a> {
    pub cases: &'a [&'a [f64]],
    pub standardiser: &'a Standardiser,
    pub interrupt: Interrupt<'a>,
}

impl Panels<'_> {
    pub fn is_wide(&self) -> bool {
        self.features() > self.cases.len()
    }

    /// Z Z' if Z is wide, or else Z'Z.
    pub fn gram(&self) -> Result<Square, Interrupted> {
        use BlockStructure::{Rectangular as Full, TriangularLower as Lower};
        let mut square = Square::zeros(self.features().min(self.cases.len()));
        self.for_each(|_, z| {
            let a = if self.is_wide() { z } else { z.transpose() };
            let sums = square.as_matrix_mut().transpose_mut();
            triangular::matmul(
                sums,
                Lower,
                Accum::Add,
                a,
                Full,
                a.transpose(),
                Full,
                1.0,
                Par::Seq,
            );
        })?;
        let (size, stride, cells) = (square.size, square.stride(), square.cells.as_flattened_mut());
        for i in 0..size {
            (0..i).for_each(|j| cells[i * stride + j] = cells[j * stride + i]);
        }
        Ok(square)
    }

    /// Z Q, row after row, for a Z that is not wide.
    pub fn times(&self, q: &Square) -> Result<Vec<f64>, Interrupted> {
        let (p, mut product) = (q.size, vec![0.0; self.cases.len() * q.size]);
        self.for_each(|cases, z| {
            let rows = &mut product[cases.start * p..cases.end * p];
            let rows = MatMut::from_row_major_slice_mut(rows, cases.len(), p);
            matmul(rows, Accum::Replace, z, q.as_matrix(), 1.0, Par::Seq);
        })?;
        Ok(product)
    }

    /// Z' w.
    pub fn combine(&self, weights: &[f64]) -> Vec<f64> {
        let Standardiser { mean, gain } = self.standardiser;
        let cases = self.cases.iter().copied().zip(weights.iter().copied());
        let sums =
            dispatch!(Level::new(), _ => sums_about(mean, cases, |gap, weight| gap * weight));
        sums.iter().zip(gain).map(|(sum, gain)| sum * gain).collect()
    }

    fn features(&self) -> usize {
        self.standardiser.gain.len()
    }

    /// Cuts Z's longer side into parts, and passes on each with its panel.
    fn for_each(&self, mut take: impl FnMut(Range<usize>, MatRef<f64>)) -> Result<(), Interrupted> {
        let (n, p, mut panel) = (self.cases.len(), self.features(), Vec::new());
        let (long, step) = (n.max(p), (WORK_PER_POLL / n.min(p).pow(2)).clamp(8, PANEL));
        for part in (0..long).step_by(step).map(|first| first..long.min(first + step)) {
            (self.interrupt)()?;
            let (cases, features) =
                if self.is_wide() { (0..n, part.clone()) } else { (part.clone(), 0..p) };
            panel.clear();
            dispatch!(Level::new(), _ => for case in &self.cases[cases.clone()] {
                panel.extend(self.standardiser.apply_to(case, features.clone()));
            });
            take(part, MatRef::from_row_major_slice(&panel, cases.len(), features.len()));
        }
        Ok(())
    }
}
