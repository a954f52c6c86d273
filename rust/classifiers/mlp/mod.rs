//! Trains sigmoid networks in batches, with checkpoints and, if asked, the protocol of Woods and
//! Bowyer (1997): a validation split, the best weights kept, early stopping and restarts.

mod backprop;
mod cases;
mod lanes;
mod nodes;
mod order;
#[cfg(test)]
mod tests;
mod wide;

use std::sync::Arc;

use fearless_simd::Level;
use rand::RngExt;
use serde::Deserialize;

use super::model::Model;
use super::network::{Layer, Network};
use super::{Classifier, Fitted, Receiver};
use crate::failure::Failure;
use crate::interrupt::{Interrupt, Interrupted};
use crate::random::{Purpose, stream};
use crate::sampling::training::TrainingSet;
use cases::NetworkCases;
use lanes::{Lanes, Shape};
use order::EpochOrder;

/// Enough networks to fill the widest block of lanes.
const BATCH: usize = 64;
/// Weight updates, in one lane, between two polls for an interrupt.
const WORK_PER_POLL: usize = 1 << 19;

#[derive(Clone, Deserialize)]
pub struct Mlp {
    pub hidden: Vec<usize>,
    /// Ascending epochs after which a network is recorded. Training ends at the last.
    pub checkpoints: Vec<usize>,
    pub rate: f64,
    pub momentum: f64,
    /// `None` gives each class the same total weight.
    pub class_weights: Option<[f64; 2]>,
    /// The share of the training cases that is kept aside to judge each epoch.
    pub validation: Option<f64>,
    /// With validation, a network stops after this many epochs without gain.
    pub patience: usize,
    pub restarts: usize,
    pub seed: u64,
}

/// A network on z-scores.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub layers: Vec<Layer>,
    pub epoch: usize,
    /// The squared error that chose it: on validation cases, or on training cases to choose among
    /// restarts. 0 if there was no choice, and infinite if training diverged.
    pub error: f64,
}

impl Classifier for Mlp {
    /// The details are the network on z-scores, which is the form that users see.
    fn fit(&self, training: TrainingSet, interrupt: Interrupt) -> Result<Fitted, Failure> {
        let (set, seed) = ([NetworkCases::new(self, training)], training.shared_seed(self.seed));
        let mut history = self.train(Level::new(), &set, seed, interrupt)?.swap_remove(0);
        let ([set], last) = (set, history.pop().ok_or(Failure::Diverged)?);
        let model = Arc::new(set.network(last.clone()).ok_or(Failure::Diverged)?);
        let details = (Network(last.layers).arrays())
            .with("mean", set.standardiser.mean)
            .with("gain", set.standardiser.gain)
            .with("epoch", [last.epoch as f64])
            .with("error", [last.error]);
        Ok(Fitted { model, details })
    }

    fn checkpoints(&self) -> usize {
        self.checkpoints.len()
    }

    fn batch(&self) -> usize {
        BATCH
    }

    fn fit_batch(
        &self,
        batch: &[TrainingSet],
        interrupt: Interrupt,
        receive: Receiver,
    ) -> Result<(), Interrupted> {
        let sets: Vec<_> =
            batch.iter().map(|&training| NetworkCases::new(self, training)).collect();
        let histories =
            self.train(Level::new(), &sets, batch[0].shared_seed(self.seed), interrupt)?;
        for (index, (set, history)) in sets.iter().zip(histories).enumerate() {
            for (checkpoint, snapshot) in history.into_iter().enumerate() {
                interrupt()?;
                if let Some(network) = set.network(snapshot) {
                    receive(index, checkpoint, Arc::new(network))?;
                }
            }
        }
        Ok(())
    }
}

