//! Fits classifiers to a pool's training cases, and scores cases with them.

pub mod discriminant;
pub mod logistic;
pub mod mlp;
pub mod model;
pub mod moments;
mod standardise;
mod triangle;

/// Why one fit gave no model. A sweep counts it and goes on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Failure {
    /// Within `class`, or within both, `feature` is fixed by the features before it.
    Singular { class: Option<usize>, feature: usize },
    /// The weights are not finite.
    Diverged,
}

pub enum Classifier {
    Discriminant(discriminant::Discriminant),
    Logistic(logistic::Logistic),
    Network(mlp::Training),
}

impl Classifier {
    /// How many models one fit gives.
    pub fn checkpoints(&self) -> usize {
        match self {
            Classifier::Network(training) => training.checkpoints.len(),
            _ => 1,
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
