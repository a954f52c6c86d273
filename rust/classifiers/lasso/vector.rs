//! Aligned vectors, padded with zeros, so that their kernels have no ragged end.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use fearless_simd::{f64x8, prelude::*};

use crate::sampling::layout::{Strip, TILE};

#[derive(Clone)]
pub struct Vector(pub Vec<Strip>);

impl Index<usize> for Vector {
    type Output = f64;

    #[inline(always)]
    fn index(&self, at: usize) -> &f64 {
        &self.0[at / TILE].0[at % TILE]
    }
}

impl IndexMut<usize> for Vector {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut f64 {
        &mut self.0[at / TILE].0[at % TILE]
    }
}

impl Deref for Vector {
    type Target = [Strip];

    #[inline(always)]
    fn deref(&self) -> &[Strip] {
        &self.0
    }
}

impl DerefMut for Vector {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Strip] {
        &mut self.0
    }
}

impl Vector {
    pub fn zeros(length: usize) -> Self {
        Vector(vec![Strip::default(); length.div_ceil(TILE)])
    }

    #[inline(always)]
    pub fn from_fn(length: usize, value: impl Fn(usize) -> f64) -> Self {
        let mut vector = Vector::zeros(length);
        (0..length).for_each(|at| vector[at] = value(at));
        vector
    }
}

/// Each spells out its vectors. Left to find them, the compiler gathers each from eight strips.
pub trait Kernels {
    fn clear(&mut self);

    fn scale<S: Simd>(&mut self, simd: S, scale: f64);

    fn dot<S: Simd>(&self, simd: S, other: &Self) -> f64;

    /// Four dot products, which fetch this vector only once.
    fn dots<S: Simd>(&self, simd: S, others: [&Self; 4]) -> [f64; 4];

    fn add_scaled<S: Simd>(&mut self, simd: S, scale: f64, other: &Self);

    /// Adds `scale` x a x b to each value.
    fn add_product<S: Simd>(&mut self, simd: S, scale: f64, a: &Self, b: &Self);

    fn set_product<S: Simd>(&mut self, simd: S, a: &Self, b: &Self);
}

impl Kernels for [Strip] {
    #[inline(always)]
    fn clear(&mut self) {
        self.fill(Strip::default());
    }

    #[inline(always)]
    fn scale<S: Simd>(&mut self, simd: S, scale: f64) {
        for x in self {
            for at in 0..TILE / 8 {
                (x.eight(simd, at) * scale).store_slice(&mut x.0[8 * at..][..8]);
            }
        }
    }

    #[inline(always)]
    fn dots<S: Simd>(&self, simd: S, others: [&Self; 4]) -> [f64; 4] {
        let mut sums = [[f64x8::splat(simd, 0.0); 2]; 4];
        let [a, b, c, d] = others;
        for ((((own, a), b), c), d) in self.iter().zip(a).zip(b).zip(c).zip(d) {
            for at in 0..TILE / 8 {
                for (sums, other) in sums.iter_mut().zip([a, b, c, d]) {
                    sums[at % 2] = own.eight(simd, at).mul_add(other.eight(simd, at), sums[at % 2]);
                }
            }
        }
        let mut totals = [0.0; 4];
        for (total, [even, odd]) in totals.iter_mut().zip(sums) {
            *total = (even + odd).reduce_sum();
        }
        totals
    }

    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, other: &Self) -> f64 {
        let mut sums = [f64x8::splat(simd, 0.0); TILE / 8];
        for (a, b) in self.iter().zip(other) {
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = a.eight(simd, at).mul_add(b.eight(simd, at), *sum);
            }
        }
        ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum()
    }

    #[inline(always)]
    fn add_scaled<S: Simd>(&mut self, simd: S, scale: f64, other: &Self) {
        for (a, b) in self.iter_mut().zip(other) {
            for at in 0..TILE / 8 {
                let sum = b.eight(simd, at).mul_add(scale, a.eight(simd, at));
                sum.store_slice(&mut a.0[8 * at..][..8]);
            }
        }
    }

    #[inline(always)]
    fn add_product<S: Simd>(&mut self, simd: S, scale: f64, a: &Self, b: &Self) {
        for ((x, a), b) in self.iter_mut().zip(a).zip(b) {
            for at in 0..TILE / 8 {
                let sum = x.eight(simd, at) + a.eight(simd, at) * scale * b.eight(simd, at);
                sum.store_slice(&mut x.0[8 * at..][..8]);
            }
        }
    }

    #[inline(always)]
    fn set_product<S: Simd>(&mut self, simd: S, a: &Self, b: &Self) {
        for ((x, a), b) in self.iter_mut().zip(a).zip(b) {
            for at in 0..TILE / 8 {
                (a.eight(simd, at) * b.eight(simd, at)).store_slice(&mut x.0[8 * at..][..8]);
            }
        }
    }
}
