//! The Mann-Whitney AUC, counted in integers and exact with ties.

/// Scratch memory, kept between calls.
#[derive(Default)]
pub struct Ranker {
    sorted: Vec<f64>,
}

impl Ranker {
    /// The share of pairs in which the positive scores higher, ties counting half.
    /// `None` if a class is empty or a score is NaN. The slices may be reordered.
    pub fn auc(&mut self, negatives: &mut [f64], positives: &mut [f64]) -> Option<f64> {
        let pairs = negatives.len() as u64 * positives.len() as u64;
        if pairs == 0 || negatives.iter().chain(&*positives).any(|s| s.is_nan()) {
            return None;
        }
        self.sorted.clear();
        self.sorted.extend_from_slice(negatives);
        self.sorted.sort_unstable_by(f64::total_cmp);
        let twice_below = |score: &f64| {
            self.sorted.partition_point(|s| s < score) + self.sorted.partition_point(|s| s <= score)
        };
        let twice_wins: u64 = positives.iter().map(|s| twice_below(s) as u64).sum();
        Some(twice_wins as f64 / (2 * pairs) as f64)
    }
}
