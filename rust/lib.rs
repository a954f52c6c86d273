//! The engine of aucplan. Every call is single-threaded; only `bindings` knows of Python.

#[cfg(feature = "python")]
mod bindings;
pub mod binormal;
pub mod bootstrap;
pub mod dial;
pub mod interrupt;
pub mod random;
pub mod ranking;
pub mod simd;
