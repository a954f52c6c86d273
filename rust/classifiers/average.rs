//! A weighted sum of several classifiers' scores.

use std::sync::Arc;

use serde::Deserialize;

use super::model::Model;
use super::{Classifier, Fitted, Receiver};
use crate::failure::{Failure, unless_interrupted};
use crate::interrupt::{Interrupt, Interrupted};
use crate::sampling::layout::{Strip, TILE};
use crate::sampling::training::TrainingSet;
use crate::spec::{Arrays, Spec, SpecError};

pub struct Average {
    members: Vec<(f64, Box<dyn Classifier>)>,
    /// Whether each member's own model is a checkpoint, before the sum. That spares fitting it
    /// again where it is also a candidate by itself.
    shows_members: bool,
}

struct Sum(Vec<(f64, Arc<dyn Model>)>);

impl Average {
    pub fn from_spec(spec: &Spec) -> Result<Self, SpecError> {
        #[derive(Deserialize)]
        struct Options {
            members: Vec<(f64, Spec)>,
            #[serde(default)]
            shows_members: bool,
        }
        let Options { members, shows_members } = spec.read()?;
        let member = |(weight, spec): &(f64, Spec)| Ok((*weight, super::from_spec(spec)?));
        Ok(Average {
            members: members.iter().map(member).collect::<Result<_, SpecError>>()?,
            shows_members,
        })
    }
}

impl Classifier for Average {
    fn fit(&self, training: TrainingSet, interrupt: Interrupt) -> Result<Fitted, Failure> {
        let models = self
            .members
            .iter()
            .map(|(weight, it)| Ok((*weight, it.fit(training, interrupt)?.model)));
        Ok(Fitted::new(Sum(models.collect::<Result<_, Failure>>()?)))
    }

    fn checkpoints(&self) -> usize {
        1 + if self.shows_members { self.members.len() } else { 0 }
    }

    fn fit_batch(
        &self,
        batch: &[TrainingSet],
        interrupt: Interrupt,
        receive: Receiver,
    ) -> Result<(), Interrupted> {
        for (index, &training) in batch.iter().enumerate() {
            let mut sum = Sum(Vec::new());
            for (place, (weight, member)) in self.members.iter().enumerate() {
                if let Ok(fitted) = unless_interrupted(member.fit(training, interrupt))? {
                    if self.shows_members {
                        receive(index, place, fitted.model.clone())?;
                    }
                    sum.0.push((*weight, fitted.model));
                }
            }
            if sum.0.len() == self.members.len() {
                receive(index, self.checkpoints() - 1, Arc::new(sum))?;
            }
        }
        Ok(())
    }
}

impl Model for Sum {
    fn work_per_case(&self) -> usize {
        self.0.iter().map(|(_, model)| model.work_per_case()).sum()
    }

    fn score_tiles(&self, tiles: &[Strip], scores: &mut [[f64; TILE]]) {
        let mut own = scores.to_vec();
        scores.fill([0.0; TILE]);
        for (weight, model) in &self.0 {
            model.score_tiles(tiles, &mut own);
            let pairs = scores.as_flattened_mut().iter_mut().zip(own.as_flattened());
            pairs.for_each(|(sum, score)| *sum += weight * score);
        }
    }

    /// Python keeps each member as a model of its own.
    fn arrays(&self) -> Arrays {
        Arrays::default()
    }
}
