//! Single fits and predictions, for the scikit-learn estimators.

use fearless_simd::Level;
use numpy::{
    Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;

use super::interrupt::{Cancel, detached};
use super::specs;
use crate::classifiers::mlp::Lesson;
use crate::classifiers::model::{Cases, Layer, Model, Quadric};
use crate::classifiers::{Classifier, Failure};
use crate::sampling::partition::Partition;
use crate::sampling::pool::Pool;
use crate::sampling::preprocess::Preprocessing;

type Vector<'py> = Bound<'py, PyArray1<f64>>;

pyo3::create_exception!(
    aucplan._core,
    FitFailure,
    PyException,
    "Its arguments are the singular class and feature, or none if training diverged."
);

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> PyErr {
        match failure {
            Failure::Singular { class, feature } => FitFailure::new_err((class, feature)),
            Failure::Diverged => FitFailure::new_err(()),
        }
    }
}

/// Cases to score. Widening them here, a few at a time, spares a copy of them all.
#[derive(FromPyObject)]
enum Table<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

#[derive(IntoPyObject)]
enum Fitted {
    Quadric {
        centre: Vec<f64>,
        bias: f64,
        linear: Vec<f64>,
        quadratic: Vec<f64>,
        left_out: Vec<usize>,
    },
    Network {
        mean: Vec<f64>,
        gain: Vec<f64>,
        layers: Vec<Vec<f64>>,
        epoch: usize,
        error: f64,
    },
}

/// Fits to every case, and returns the model's parts by name.
#[pyfunction]
fn fit(
    classifier: &Bound<'_, PyAny>,
    cases: PyReadonlyArray2<f64>,
    labels: PyReadonlyArray1<bool>,
    groups: Option<Vec<u32>>,
    cancel: Option<&Cancel>,
) -> PyResult<Fitted> {
    let (py, classifier) = (classifier.py(), specs::classifier(classifier)?);
    let (cases, labels) = (cases.as_slice()?, labels.as_slice()?);
    let fitted = detached(py, cancel, |interrupt| {
        let pool = Pool::from_table(cases, labels, groups.as_deref());
        let all = Partition::whole(&pool);
        let quadric = |(Quadric { bias, linear, quadratic }, left_out)| Fitted::Quadric {
            centre: pool.layout().centre.clone(),
            bias,
            linear,
            quadratic,
            left_out,
        };
        Ok(match &classifier {
            Classifier::Discriminant(settings) => settings.fit(&pool, &all).map(quadric),
            Classifier::Logistic(settings) => settings
                .fit(&pool, all.training(), interrupt)?
                .map(|fit| quadric((fit, Vec::new()))),
            Classifier::Network(settings) => {
                let lessons = [Lesson::new(settings, &pool, all.training(), settings.seed)];
                let history = settings.train(Level::new(), &lessons, settings.seed, interrupt)?;
                let [Lesson { standardiser, .. }] = lessons;
                let last =
                    history.into_iter().flatten().last().filter(|last| last.error.is_finite());
                last.ok_or(Failure::Diverged).map(|last| Fitted::Network {
                    mean: standardiser.mean,
                    gain: standardiser.gain,
                    layers: last.layers.into_iter().map(|layer| layer.weights).collect(),
                    epoch: last.epoch,
                    error: last.error,
                })
            }
        })
    })?;
    Ok(fitted?)
}

#[pyfunction]
fn score_quadric<'py>(
    cases: Table<'py>,
    centre: PyReadonlyArray1<f64>,
    bias: f64,
    linear: PyReadonlyArray1<f64>,
    quadratic: PyReadonlyArray1<f64>,
) -> PyResult<Vector<'py>> {
    let (linear, quadratic) = (linear.as_array().to_vec(), quadratic.as_array().to_vec());
    predict(&Model::Quadric(Quadric { bias, linear, quadratic }), cases, centre)
}

/// Each layer has a row per node: its weights, then its bias.
#[pyfunction]
fn score_network<'py>(
    cases: Table<'py>,
    centre: PyReadonlyArray1<f64>,
    layers: Vec<PyReadonlyArray2<f64>>,
) -> PyResult<Vector<'py>> {
    let layer = |nodes: &PyReadonlyArray2<f64>| {
        let nodes = nodes.as_array();
        Layer { inputs: nodes.ncols() - 1, weights: nodes.iter().copied().collect() }
    };
    predict(&Model::Network(layers.iter().map(layer).collect()), cases, centre)
}

fn predict<'py>(
    model: &Model,
    cases: Table<'py>,
    centre: PyReadonlyArray1<f64>,
) -> PyResult<Vector<'py>> {
    match cases {
        Table::Double(cases) => predict_from(model, cases, centre.as_slice()?),
        Table::Single(cases) => predict_from(model, cases, centre.as_slice()?),
    }
}

fn predict_from<'py, T: Element + Copy + Into<f64>>(
    model: &Model,
    cases: PyReadonlyArray2<'py, T>,
    centre: &[f64],
) -> PyResult<Vector<'py>> {
    let (py, values) = (cases.py(), cases.as_slice()?);
    let cases = Cases { values, by_column: !cases.is_c_contiguous() };
    let scores = detached(py, None, |interrupt| model.predict(cases, centre, interrupt))?;
    let message = "X holds NaN or infinity. Fill in those values, or leave out their cases.";
    Ok(scores.ok_or_else(|| PyValueError::new_err(message))?.into_pyarray(py))
}

/// The columns that a trial on all these cases would keep, and the values that fill their gaps.
#[pyfunction]
fn fit_preprocessing(
    cases: PyReadonlyArray2<f64>,
    labels: PyReadonlyArray1<bool>,
    select: Option<usize>,
) -> PyResult<(Vec<usize>, Vec<f64>)> {
    let pool = Pool::from_table(cases.as_slice()?, labels.as_slice()?, None);
    let fitted = Preprocessing::fit(&pool, Partition::whole(&pool).training(), select);
    Ok((fitted.columns, fitted.fill))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("FitFailure", module.py().get_type::<FitFailure>())?;
    module.add_function(wrap_pyfunction!(fit, module)?)?;
    module.add_function(wrap_pyfunction!(fit_preprocessing, module)?)?;
    module.add_function(wrap_pyfunction!(score_network, module)?)?;
    module.add_function(wrap_pyfunction!(score_quadric, module)?)
}