impl Mlp {
    /// For each set and checkpoint, the best network so far of any restart.
    fn train(
        &self,
        level: Level,
        sets: &[NetworkCases],
        order_seed: u64,
        interrupt: Interrupt,
    ) -> Result<Vec<Vec<Snapshot>>, Interrupted> {
        let widths = [&[sets[0].features()], &self.hidden[..], &[1]].concat();
        let longest = |part: usize| sets.iter().map(|l| l.counts()[part]).max().unwrap_or(0);
        let (fitted, judged) = (longest(0), longest(1));
        // Rows hold the cases to fit, the validation cases, and a blank.
        let shape =
            Shape { widths: &widths, rows: fitted + judged + 1, momentum: self.momentum as f32 };
        let rows_per_poll = WORK_PER_POLL / shape.weights() + 1;
        let mut best: Vec<Vec<Snapshot>> = Vec::new();
        let mut waiting = 0..sets.len() * self.restarts;
        while !waiting.is_empty() {
            let mut lanes = lanes::block(level, &shape, waiting.len());
            let networks: Vec<usize> = waiting.by_ref().take(lanes.count()).collect();
            for (lane, network) in networks.iter().enumerate() {
                interrupt()?;
                let set = &sets[network / self.restarts];
                let weights = initial_weights(&widths, set.seed, network % self.restarts);
                lanes.set_weights(lane, &weights);
                set.load(&mut *lanes, lane, fitted);
            }
            let mut batch = Batch { lanes, rows_per_poll, interrupt };
            let histories = self.run(&mut batch, networks.len(), [fitted, judged], order_seed)?;
            for (network, history) in networks.into_iter().zip(histories) {
                match best.get_mut(network / self.restarts) {
                    None => best.push(history),
                    Some(best) => {
                        best.iter_mut().zip(history).for_each(|(best, new)| best.keep_better(new))
                    }
                }
            }
        }
        Ok(best)
    }

    /// Each network's snapshot at each checkpoint.
    fn run(
        &self,
        batch: &mut Batch,
        networks: usize,
        [fitted, judged]: [usize; 2],
        order_seed: u64,
    ) -> Result<Vec<Vec<Snapshot>>, Interrupted> {
        let rows: Vec<u32> = (0..=(fitted + judged) as u32).collect();
        let judges = match (self.validation, self.restarts) {
            (None, 2..) => &rows[..],
            _ => &rows[fitted..],
        };
        let unjudged = Snapshot { layers: Vec::new(), epoch: 0, error: f64::INFINITY };
        let (mut kept, mut histories) = (vec![unjudged; networks], vec![Vec::new(); networks]);
        let (mut order, mut epoch) = (EpochOrder::default(), 0);
        for &checkpoint in &self.checkpoints {
            while epoch < checkpoint && kept.iter().any(|kept| self.continues(kept, epoch)) {
                batch.run(order.shuffled(order_seed, epoch, fitted), self.rate, &mut [])?;
                if self.validation.is_some() || epoch + 1 == checkpoint {
                    let mut errors = vec![0.0; networks];
                    batch.run(judges, 0.0, &mut errors)?;
                    for (lane, (kept, error)) in kept.iter_mut().zip(errors).enumerate() {
                        let gains = error < kept.error && self.continues(kept, epoch);
                        if gains || self.validation.is_none() {
                            *kept = Snapshot::new(batch.lanes.weights(lane), epoch + 1, error);
                        }
                    }
                }
                epoch += 1;
            }
            histories.iter_mut().zip(&kept).for_each(|(history, kept)| history.push(kept.clone()));
        }
        Ok(histories)
    }

    fn continues(&self, kept: &Snapshot, epochs_done: usize) -> bool {
        self.validation.is_none() || epochs_done < kept.epoch + self.patience
    }
}

impl Snapshot {
    fn new(layers: Vec<Layer>, epoch: usize, error: f64) -> Self {
        let finite = layers.iter().flat_map(|layer| &layer.weights).all(|w| w.is_finite());
        Snapshot { layers, epoch, error: if finite { error } else { f64::INFINITY } }
    }

    fn keep_better(&mut self, other: Snapshot) {
        if other.error < self.error {
            *self = other;
        }
    }
}

struct Batch<'a> {
    lanes: Box<dyn Lanes>,
    rows_per_poll: usize,
    interrupt: Interrupt<'a>,
}

impl Batch<'_> {
    fn run(&mut self, rows: &[u32], rate: f64, errors: &mut [f64]) -> Result<(), Interrupted> {
        for rows in rows.chunks(self.rows_per_poll) {
            (self.interrupt)()?;
            self.lanes.run(rows, rate as f32, errors);
        }
        Ok(())
    }
}

/// Weights and biases from U(-0.5, 0.5).
fn initial_weights(widths: &[usize], seed: u64, restart: usize) -> Vec<Layer> {
    let mut random = stream(seed, Purpose::Weights, &[restart as u64]);
    let mut layer = |inputs: usize, nodes: usize| {
        let weights = (0..(inputs + 1) * nodes).map(|_| f64::from(random.random::<f32>() - 0.5));
        Layer { inputs, weights: weights.collect() }
    };
    widths.windows(2).map(|pair| layer(pair[0], pair[1])).collect()
}
