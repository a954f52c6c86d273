//! The loop: draw a pool, split it, learn the steps, fit, and score every case.

use std::sync::Arc;

use crate::classifiers::Classifier;
use crate::classifiers::model::{Model, score_together};
use crate::failure::{Failure, unless_interrupted};
use crate::interrupt::{Interrupt, Interrupted};
use crate::metrics::Scored;
use crate::sampling::Source;
use crate::sampling::pool::Pool;
use crate::sampling::split::Split;
use crate::sampling::training::{FitKey, TrainingSet};
use crate::splitters::{Splitter, Trial};
use crate::steps::Step;

/// A batch is cut short once its pools hold this many values.
pub const BATCH_VALUES: usize = 1 << 25;

/// Single fits to one pool wait to be scored together, up to this many fits and this many scores.
const TOGETHER: usize = 8;
const SCORES_TOGETHER: usize = 1 << 16;

/// Indices into the splitters, the trials and the classifier's checkpoints.
pub type Place = [usize; 3];

/// All that decides which cases and features a fit gets, besides its splitter.
pub struct Design<'a> {
    pub source: &'a Source,
    pub seed: u64,
    pub steps: &'a [Box<dyn Step>],
}

/// Gives the cases of trials. Consecutive trials share their experiment's pool.
pub struct Sampler<'a> {
    design: &'a Design<'a>,
    current: Option<(u32, Arc<Pool>)>,
}

impl<'a> Sampler<'a> {
    pub fn new(design: &'a Design) -> Self {
        Sampler { design, current: None }
    }

    /// Whether `trial` would get this very pool, which no step has then changed.
    fn would_give(&self, trial: Trial, pool: &Arc<Pool>) -> bool {
        self.current.as_ref().is_some_and(|it| it.0 == trial[0] && Arc::ptr_eq(&it.1, pool))
    }

    /// Overwrites `split`, and returns the pool that it divides, as the steps have left it.
    /// `None` if a class has no training case, or a step failed.
    pub fn sample(
        &mut self,
        splitter: &dyn Splitter,
        trial: Trial,
        split: &mut Split,
        interrupt: Interrupt,
    ) -> Result<Option<(Arc<Pool>, FitKey)>, Interrupted> {
        let Design { source, seed, steps } = *self.design;
        self.current.take_if(|(experiment, _)| *experiment != trial[0]);
        let draw = || (trial[0], source.pool(seed, trial[0].into()));
        let pool = self.current.get_or_insert_with(draw).1.clone();
        splitter.split(&pool, seed, trial, split);
        if split.training().iter().any(|cases| cases.is_empty()) {
            return Ok(None);
        }
        let key = FitKey { seed, split: splitter.key_of(trial) };
        let prepared = steps.iter().try_fold(pool, |pool, step| -> Result<_, Failure> {
            if !step.changes(&pool) {
                return Ok(pool);
            }
            let mapping = step.fit(split.training_set(&pool, Some(key)), interrupt)?;
            Ok(Arc::new(mapping.apply_to_pool(&pool)))
        });
        Ok(unless_interrupted(prepared)?.ok().map(|pool| (pool, key)))
    }
}

/// Runs every trial with every splitter. A failed fit never reaches `report`.
pub fn run(
    design: &Design,
    splitters: &[Box<dyn Splitter>],
    classifier: &dyn Classifier,
    trials: &[Trial],
    interrupt: Interrupt,
    report: &mut dyn FnMut(Place, Scored),
) -> Result<(), Interrupted> {
    let (mut sampler, most) = (Sampler::new(design), classifier.batch());
    let splits = (0..most.max(TOGETHER)).map(|_| Split::default()).collect();
    let mut batch = Batch { splits, fits: Vec::new(), scores: Default::default() };
    // Fits that are made together are one splitter's trials, whose sizes are alike. Single fits
    // meet every splitter before the next pool is drawn, and a batch of them has one pool.
    for (chunk, trials) in trials.chunks(most).enumerate() {
        for (splitter_index, splitter) in splitters.iter().enumerate() {
            for (trial_index, &trial) in (chunk * most..).zip(trials) {
                interrupt()?;
                if most == 1 && !batch.has_room_for(trial, &sampler) {
                    batch.fit(classifier, interrupt, report)?;
                }
                let split = &mut batch.splits[batch.fits.len()];
                if let Some((pool, key)) = sampler.sample(&**splitter, trial, split, interrupt)? {
                    batch.fits.push(([splitter_index, trial_index], pool, key));
                }
                if most > 1 && batch.is_too_large() {
                    batch.fit(classifier, interrupt, report)?;
                }
            }
            if most > 1 {
                batch.fit(classifier, interrupt, report)?;
            }
        }
    }
    batch.fit(classifier, interrupt, report)
}

