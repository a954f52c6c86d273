//! Sources of cases, and batches of trials on them.

use std::sync::Arc;

use numpy::ndarray::{Array2, Array3, Array4};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, PyArray4, PyArrayMethods};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::interrupt::{Cancel, detached};
use super::specs;
use crate::measure::Measure;
use crate::sampling;
use crate::sampling::partition::Partition;
use crate::sampling::pool::Pool;
use crate::trial::{self, Dealer, Design, Scored, Trial};

/// The negative cases and the positive cases.
type Classes<'py> = [Bound<'py, PyArray2<f64>>; 2];
type ScoresAndTraining<'py> = (Bound<'py, PyArray3<f64>>, Bound<'py, PyArray2<bool>>);

#[pyclass(frozen, module = "aucplan._core")]
pub struct Source {
    source: sampling::Source,
    seed: u64,
    select: Option<usize>,
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn population(
        classes: [Bound<'_, PyAny>; 2],
        counts: [usize; 2],
        seed: u64,
        select: Option<usize>,
    ) -> PyResult<Self> {
        let classes = [specs::distribution(&classes[0])?, specs::distribution(&classes[1])?];
        Ok(Source { source: sampling::Source::Population { classes, counts }, seed, select })
    }

    #[staticmethod]
    fn table(
        cases: PyReadonlyArray2<f64>,
        labels: PyReadonlyArray1<bool>,
        groups: Option<PyReadonlyArray1<u32>>,
        halves: bool,
        seed: u64,
        select: Option<usize>,
    ) -> PyResult<Self> {
        let groups = groups.as_ref().map(|groups| groups.as_slice()).transpose()?;
        let pool = Arc::new(Pool::from_table(cases.as_slice()?, labels.as_slice()?, groups));
        let source =
            if halves { sampling::Source::Halves(pool) } else { sampling::Source::Table(pool) };
        Ok(Source { source, seed, select })
    }

    /// The pool of an experiment.
    fn pool<'py>(&self, py: Python<'py>, experiment: u64) -> PyResult<Classes<'py>> {
        classes(py, py.detach(|| self.source.pool(self.seed, experiment)).as_ref())
    }

    /// The training and held-out cases of a trial, for a classifier outside the engine.
    fn cases<'py>(
        &self,
        py: Python<'py>,
        size: [usize; 2],
        trial: Trial,
        impute: bool,
    ) -> PyResult<[Classes<'py>; 2]> {
        let [training, held_out] = py.detach(|| {
            let (design, mut partition) = (self.design(), Partition::default());
            let deal = if impute { Dealer::deal_prepared } else { Dealer::deal };
            let pool = deal(&mut Dealer::new(&design), size, trial, &mut partition);
            [partition.training(), partition.held_out()].map(|side| pool.subset(side))
        });
        Ok([classes(py, &training)?, classes(py, &held_out)?])
    }

    /// `Measure::areas`, by size, trial and checkpoint. NaN where a fit failed.
    fn aucs<'py>(
        &self,
        classifier: &Bound<'py, PyAny>,
        sizes: Vec<[usize; 2]>,
        trials: PyReadonlyArray2<u32>,
        binormal: bool,
        cancel: Option<&Cancel>,
    ) -> PyResult<Bound<'py, PyArray4<f64>>> {
        let (py, classifier) = (classifier.py(), specs::classifier(classifier)?);
        let (trials, mut measure) = (trials.as_slice()?.as_chunks().0, Measure::new(binormal));
        let shape = (sizes.len(), trials.len(), classifier.checkpoints(), measure.values());
        let mut aucs = Array4::from_elem(shape, f64::NAN);
        detached(py, cancel, |interrupt| {
            let mut record = |scored: Scored| {
                let [size, trial, checkpoint] = scored.place;
                for (index, area) in (0..measure.values()).zip(measure.areas(scored.sides())) {
                    aucs[(size, trial, checkpoint, index)] = area;
                }
            };
            trial::run(&self.design(), &classifier, &sizes, trials, interrupt, &mut record)
        })?;
        Ok(aucs.into_pyarray(py))
    }

    /// The same values for scores from outside the engine: training and held-out, each by class.
    #[staticmethod]
    fn areas(sides: [[PyReadonlyArray1<f64>; 2]; 2], binormal: bool) -> Vec<f64> {
        let mut sides = sides.map(|side| side.map(|scores| scores.as_array().to_vec()));
        let sides = sides.each_mut().map(|side| side.each_mut().map(Vec::as_mut_slice));
        let mut measure = Measure::new(binormal);
        measure.areas(sides)[..measure.values()].to_vec()
    }

    /// The scores of a pool of `cases`, by trial, checkpoint and case (negatives first), and
    /// whether each case trained in each trial. A failed fit has NaN scores and no training case.
    fn scores<'py>(
        &self,
        classifier: &Bound<'py, PyAny>,
        size: [usize; 2],
        trials: PyReadonlyArray2<u32>,
        cases: usize,
        cancel: Option<&Cancel>,
    ) -> PyResult<ScoresAndTraining<'py>> {
        let (py, classifier) = (classifier.py(), specs::classifier(classifier)?);
        let trials = trials.as_slice()?.as_chunks().0;
        let mut all = Array3::from_elem((trials.len(), classifier.checkpoints(), cases), f64::NAN);
        let mut trained = Array2::from_elem((trials.len(), cases), false);
        detached(py, cancel, |interrupt| {
            let mut record =
                |Scored { place: [_, trial, checkpoint], partition, scores }: Scored| {
                    for (case, &score) in scores.iter().flatten().take(cases).enumerate() {
                        all[(trial, checkpoint, case)] = score;
                    }
                    for (positions, first) in
                        partition.training().into_iter().zip([0, scores[0].len()])
                    {
                        positions
                            .iter()
                            .for_each(|&at| trained[(trial, first + at as usize)] = true);
                    }
                };
            trial::run(&self.design(), &classifier, &[size], trials, interrupt, &mut record)
        })?;
        Ok((all.into_pyarray(py), trained.into_pyarray(py)))
    }
}

impl Source {
    fn design(&self) -> Design<'_> {
        Design { source: &self.source, seed: self.seed, select: self.select }
    }
}

fn classes<'py>(py: Python<'py>, pool: &Pool) -> PyResult<Classes<'py>> {
    let class =
        |c| PyArray1::from_slice(py, pool.values(c)).reshape([pool.counts()[c], pool.features()]);
    Ok([class(0)?, class(1)?])
}
