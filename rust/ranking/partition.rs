//! Moves scores to either side, four at a time and without a branch.

use fearless_simd::{Level, dispatch, f64x4, prelude::*, u8x32};
use fearless_simd_macros::simd;

/// Byte shuffles, indexed by two 4-bit masks. Lanes of the low mask go to the front in order, and
/// those of the high mask to the back in reverse.
#[repr(align(32))]
struct Shuffles([[u8; 32]; 256]);

static SHUFFLES: Shuffles = {
    let mut shuffles = [[0; 32]; 256];
    let mut entry = 0;
    while entry < 256 * 32 {
        let (masks, lane, byte) = (entry / 32, entry / 8 % 4, entry % 8);
        let earlier = (1 << lane) - 1;
        if masks >> lane & 1 == 1 {
            shuffles[masks][8 * (masks & earlier).count_ones() as usize + byte] =
                (entry % 32) as u8;
        } else if masks >> (4 + lane) & 1 == 1 {
            let target = 3 - (masks >> 4 & earlier).count_ones() as usize;
            shuffles[masks][8 * target + byte] = (entry % 32) as u8;
        }
        entry += 1;
    }
    Shuffles(shuffles)
};

#[inline(always)]
fn to_sides<S: Simd>(scores: f64x4<S>, front: u64, back: u64) -> f64x4<S> {
    scores.swizzle_dyn(SHUFFLES.0[(front | back << 4) as usize % 256])
}

/// Returns the scores below `pivot` in their order, how many equal it, and those above in reverse.
#[inline(always)]
pub fn about<'a, S: Simd>(
    simd: S,
    scores: &'a mut [f64],
    pivot: f64,
    spare: &mut Vec<f64>,
) -> (&'a mut [f64], usize, &'a mut [f64]) {
    let n = scores.len();
    if spare.len() < n {
        *spare = vec![0.0; n]; // unlike `resize`, this touches no page that stays unused
    }
    let unused = spare.len() - n;
    let spare = &mut spare[unused..];
    let (mut low, mut high) = (0, n);
    for first in (0..n / 4).map(|i| 4 * i) {
        let four = f64x4::from_slice(simd, &scores[first..first + 4]);
        let (below, above) = (four.simd_lt(pivot).to_bitmask(), four.simd_gt(pivot).to_bitmask());
        let sided = to_sides(four, below, above);
        sided.store_slice(&mut scores[low..low + 4]);
        sided.store_slice(&mut spare[high - 4..high]);
        low += below.count_ones() as usize;
        high -= above.count_ones() as usize;
    }
    for i in n - n % 4..n {
        let score = scores[i];
        (scores[low], spare[high - 1]) = (score, score);
        low += usize::from(score < pivot);
        high -= usize::from(score > pivot);
    }
    scores[low..high].fill(pivot);
    let (rest, above) = scores.split_at_mut(high);
    above.copy_from_slice(&spare[high..]);
    (&mut rest[..low], high - low, above)
}

/// Copies the negatives to the front of `buffer` and the positives, in reverse, to its back, and
/// returns the number of negatives. A label other than 0 is positive.
pub fn split_classes(labels: &[u8], scores: &[f64], buffer: &mut [f64]) -> usize {
    dispatch!(Level::new(), simd => negatives_first(simd, labels, scores, buffer))
}

#[simd]
fn negatives_first<S: Simd>(simd: S, labels: &[u8], scores: &[f64], buffer: &mut [f64]) -> usize {
    let (mut low, mut high) = (0, buffer.len());
    // Stopping 4 short of the end keeps the two stores from overlapping.
    let whole = scores.len().saturating_sub(4) / 32 * 32;
    for (labels, scores) in labels[..whole].chunks_exact(32).zip(scores.chunks_exact(32)) {
        let negative = u8x32::from_slice(simd, labels).simd_eq(0).to_bitmask();
        for (i, four) in scores.chunks_exact(4).enumerate() {
            let negative = negative >> (4 * i) & 15;
            let sided = to_sides(f64x4::from_slice(simd, four), negative, negative ^ 15);
            sided.store_slice(&mut buffer[low..low + 4]);
            sided.store_slice(&mut buffer[high - 4..high]);
            low += negative.count_ones() as usize;
            high -= 4 - negative.count_ones() as usize;
        }
    }
    for (&label, &score) in labels[whole..].iter().zip(&scores[whole..]) {
        (buffer[low], buffer[high - 1]) = (score, score);
        low += usize::from(label == 0);
        high -= usize::from(label != 0);
    }
    low
}
