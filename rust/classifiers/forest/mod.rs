//! Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).
//!
//! Every tree grows on all training cases. A node draws some features, draws one cut point for
//! each, and keeps the cut that lowers the Gini impurity most.

mod blocks;
mod cuts;
mod grow;
mod sieve;
mod trees;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use serde::Deserialize;

use super::{Classifier, Fitted};
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::random::{Purpose, stream};
use crate::sampling::training::TrainingSet;
use crate::spec::Arrays;
use blocks::Blocks;
use grow::Grower;
pub use trees::Trees;

/// The features are shuffled into new blocks after this many trees for each block, which keeps
/// the cost of shuffling to a small share of the whole.
const TREES_PER_BLOCK: usize = 4;

#[derive(Deserialize)]
pub struct Forest {
    trees: usize,
    /// The features tried at a node. `None` is the square root of their number.
    max_features: Option<usize>,
    /// The least cases in a leaf. `None` is one for each `default_leaves` cases, rounded up.
    min_leaf: Option<usize>,
    default_leaves: usize,
    /// A forest that might have more leaves than this is refused.
    most_leaves: usize,
    seed: u64,
}

impl Classifier for Forest {
    fn fit(&self, training: TrainingSet, interrupt: Interrupt) -> Result<Fitted, Failure> {
        let [negatives, positives] = training.counts();
        let cases = negatives + positives;
        let min_leaf = self.min_leaf.unwrap_or(cases.div_ceil(self.default_leaves));
        if self.trees * (cases / min_leaf) > self.most_leaves {
            return Err(Failure::TooLarge);
        }
        let tried = self.max_features.unwrap_or(training.features().isqrt());
        let random = &mut stream(training.seed(self.seed), Purpose::Trees, &[]);
        let mut blocks = Blocks::new(training);
        let mut grower = Grower::new(training, blocks.count(), tried, min_leaf);
        let mut trees = Trees::new(positives as f64 / cases as f64);
        for tree in 0..self.trees {
            if tree == 0 || (blocks.count() > 1 && tree % (TREES_PER_BLOCK * blocks.count()) == 0) {
                blocks.shuffle(random, interrupt)?;
            }
            dispatch!(Level::new(), simd => grower.grow(simd, &blocks, &mut trees, random, interrupt))?;
        }
        let details = Arrays::default()
            .with("importances", grower.importances)
            .with_indices("min_leaf", &[min_leaf]);
        Ok(Fitted { model: Arc::new(trees), details })
    }
}
