//! Placements in constant time each, for references that fit in cache and are smoothly spread.
//!
//! A map that never decreases gives each score a bucket and a 16-bit remainder. A bucket keeps its
//! references' remainders in one vector, so a query needs one comparison. Where the map cannot
//! tell two scores apart, or a bucket is full, the scores themselves are compared.

use fearless_simd::{f32x8, f64x4, i16x16, i32x8, mask8x32, prelude::*};

use super::sample::Sample;
use super::{BATCH, pairs};

const SLOTS: usize = 16;
const MOST_BUCKETS: usize = 1024;
const MOST_REFERENCES: usize = 5 * MOST_BUCKETS / 2;
/// Past these, splitting the scores is quicker than comparing the exceptions.
const MOST_SPILLED: usize = 24;
const MOST_UNRESOLVED: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Remainders([i16; SLOTS]);
const EMPTY: Remainders = Remainders([i16::MAX; SLOTS]);

pub struct Buckets {
    remainders: [Remainders; MOST_BUCKETS],
    /// Each bucket's size while filling; then twice the number of references in lower buckets.
    counts: [u16; MOST_BUCKETS],
    /// References whose buckets were full.
    spilled: Vec<f64>,
    map: Map,
    keys: Keys,
}

impl Default for Buckets {
    fn default() -> Self {
        Self {
            remainders: [EMPTY; MOST_BUCKETS],
            counts: [0; MOST_BUCKETS],
            spilled: Vec::with_capacity(MOST_SPILLED),
            map: Map::default(),
            keys: Keys { buckets: [0; BATCH], remainders: [0; BATCH] },
        }
    }
}

/// Files the references. False if they do not suit buckets.
#[inline(always)]
pub fn fill<S: Simd>(simd: S, table: &mut Buckets, references: &[f64], sample: &Sample) -> bool {
    if references.len() > MOST_REFERENCES {
        return false;
    }
    let n_buckets = (references.len() * 2 / 5 + 16).next_multiple_of(4).min(MOST_BUCKETS);
    let Some(map) = sample.smooth_bulk().and_then(|bulk| Map::new(bulk, n_buckets)) else {
        return false;
    };
    table.map = map;
    table.remainders[..n_buckets].fill(EMPTY);
    table.counts[..n_buckets].fill(0);
    table.spilled.clear();
    for batch in references.chunks(BATCH) {
        map.apply(simd, batch, &mut table.keys);
        for (&score, (bucket, remainder)) in batch.iter().zip(table.keys.iter()) {
            let count = table.counts[bucket];
            if let Some(slot) = table.remainders[bucket].0.get_mut(usize::from(count)) {
                *slot = remainder;
                table.counts[bucket] = count + 1;
            } else if table.spilled.len() < MOST_SPILLED {
                table.spilled.push(score);
            } else {
                return false;
            }
        }
    }
    // One multiplication gives the running sums of four counts.
    const ONES: u64 = 0x0001_0001_0001_0001;
    let mut before = 0;
    for four in table.counts[..n_buckets].as_chunks_mut::<4>().0 {
        let counts = (0..4).map(|i| u64::from(four[i]) << (16 * i)).fold(0, |all, one| all | one);
        let running = counts.wrapping_mul(2 * ONES);
        let sums = (running << 16) + before * ONES;
        *four = std::array::from_fn(|i| (sums >> (16 * i)) as u16);
        before += running >> 48;
    }
    true
}

/// Sets each query's placement, counting from `base`. False if too many are tied with references.
#[inline(always)]
pub fn place<S: Simd>(
    simd: S,
    table: &mut Buckets,
    references: &[f64],
    queries: &[f64],
    base: u32,
    placements: &mut [u32; BATCH],
) -> bool {
    table.map.apply(simd, queries, &mut table.keys);
    let mut closest = i16x16::splat(simd, 0);
    for (placement, (bucket, remainder)) in
        placements[..queries.len()].iter_mut().zip(table.keys.iter())
    {
        let slots = i16x16::load_array_ref(simd, &table.remainders[bucket].0);
        // As a mask of bytes, each reference below the query sets two bits.
        let below = mask8x32::from_vector(slots.simd_lt(remainder).to_vector().bitcast());
        *placement = base + u32::from(table.counts[bucket]) + below.to_bitmask().count_ones();
        closest |= slots.simd_eq(remainder).to_vector();
    }
    if !table.spilled.is_empty() {
        pairs::add(simd, &table.spilled, queries, placements);
    }
    if closest.simd_eq(0).all_true() {
        return true;
    }
    let mut unresolved = 0;
    for ((placement, &query), (bucket, remainder)) in
        placements.iter_mut().zip(queries).zip(table.keys.iter())
    {
        if i16x16::load_array_ref(simd, &table.remainders[bucket].0).simd_eq(remainder).any_true() {
            unresolved += 1;
            if unresolved > MOST_UNRESOLVED {
                return false;
            }
            *placement = base + pairs::one(references, query);
        }
    }
    true
}

struct Keys {
    buckets: [i16; BATCH],
    remainders: [i16; BATCH],
}

impl Keys {
    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, i16)> {
        let buckets = self.buckets.iter().map(|&bucket| bucket as usize % MOST_BUCKETS);
        buckets.zip(self.remainders.iter().copied())
    }
}

/// Linear over the bulk of the scores, which gets the middle half of the buckets, and reciprocal
/// in the tails, so that outliers and infinities need no care. Every step is monotone as rounded.
#[derive(Clone, Copy, Default)]
struct Map {
    scale: f64,
    offset: f64,
    quarter: f32,
}

impl Map {
    #[inline(always)]
    fn new((centre, half_width): (f64, f64), n_buckets: usize) -> Option<Self> {
        let (scale, offset) = (1.0 / half_width, -centre / half_width);
        let quarter = ((n_buckets << 14) - 16) as f32;
        (scale.is_normal() && offset.is_finite()).then_some(Self { scale, offset, quarter })
    }

    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, scores: &[f64], keys: &mut Keys) {
        let outputs =
            keys.buckets.as_chunks_mut().0.iter_mut().zip(keys.remainders.as_chunks_mut().0);
        for (first, (buckets, remainders)) in (0..scores.len()).step_by(16).zip(outputs) {
            let scores: [f64; 16] = pairs::padded(&scores[first..]);
            let (front, back) = (self.key(simd, &scores[..8]), self.key(simd, &scores[8..]));
            simd.saturating_narrow_i32x8(front >> 16, back >> 16).store_array(buckets);
            let (front, back) = ((front & 0xffff) - 0x8000, (back & 0xffff) - 0x8000);
            simd.saturating_narrow_i32x8(front, back).store_array(remainders);
        }
    }

    #[inline(always)]
    fn key<S: Simd>(self, simd: S, scores: &[f64]) -> i32x8<S> {
        let front = f64x4::from_slice(simd, &scores[..4]).mul_add(self.scale, self.offset);
        let back = f64x4::from_slice(simd, &scores[4..]).mul_add(self.scale, self.offset);
        let t = simd.narrow_f64x4(front, back);
        let quarter = f32x8::splat(simd, self.quarter);
        let stretch = quarter * 2.0 - quarter / t.abs().max(1.0);
        t.max(-1.0).min(1.0).mul_add(stretch, quarter * 2.0).to_int()
    }
}
