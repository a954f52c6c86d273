//! Placements by comparing every pair, which is quickest when either class is small.

use fearless_simd::{f64x8, i64x8, prelude::*};

use super::BATCH;

/// Other methods cost about as much per score as this many pairs do.
const PAIRS_PER_SCORE: usize = 26;

pub fn is_quickest(references: usize, queries: usize) -> bool {
    references as u64 * queries as u64 <= PAIRS_PER_SCORE as u64 * (references + queries) as u64
}

/// Adds each query's placement among `references` to `placements`.
#[inline(always)]
pub fn add<S: Simd>(simd: S, references: &[f64], queries: &[f64], placements: &mut [u32; BATCH]) {
    for (first, sums) in (0..queries.len()).step_by(8).zip(placements.as_chunks_mut::<8>().0) {
        let scores = f64x8::simd_from(simd, padded(&queries[first..]));
        let (mut below, mut not_above) = (i64x8::splat(simd, 0), i64x8::splat(simd, 0));
        for &reference in references {
            below -= scores.simd_gt(reference).to_vector(); // a true lane is -1
            not_above -= scores.simd_ge(reference).to_vector();
        }
        for (sum, count) in sums.iter_mut().zip((below + not_above).to_array()) {
            *sum = sum.wrapping_add(count as u32);
        }
    }
}

/// One query's placement.
#[inline(always)]
pub fn one(references: &[f64], query: f64) -> u32 {
    references.iter().map(|&r| u64::from(r < query) + u64::from(r <= query)).sum::<u64>() as u32
}

/// The first `N` scores, with the last repeated if there are fewer.
#[inline(always)]
pub fn padded<const N: usize>(scores: &[f64]) -> [f64; N] {
    match scores.first_chunk() {
        Some(full) => *full,
        None => std::array::from_fn(|lane| scores[lane.min(scores.len() - 1)]),
    }
}
