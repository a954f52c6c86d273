//! The module `aucplan._core`. Bindings convert; they neither check options nor compute.

mod classifiers;
mod dial;
mod interrupt;
mod ranking;
mod source;
mod specs;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<interrupt::Cancel>()?;
    ranking::register(module)?;
    module.add_class::<dial::ShiftedNetwork>()?;
    module.add_class::<source::Source>()?;
    classifiers::register(module)?;
    Ok(())
}
