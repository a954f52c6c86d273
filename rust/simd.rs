//! Vector functions that the SIMD library lacks.

use fearless_simd::prelude::*;

/// 1 / (1 + e^-x) to double precision, in the tails too. It keeps its value past |x| = 700.
#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    // Adding this rounds to an integer n and leaves n + 1023, the exponent of 2^n, in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0 + 1023.0;
    let splat = |value| S::f64s::splat(simd, value);
    let x = x.max(-700.0).min(700.0);
    let rounded = x.mul_add(-std::f64::consts::LOG2_E, ROUNDER);
    let power = S::f64s::from_bits(rounded.to_bits() << 52);
    // e^-x = 2^n e^-r, and e^-r = (even - odd) / (even + odd) is its (5, 5) Padé approximant.
    let r = (rounded - ROUNDER).mul_add(std::f64::consts::LN_2, x);
    let square = r * r;
    let even = square.mul_add(splat(30.0), 3360.0).mul_add(square, 30240.0);
    let odd = (square + 420.0).mul_add(square, 15120.0) * r;
    (even + odd) / power.mul_add(even - odd, even + odd)
}

/// Every instruction set that this processor runs, so that tests cover each.
#[cfg(test)]
pub fn levels() -> Vec<fearless_simd::Level> {
    let best = fearless_simd::Level::new();
    #[cfg(target_arch = "x86_64")]
    return [
        best.as_sse2().map(Simd::level),
        best.as_sse4_2().map(Simd::level),
        best.as_avx2().map(Simd::level),
        best.as_avx512().map(Simd::level),
    ]
    .into_iter()
    .flatten()
    .collect();
    #[cfg(not(target_arch = "x86_64"))]
    vec![best]
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::dispatch;

    fn one_sigmoid<S: Simd>(simd: S, x: f64) -> f64 {
        sigmoid(simd, S::f64s::splat(simd, x))[0]
    }

    #[test]
    fn sigmoid_matches_the_scalar_formula() {
        for level in levels() {
            for x in (-7000..7000).map(|step| f64::from(step) * 0.0999) {
                let ours = dispatch!(level, simd => one_sigmoid(simd, x));
                assert!((ours * (1.0 + (-x).exp()) - 1.0).abs() < 1e-13, "{x}");
            }
        }
    }
}
