//! Fits classifiers to training cases, and scores cases with the models.

mod average;
mod discriminant;
mod forest;
mod lasso;
mod logistic;
mod mlp;
pub mod model;
pub mod moments;
pub mod network;
mod panels;
mod products;
mod quadric;
mod ridge;
mod standardise;
mod triangle;

use std::sync::Arc;

use crate::failure::{Failure, unless_interrupted};
use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::training::TrainingSet;
use crate::spec::{Arrays, Spec, SpecError, unknown};
use model::Model;

pub fn from_spec(spec: &Spec) -> Result<Box<dyn Classifier>, SpecError> {
    Ok(match spec.kind() {
        "lda" | "qda" => Box::new(spec.read::<discriminant::Discriminant>()?),
        "average" => Box::new(average::Average::from_spec(spec)?),
        "forest" => Box::new(spec.read::<forest::Forest>()?),
        "lasso" => Box::new(spec.read::<lasso::Lasso>()?),
        "logistic" => Box::new(spec.read::<logistic::Logistic>()?),
        "ridge" => Box::new(spec.read::<ridge::Ridge>()?),
        "mlp" => Box::new(spec.read::<mlp::Mlp>()?),
        kind => return Err(unknown(kind)),
    })
}

/// Python has checked that the arrays fit together.
pub fn model_from_arrays(kind: &str, arrays: Arrays) -> Result<Box<dyn Model>, SpecError> {
    Ok(match kind {
        "quadric" => Box::new(quadric::Quadric::from_arrays(arrays)),
        "forest" => Box::new(forest::Trees::from_arrays(arrays)),
        "network" => Box::new(network::Network::from_arrays(arrays)),
        kind => return Err(unknown(kind)),
    })
}

/// Takes a model, after the index of its training set and of its checkpoint.
pub type Receiver<'a> = &'a mut dyn FnMut(usize, usize, Arc<dyn Model>) -> Result<(), Interrupted>;

/// Most classifiers need only `fit`. The rest is for those that gain by fitting many sets at once.
pub trait Classifier: Send + Sync {
    /// The training cases have no missing value, and at least one case of each class.
    fn fit(&self, training: TrainingSet, interrupt: Interrupt) -> Result<Fitted, Failure>;

    /// How many models `fit_batch` gives for each training set.
    fn checkpoints(&self) -> usize {
        1
    }

    /// The most training sets that `fit_batch` should be given.
    fn batch(&self) -> usize {
        1
    }

    /// Passes on the model of each fit that succeeds. The sets have equally many features, and
    /// no model may depend on its batch.
    fn fit_batch(
        &self,
        batch: &[TrainingSet],
        interrupt: Interrupt,
        receive: Receiver,
    ) -> Result<(), Interrupted> {
        for (index, &training) in batch.iter().enumerate() {
            if let Ok(fitted) = unless_interrupted(self.fit(training, interrupt))? {
                receive(index, 0, fitted.model)?;
            }
        }
        Ok(())
    }
}

pub struct Fitted {
    pub model: Arc<dyn Model>,
    /// What a direct fit returns besides the model's own arrays, or in their place.
    pub details: Arrays,
}

impl Fitted {
    pub fn new(model: impl Model + 'static) -> Self {
        Fitted { model: Arc::new(model), details: Arrays::default() }
    }
}

/// One for each feature, since a selector passes on a different number in each split. Those not
/// `given` are 1, and so are all if none would be penalised.
fn penalty_factors(given: Option<&[f64]>, features: usize) -> Vec<f64> {
    let mut factors = given.unwrap_or_default().to_vec();
    factors.resize(features, 1.0);
    if factors.iter().all(|&factor| factor == 0.0) {
        factors.fill(1.0);
    }
    factors
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
