//! Householder's reduction of a symmetric matrix to Q T Q', with T tridiagonal.
//!
//! It costs a fraction of an eigendecomposition, and serves as well: T + penalty is solved in
//! linear time. Unlike a library's, it can be interrupted.

use std::array::from_fn;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Accum, Mat, Par};
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::classifiers::panels::{Square, WORK_PER_POLL};
use crate::interrupt::{Interrupt, Interrupted};

/// The reflections that are multiplied together.
const BLOCK: usize = 32;

type Eight = [f64; 8];

pub struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// Entry i lies between rows i - 1 and i. The first is 0.
    pub beside: Vec<f64>,
    pub q: Square,
}

impl Tridiagonal {
    /// Each reflection's update is put off until the next one reads the matrix, so that a matrix
    /// too large for the nearest cache is fetched once a step.
    pub fn of(mut matrix: Square, interrupt: Interrupt) -> Result<Self, Interrupted> {
        let (n, width) = (matrix.size, matrix.stride() / 8);
        let (mut diagonal, mut beside) = (vec![0.0; n], vec![0.0; n]);
        let [mut v, mut w, mut next, mut p] = [(); 4].map(|()| vec![[0.0; 8]; width]);
        // Row k of `matrix` gives way to the unit v whose reflection, H = I - 2 v v', clears it.
        // H A H = A - w v' - v w', where w = p - (v'p) v and p = 2 A v.
        for k in 0..n {
            interrupt()?;
            let update = [&v[..], &w];
            matrix.update_and_combine(k..k + 1, update, &v, &mut p);
            let row = &mut matrix.cells[k * width..].as_flattened_mut()[..n];
            diagonal[k] = row[k];
            row[..=k].fill(0.0);
            let length = row.iter().map(|x| x * x).sum::<f64>().sqrt();
            if length > 1e-100 {
                beside[k + 1] = -length.copysign(row[k + 1]);
                let scale = (2.0 * length * (length + row[k + 1].abs())).sqrt().recip();
                row[k + 1] -= beside[k + 1];
                row.iter_mut().for_each(|x| *x *= scale);
            } else {
                row.fill(0.0);
            }
            next.copy_from_slice(&matrix.cells[k * width..][..width]);
            matrix.update_and_combine(k + 1..n, update, &next, &mut p);
            std::mem::swap(&mut v, &mut next);
            std::mem::swap(&mut w, &mut p);
            let (before, w) = w.as_flattened_mut().split_at_mut(k + 1);
            before.fill(0.0);
            let v = &v.as_flattened()[k + 1..];
            let along: f64 = v.iter().zip(&*w).map(|(v, p)| v * p).sum();
            w.iter_mut().zip(v).for_each(|(w, v)| *w -= along * v);
        }
        Ok(Tridiagonal { diagonal, beside, q: product(&matrix, interrupt)? })
    }
}

/// The product of the reflections in some unit rows, a block of them at a time.
///
/// A block V reflects by I - V' S⁻¹ V, where S is the upper triangle of V V' with 1/2 on its diagonal.
fn product(rows: &Square, interrupt: Interrupt) -> Result<Square, Interrupted> {
    let (n, mut q) = (rows.size, Square::zeros(rows.size));
    q.as_matrix_mut().diagonal_mut().fill(1.0);
    let step = (WORK_PER_POLL / (2 * n * n)).clamp(1, BLOCK);
    for first in (0..n).step_by(step).rev() {
        interrupt()?;
        let v = rows.as_matrix().get(first..n.min(first + step), first..);
        let corner = q.as_matrix_mut().get_mut(first.., first..);
        let mut s = Mat::zeros(v.nrows(), v.nrows());
        matmul(&mut s, Accum::Replace, v, v.transpose(), 1.0, Par::Seq);
        s.diagonal_mut().fill(0.5);
        // Transposed, because the rows of a `Square` are what lie together in memory.
        let mut along = Mat::zeros(v.ncols(), v.nrows());
        matmul(
            &mut along,
            Accum::Replace,
            corner.as_ref().transpose(),
            v.transpose(),
            1.0,
            Par::Seq,
        );
        solve_upper_triangular_in_place(s.as_ref(), along.transpose_mut(), Par::Seq);
        matmul(corner, Accum::Add, v.transpose(), along.transpose(), -1.0, Par::Seq);
    }
    Ok(q)
}

impl Square {
    /// Subtracts w v' + v w', and then sets `sums` to 2 A' `next`. It does both over `rows` only,
    /// and leaves out the eights of columns that lie before them.
    fn update_and_combine(
        &mut self,
        rows: Range<usize>,
        update: [&[Eight]; 2],
        next: &[Eight],
        sums: &mut [Eight],
    ) {
        let sums = &mut sums[rows.start / 8..];
        sums.fill([0.0; 8]);
        // Four rows at a time share the loads of the vectors and the store of the sums.
        let rest = rows.end - rows.len() % 4;
        dispatch!(Level::new(), simd => {
            for first in (rows.start..rest).step_by(4) {
                self.pass::<_, 4>(simd, first, update, next, sums);
            }
            for first in rest..rows.end {
                self.pass::<_, 1>(simd, first, update, next, sums);
            }
        });
    }

    /// The same for `N` rows from `first`, in as many of the last columns as there are `sums`.
    #[inline(always)]
    fn pass<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        first: usize,
        [v, w]: [&[Eight]; 2],
        next: &[Eight],
        sums: &mut [Eight],
    ) {
        let (width, count) = (v.len(), sums.len());
        let mut later = self.cells[first * width..].chunks_exact_mut(width);
        let rows: [_; N] = from_fn(|_| &mut later.next().expect("a row")[width - count..][..count]);
        let down = |vector: &[Eight]| -> [f64; N] { from_fn(|n| vector.as_flattened()[first + n]) };
        let (v_down, w_down, weights) = (down(v), down(w), down(next));
        let (v, w) = (&v[width - count..][..count], &w[width - count..][..count]);
        for at in 0..count {
            let (v, w, mut sum) = (load(simd, &v[at]), load(simd, &w[at]), load(simd, &sums[at]));
            for n in 0..N {
                let cells = &mut rows[n][..count][at];
                let updated = w.mul_add(-v_down[n], v.mul_add(-w_down[n], load(simd, cells)));
                updated.store_array(cells);
                sum = updated.mul_add(2.0 * weights[n], sum);
            }
            sum.store_array(&mut sums[at]);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &Eight) -> f64x8<S> {
    f64x8::load_array_ref(simd, values)
}
