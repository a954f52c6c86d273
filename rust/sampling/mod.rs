//! Where cases come from, and how they are divided. Class 0 is negative and class 1 positive.

pub mod layout;
pub mod partition;
pub mod pool;
pub mod population;
pub mod preprocess;

use std::sync::Arc;

use crate::random::{Purpose, stream};
use partition::Partition;
use pool::Pool;
use population::Distribution;

/// Gives each experiment its pool.
pub enum Source {
    /// A fresh pool of `counts` cases for each experiment.
    Population { classes: [Distribution; 2], counts: [usize; 2] },
    /// The same pool for every experiment.
    Table(Arc<Pool>),
    /// Experiments 2i and 2i + 1 get the two disjoint halves of one random division of a table.
    Halves(Arc<Pool>),
}

impl Source {
    pub fn pool(&self, seed: u64, experiment: u64) -> Arc<Pool> {
        match self {
            Source::Population { classes, counts } => {
                let values = [0, 1].map(|class| {
                    let mut random = stream(seed, Purpose::Pool, &[experiment, class as u64]);
                    classes[class].draw(counts[class], &mut random)
                });
                Arc::new(Pool::new(classes[0].features(), values))
            }
            Source::Table(table) => table.clone(),
            Source::Halves(table) => {
                let sizes = table.counts().map(|count| count / 2);
                let mut random = stream(seed, Purpose::Halves, &[experiment / 2]);
                let halves = Partition::new(table, sizes, &mut random);
                let half = [halves.training(), halves.held_out()][experiment as usize % 2];
                Arc::new(table.subset(half))
            }
        }
    }
}
