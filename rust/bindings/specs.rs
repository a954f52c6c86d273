//! Reads the plain dictionaries in which Python describes distributions and classifiers.

use faer::Mat;
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::classifiers::Classifier;
use crate::classifiers::discriminant::{Discriminant, Shrinkage};
use crate::classifiers::logistic::Logistic;
use crate::classifiers::mlp::Training;
use crate::sampling::population::{Distribution, Spread};

pub fn distribution(spec: &Bound<'_, PyAny>) -> PyResult<Distribution> {
    let item = |key: &str| spec.get_item(key);
    Ok(match item("kind")?.extract::<String>()?.as_str() {
        "independent" => Distribution::Gaussians {
            means: item("means")?.extract()?,
            spread: Spread::Independent(item("deviations")?.extract()?),
        },
        "correlated" => {
            let factor: PyReadonlyArray2<f64> = item("factor")?.extract()?;
            let factor = factor.as_array();
            let factor = Mat::from_fn(factor.nrows(), factor.ncols(), |i, j| factor[(i, j)]);
            Distribution::Gaussians {
                means: item("means")?.extract()?,
                spread: Spread::Correlated(factor),
            }
        }
        "checkerboard" => Distribution::Checkerboard {
            shape: item("shape")?.extract()?,
            parity: item("parity")?.extract()?,
        },
        "hollow_cube" => Distribution::HollowCube {
            centre: item("centre")?.extract()?,
            radius: item("radius")?.extract()?,
        },
        kind => return Err(PyValueError::new_err(format!("unknown distribution {kind}"))),
    })
}

pub fn classifier(spec: &Bound<'_, PyAny>) -> PyResult<Classifier> {
    let item = |key: &str| spec.get_item(key);
    Ok(match item("kind")?.extract::<String>()?.as_str() {
        kind @ ("lda" | "qda") => {
            let weight: Option<f64> = item("shrinkage")?.extract()?;
            let shrinkage = weight.map_or(Shrinkage::LedoitWolf, Shrinkage::Fixed);
            Classifier::Discriminant(Discriminant { quadratic: kind == "qda", shrinkage })
        }
        "logistic" => Classifier::Logistic(Logistic { penalty: item("penalty")?.extract()? }),
        "mlp" => Classifier::Network(Training {
            hidden: item("hidden")?.extract()?,
            checkpoints: item("checkpoints")?.extract()?,
            rate: item("rate")?.extract()?,
            momentum: item("momentum")?.extract()?,
            class_weights: item("class_weights")?.extract()?,
            validation: item("validation")?.extract()?,
            patience: item("patience")?.extract()?,
            restarts: item("restarts")?.extract()?,
            seed: item("seed")?.extract()?,
        }),
        kind => return Err(PyValueError::new_err(format!("unknown classifier {kind}"))),
    })
}
