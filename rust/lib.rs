//! The engine of aucplan. Every call is single-threaded; only `bindings` knows of Python.

#[cfg(feature = "python")]
mod bindings;
pub mod binormal;
pub mod bootstrap;
pub mod classifiers;
pub mod dial;
pub mod interrupt;
pub mod measure;
pub mod random;
pub mod ranking;
pub mod sampling;
pub mod simd;
pub mod trial;
