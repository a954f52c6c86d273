//! Chan's scheme: draw a pool, partition it, fit, and score the training and held-out cases.

use std::sync::Arc;

use fearless_simd::Level;

use crate::classifiers::Classifier;
use crate::classifiers::mlp::{Lesson, Training};
use crate::classifiers::model::Model;
use crate::interrupt::{Interrupt, Interrupted};
use crate::measure::Scores;
use crate::random::{Purpose, derive_seed, stream};
use crate::sampling::Source;
use crate::sampling::partition::Partition;
use crate::sampling::pool::Pool;
use crate::sampling::preprocess::Preprocessing;

/// The most networks trained at once, and the most pool values that they may keep alive.
const NETWORK_BATCH: usize = 64;
const NETWORK_BATCH_VALUES: usize = 1 << 25;

/// The experiment, and the partition within it.
pub type Trial = [u32; 2];

pub struct Design<'a> {
    pub source: &'a Source,
    pub seed: u64,
    /// How many features each trial keeps, if not all.
    pub select: Option<usize>,
}

/// One model's scores.
pub struct Scored<'a> {
    /// Indices into the sizes, the trials and the classifier's checkpoints.
    pub place: [usize; 3],
    pub partition: &'a Partition,
    /// For each class, a score per case of the pool.
    pub scores: &'a mut [Vec<f64>; 2],
}

impl<'a> Scored<'a> {
    /// The scores of the training cases, and of the held-out cases.
    pub fn sides(self) -> [Scores<'a>; 2] {
        let [negatives, positives] = self.scores;
        let [training0, held_out0] = self.partition.divide(0, negatives);
        let [training1, held_out1] = self.partition.divide(1, positives);
        [[training0, training1], [held_out0, held_out1]]
    }
}

/// Hands out the pools and partitions of trials. Consecutive trials share their experiment's pool.
pub struct Dealer<'a> {
    design: &'a Design<'a>,
    current: Option<(u32, Arc<Pool>)>,
}

impl<'a> Dealer<'a> {
    pub fn new(design: &'a Design) -> Self {
        Dealer { design, current: None }
    }

    /// Redraws `partition`, and returns the pool that it divides.
    pub fn deal(&mut self, size: [usize; 2], trial: Trial, partition: &mut Partition) -> Arc<Pool> {
        let Design { source, seed, .. } = *self.design;
        self.current.take_if(|(experiment, _)| *experiment != trial[0]);
        let draw = || (trial[0], source.pool(seed, trial[0].into()));
        let (_, pool) = self.current.get_or_insert_with(draw);
        partition.redraw(pool, size, &mut stream(seed, Purpose::Partition, &key(size, trial)));
        pool.clone()
    }

    /// The same, with features selected and gaps filled from the training cases.
    pub fn deal_prepared(
        &mut self,
        size: [usize; 2],
        trial: Trial,
        partition: &mut Partition,
    ) -> Arc<Pool> {
        let (pool, select) = (self.deal(size, trial, partition), self.design.select);
        if pool.has_missing() || select.is_some_and(|select| select < pool.features()) {
            return Arc::new(
                Preprocessing::fit(&pool, partition.training(), select).apply_to_pool(&pool),
            );
        }
        pool
    }
}

fn key(size: [usize; 2], trial: Trial) -> [u64; 4] {
    [size[0] as u64, size[1] as u64, trial[0].into(), trial[1].into()]
}

/// Runs every trial at every size (negatives, positives). A failed fit never reaches `report`.
pub fn run(
    design: &Design,
    classifier: &Classifier,
    sizes: &[[usize; 2]],
    trials: &[Trial],
    interrupt: Interrupt,
    report: &mut dyn FnMut(Scored),
) -> Result<(), Interrupted> {
    let dealer = Dealer::new(design);
    let mut runner = Runner { dealer, trials, interrupt, report, scores: Default::default() };
    match classifier {
        Classifier::Discriminant(settings) => runner.one_by_one(sizes, |pool, partition| {
            Ok(settings.fit(pool, partition).ok().map(|(quadric, _)| Model::Quadric(quadric)))
        }),
        Classifier::Logistic(settings) => runner.one_by_one(sizes, |pool, partition| {
            Ok(settings.fit(pool, partition.training(), interrupt)?.ok().map(Model::Quadric))
        }),
        Classifier::Network(settings) => {
            sizes.iter().enumerate().try_for_each(|(at, &size)| runner.in_lanes(settings, at, size))
        }
    }
}

struct Runner<'a> {
    dealer: Dealer<'a>,
    trials: &'a [Trial],
    interrupt: Interrupt<'a>,
    report: &'a mut dyn FnMut(Scored),
    scores: [Vec<f64>; 2],
}

impl Runner<'_> {
    fn one_by_one(
        &mut self,
        sizes: &[[usize; 2]],
        fit: impl Fn(&Pool, &Partition) -> Result<Option<Model>, Interrupted>,
    ) -> Result<(), Interrupted> {
        let mut partition = Partition::default();
        for (trial_index, &trial) in self.trials.iter().enumerate() {
            for (size_index, &size) in sizes.iter().enumerate() {
                (self.interrupt)()?;
                let pool = self.dealer.deal_prepared(size, trial, &mut partition);
                if let Some(model) = fit(&pool, &partition)? {
                    self.score(&model, &pool, &partition, [size_index, trial_index, 0])?;
                }
            }
        }
        Ok(())
    }

    fn in_lanes(
        &mut self,
        settings: &Training,
        size_index: usize,
        size: [usize; 2],
    ) -> Result<(), Interrupted> {
        let seed = derive_seed(self.dealer.design.seed, &[settings.seed]);
        let mut waiting = self.trials.iter().copied().enumerate().peekable();
        while waiting.peek().is_some() {
            let (mut dealt, mut values) = (Vec::new(), 0);
            for (index, trial) in waiting.by_ref().take(NETWORK_BATCH) {
                (self.interrupt)()?;
                let mut partition = Partition::default();
                let pool = self.dealer.deal_prepared(size, trial, &mut partition);
                values += pool.values(0).len() + pool.values(1).len();
                dealt.push((index, derive_seed(seed, &key(size, trial)), pool, partition));
                if values > NETWORK_BATCH_VALUES
                    && dealt.len().is_power_of_two()
                    && dealt.len() >= 4
                {
                    break;
                }
            }
            let lessons: Vec<Lesson> = dealt
                .iter()
                .map(|(_, seed, pool, partition)| {
                    Lesson::new(settings, pool, partition.training(), *seed)
                })
                .collect();
            let histories = settings.train(Level::new(), &lessons, seed, self.interrupt)?;
            for (((index, _, pool, partition), lesson), history) in
                dealt.iter().zip(&lessons).zip(histories)
            {
                for (checkpoint, snapshot) in history.into_iter().enumerate() {
                    (self.interrupt)()?;
                    if let Some(model) = lesson.model(snapshot) {
                        self.score(&model, pool, partition, [size_index, *index, checkpoint])?;
                    }
                }
            }
        }
        Ok(())
    }

    fn score(
        &mut self,
        model: &Model,
        pool: &Pool,
        partition: &Partition,
        place: [usize; 3],
    ) -> Result<(), Interrupted> {
        for ((tiles, count), scores) in pool.tiles().iter().zip(pool.counts()).zip(&mut self.scores)
        {
            model.score(tiles, count, scores, self.interrupt)?;
        }
        (self.report)(Scored { place, partition, scores: &mut self.scores });
        Ok(())
    }
}
