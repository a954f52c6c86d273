//! The one ranking kernel: where each score of one class falls among those of the other.
//!
//! A *query's* placement is twice the number of *references* below it, plus those equal to it.
//! The AUC, DeLong's variance, the bootstrap and the binormal bins all follow from placements,
//! which are exact integers. Nothing is sorted: both classes are split about a pivot, as in
//! quicksort, until the part is small enough to compare in pairs or smooth enough for buckets.

mod buckets;
mod pairs;
mod partition;
mod runs;
mod sample;
mod tally;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::interrupt::{Interrupt, Interrupted, NEVER};
use buckets::Buckets;
pub(crate) use pairs::padded;
pub use partition::split_classes;
pub use runs::{Runs, case_runs};
use sample::Sample;
pub use tally::PlacementMoments;
use tally::{InOrder, Sum, Tally};

/// Placements are 32-bit.
pub const MOST_PER_CLASS: usize = (1 << 31) - 1;
/// Queries are placed and tallied this many at a time.
const BATCH: usize = 256;
/// Parts with more scores than this poll for an interrupt.
const LONG: usize = 1 << 18;

/// Scratch memory, kept between calls.
///
/// Its methods may reorder their slices and change the sign of a zero. All but `auc` expect no NaN.
pub struct Ranker {
    level: Level,
    buckets: Box<Buckets>,
    placements: Box<[u32; BATCH]>,
    spare: Vec<f64>,
}

impl Default for Ranker {
    fn default() -> Self {
        let placements = Box::new([0; BATCH]);
        Self { level: Level::new(), buckets: Box::default(), placements, spare: Vec::new() }
    }
}

/// Where a part lies within the whole.
#[derive(Clone, Copy)]
struct Part {
    references_below: usize,
    first_query: usize,
    splits_left: u32,
    /// Buckets met too many ties in this part or one that held it.
    is_tied: bool,
}

impl Ranker {
    /// The share of pairs in which the positive scores higher, ties counting half.
    /// `None` if a class is empty or a score is NaN.
    pub fn auc(&mut self, negatives: &mut [f64], positives: &mut [f64]) -> Option<f64> {
        self.interruptible_auc(negatives, positives, NEVER).ok()?
    }

    pub fn interruptible_auc(
        &mut self,
        negatives: &mut [f64],
        positives: &mut [f64],
        interrupt: Interrupt,
    ) -> Result<Option<f64>, Interrupted> {
        if !self.can_rank(negatives, positives) {
            return Ok(None);
        }
        let mut sum = Sum(0);
        self.place(negatives, positives, &mut sum, interrupt)?;
        Ok(Some(sum.0 as f64 / (2 * negatives.len() as u64 * positives.len() as u64) as f64))
    }

    /// Whether both classes have scores, and none is NaN.
    pub fn can_rank(&self, negatives: &[f64], positives: &[f64]) -> bool {
        [negatives, positives].into_iter().all(|class| {
            (1..=MOST_PER_CLASS).contains(&class.len())
                && !dispatch!(self.level, simd => has_nan(simd, class))
        })
    }

    /// The moments of the queries' placements.
    pub fn moments(
        &mut self,
        references: &mut [f64],
        queries: &mut [f64],
        interrupt: Interrupt,
    ) -> Result<PlacementMoments, Interrupted> {
        let mut moments = PlacementMoments::default();
        self.place(references, queries, &mut moments, interrupt)?;
        Ok(moments)
    }

    /// Each query's placement, in the order given.
    pub fn placements(
        &mut self,
        references: &[f64],
        queries: &[f64],
        interrupt: Interrupt,
    ) -> Result<Vec<u32>, Interrupted> {
        let mut in_order = InOrder::new(queries.len());
        self.place(&mut references.to_vec(), &mut queries.to_vec(), &mut in_order, interrupt)?;
        Ok(in_order.placements)
    }

    fn place(
        &mut self,
        references: &mut [f64],
        queries: &mut [f64],
        tally: &mut dyn Tally,
        interrupt: Interrupt,
    ) -> Result<(), Interrupted> {
        let splits_left = 2 * references.len().max(1).ilog2();
        let whole = Part { references_below: 0, first_query: 0, splits_left, is_tied: false };
        dispatch!(self.level, simd => place(simd, self, references, queries, whole, tally, interrupt))
    }
}

/// Adding is quicker than testing each score. Only infinities of both signs raise a false alarm.
#[simd]
fn has_nan<S: Simd>(simd: S, scores: &[f64]) -> bool {
    let (whole, rest) = scores.as_chunks::<32>();
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for run in whole {
        for (sum, eight) in sums.iter_mut().zip(run.as_chunks().0) {
            *sum += f64x8::load_array_ref(simd, eight);
        }
    }
    let is_suspect = ((sums[0] + sums[1]) + (sums[2] + sums[3])).is_nan().any_true();
    let doubtful = if is_suspect { scores } else { rest };
    doubtful.iter().fold(false, |any, score| any | score.is_nan())
}

#[simd]
fn place<S: Simd>(
    simd: S,
    ranker: &mut Ranker,
    references: &mut [f64],
    mut queries: &mut [f64],
    mut part: Part,
    tally: &mut dyn Tally,
    interrupt: Interrupt,
) -> Result<(), Interrupted> {
    if references.len() + queries.len() > LONG {
        interrupt()?;
    }
    let (base, placements) = (2 * part.references_below as u32, &mut *ranker.placements);

    let is_small = pairs::is_quickest(references.len(), queries.len());
    if is_small || part.splits_left == 0 {
        if !is_small {
            references.sort_unstable_by(f64::total_cmp); // bad pivots cost O(n log n) at worst
        }
        for batch in queries.chunks(BATCH) {
            if is_small {
                placements[..batch.len()].fill(base);
                pairs::add(simd, references, batch, placements);
            } else {
                for (placement, query) in placements.iter_mut().zip(batch) {
                    let below = references.partition_point(|score| score < query);
                    let not_above = references.partition_point(|score| score <= query);
                    *placement = base + (below + not_above) as u32;
                }
            }
            tally.record(part.first_query, &placements[..batch.len()]);
            part.first_query += batch.len();
        }
        return Ok(());
    }

    let sample = Sample::of(simd, references);
    let table = &mut *ranker.buckets;
    if !part.is_tied && buckets::fill(simd, table, references, &sample, base) {
        loop {
            let batch = &queries[..queries.len().min(BATCH)];
            if !buckets::tally(simd, table, references, batch, part.first_query, placements, tally)
            {
                part.is_tied = true;
                break;
            }
            let done = batch.len();
            part.first_query += done;
            queries = &mut queries[done..];
            if queries.is_empty() {
                return Ok(());
            }
        }
    }

    let pivot = sample.median();
    tally.before_partition(part.first_query, queries, pivot);
    let (low, tied, high) = partition::about(simd, references, pivot, &mut ranker.spare);
    let (low_queries, tied_queries, high_queries) =
        partition::about(simd, queries, pivot, &mut ranker.spare);
    let first_tied = part.first_query + low_queries.len();
    placements[..tied_queries.min(BATCH)].fill(base + (2 * low.len() + tied) as u32);
    for done in (0..tied_queries).step_by(BATCH) {
        tally.record(first_tied + done, &placements[..BATCH.min(tied_queries - done)]);
    }
    part.splits_left -= 1;
    let high_part = Part {
        references_below: part.references_below + low.len() + tied,
        first_query: first_tied + tied_queries,
        ..part
    };
    place(simd, ranker, high, high_queries, high_part, tally, interrupt)?;
    place(simd, ranker, low, low_queries, part, tally, interrupt)
}