/// Fits that wait to be made or scored together.
struct Batch {
    splits: Vec<Split>,
    fits: Vec<([usize; 2], Arc<Pool>, FitKey)>,
    scores: [[Vec<f64>; 2]; TOGETHER],
}

impl Batch {
    /// Whether a single fit can join those that wait.
    fn has_room_for(&self, trial: Trial, sampler: &Sampler) -> bool {
        self.fits.last().is_none_or(|(_, pool, _)| {
            let scores = (self.fits.len() + 1) * pool.counts().iter().sum::<usize>();
            self.fits.len() < TOGETHER
                && scores <= SCORES_TOGETHER
                && sampler.would_give(trial, pool)
        })
    }

    /// Only a power of two from four on fills a block of SIMD lanes.
    fn is_too_large(&self) -> bool {
        let values =
            self.fits.iter().map(|(_, pool, _)| pool.values(0).len() + pool.values(1).len());
        let count = self.fits.len();
        count >= 4 && count.is_power_of_two() && values.sum::<usize>() > BATCH_VALUES
    }

    fn fit(
        &mut self,
        classifier: &dyn Classifier,
        interrupt: Interrupt,
        report: &mut dyn FnMut(Place, Scored),
    ) -> Result<(), Interrupted> {
        let Batch { splits, fits, scores } = self;
        // Models of one pool, each after the index of its fit and of its checkpoint.
        let mut score = |models: &mut Vec<(usize, usize, Arc<dyn Model>)>| {
            let Some(pool) = models.first().map(|it| &fits[it.0].1) else { return Ok(()) };
            for (class, (tiles, count)) in pool.tiles().iter().zip(pool.counts()).enumerate() {
                let pairs = models.iter().zip(&mut *scores);
                let mut pairs =
                    Vec::from_iter(pairs.map(|(it, scores)| (&*it.2, &mut scores[class])));
                score_together(&mut pairs, tiles, pool.features(), count, interrupt)?;
            }
            for ((index, checkpoint, _), scores) in models.drain(..).zip(&mut *scores) {
                let [splitter, trial] = fits[index].0;
                report([splitter, trial, checkpoint], Scored { split: &splits[index], scores });
            }
            Ok(())
        };
        let (most, mut waiting) = (classifier.batch(), Vec::with_capacity(TOGETHER));
        // A selector may keep a different number of features in each split.
        let features = |&index: &usize| fits[index].1.features();
        let mut order = Vec::from_iter(0..fits.len());
        order.sort_by_key(features);
        for alike in order.chunk_by(|a, b| features(a) == features(b)) {
            let set = |&at: &usize| splits[at].training_set(&fits[at].1, Some(fits[at].2));
            let sets: Vec<TrainingSet> = alike.iter().map(set).collect();
            for (indices, sets) in alike.chunks(most).zip(sets.chunks(most)) {
                interrupt()?;
                let mut receive = |at: usize, checkpoint, model: Arc<dyn Model>| {
                    let can_wait = most == 1 && model.is_light() && waiting.len() + 1 < TOGETHER;
                    waiting.push((indices[at], checkpoint, model));
                    if can_wait { Ok(()) } else { score(&mut waiting) }
                };
                classifier.fit_batch(sets, interrupt, &mut receive)?;
            }
        }
        score(&mut waiting)?;
        fits.clear();
        Ok(())
    }
}
