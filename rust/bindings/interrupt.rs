//! Runs engine calls without the GIL, and stops them on a signal or a cancel flag.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::interrupt::{Interrupt, Interrupted};

const SIGNAL_CHECK_PERIOD: Duration = Duration::from_millis(50);

/// Set from one thread to stop the engine calls of others.
#[pyclass(frozen, module = "aucplan._core")]
#[derive(Default)]
pub struct Cancel(AtomicBool);

#[pymethods]
impl Cancel {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Runs `work` with the GIL released. It raises whatever a signal handler raises meanwhile,
/// or `KeyboardInterrupt` once `cancel` is set.
pub fn detached<T: Send>(
    py: Python<'_>,
    cancel: Option<&Cancel>,
    work: impl Send + FnOnce(Interrupt) -> Result<T, Interrupted>,
) -> PyResult<T> {
    py.detach(|| {
        let (checked, raised) = (Cell::new(Instant::now()), Cell::new(None));
        let poll = || {
            if cancel.is_some_and(Cancel::is_set) {
                return Err(Interrupted);
            }
            if checked.get().elapsed() < SIGNAL_CHECK_PERIOD {
                return Ok(());
            }
            checked.set(Instant::now());
            let signals = Python::try_attach(|py| py.check_signals()).ok_or(Interrupted)?;
            signals.map_err(|error| {
                raised.set(Some(error));
                Interrupted
            })
        };
        work(&poll).map_err(|Interrupted| {
            raised.take().unwrap_or_else(|| PyKeyboardInterrupt::new_err(()))
        })
    })
}
