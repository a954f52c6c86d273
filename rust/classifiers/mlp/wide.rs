//! Several SIMD vectors used as one, so that their work overlaps and hides each other's latency.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

/// A vector of f32, of any width and instruction set.
pub trait Vector<S: Simd>: SimdFloat<S, Element = f32> {}
impl<S: Simd, F: SimdFloat<S, Element = f32>> Vector<S> for F {}

#[derive(Clone, Copy)]
pub struct Wide<F, const V: usize>(pub [F; V]);

/// Applies an expression to each vector. Closures would not inherit the instruction set.
macro_rules! each {
    ($first:expr, $v:ident => $value:expr) => {{
        let mut result = $first;
        for $v in 0..V {
            result.0[$v] = $value;
        }
        result
    }};
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<F: Copy + $name<Output = F>, const V: usize> $name for Wide<F, V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(self, v => self.0[v].$method(other.0[v]))
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);

impl<S: Simd, F: Vector<S> + ExtractToken<S = S>, const V: usize> Wide<F, V> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Wide([F::splat(simd, value); V])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> f32 {
        self.0[lane / F::LEN][lane % F::LEN]
    }

    pub fn set_lane(&mut self, lane: usize, value: f32) {
        self.0[lane / F::LEN][lane % F::LEN] = value;
    }

    /// The `C` vectors from `first`.
    #[inline(always)]
    pub fn part<const C: usize>(&self, first: usize) -> Wide<F, C> {
        let mut part = Wide([self.0[first]; C]);
        for v in 1..C {
            part.0[v] = self.0[first + v];
        }
        part
    }

    #[inline(always)]
    pub fn set_part<const C: usize>(&mut self, first: usize, part: Wide<F, C>) {
        self.0[first..first + C].copy_from_slice(&part.0);
    }

    /// self x factor + term.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        each!(self, v => self.0[v].mul_add(factor.0[v], term.0[v]))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        each!(self, v => self.0[v].abs())
    }

    #[inline(always)]
    pub fn if_positive(self, then: Self, otherwise: Self) -> Self {
        each!(self, v => self.0[v].simd_gt(0.0).select(then.0[v], otherwise.0[v]))
    }

    /// a (1 - a), the slope of a sigmoid whose value is a.
    #[inline(always)]
    pub fn slope(self) -> Self {
        each!(self, v => (-self.0[v]).mul_add(self.0[v], self.0[v]))
    }

    #[inline(always)]
    pub fn sigmoid(self) -> Self {
        each!(self, v => sigmoid(self.0[v]))
    }
}

/// 1 / (1 + e^-x), within 4e-7. Holding x within ±15 keeps the slope above zero and products of
/// slopes out of the slow subnormal range.
#[inline(always)]
fn sigmoid<S: Simd, F: Vector<S>>(x: F) -> F {
    // Adding this rounds to an integer n and leaves n + 127, the exponent of 2^n, in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    // e^-r = (r² - B r + C) / (r² + B r + C): the Padé form, with B and C fitted on |r| < ln(2) / 2.
    const B: f32 = 6.015_022;
    const C: f32 = 12.030_119;
    let x = x.max(-15.0).min(15.0);
    let rounded = x.mul_add(-std::f32::consts::LOG2_E, ROUNDER);
    let power = F::from_bits(rounded.to_bits() << 23);
    let r = (rounded - ROUNDER).mul_add(std::f32::consts::LN_2, x);
    let (above, below) = ((r - B).mul_add(r, C), (r + B).mul_add(r, C));
    below / power.mul_add(above, below)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{dispatch, f32x4};

    #[test]
    fn sigmoid_matches_the_scalar_formula() {
        for level in crate::simd::levels() {
            for x in (-40_000..40_000).map(|step| step as f32 * 0.001) {
                let ours = dispatch!(level, simd => sigmoid(f32x4::splat(simd, x))[0]);
                let exact = 1.0 / (1.0 + f64::from(-x).exp());
                assert!((f64::from(ours) - exact).abs() < 4e-7 && ours < 1.0, "{x}");
            }
        }
    }
}
