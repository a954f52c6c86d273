//! The engine of aucplan. Every call is single-threaded; only `bindings` knows of Python.

#[cfg(feature = "python")]
mod bindings;
pub mod interrupt;
pub mod random;
pub mod ranking;
pub mod simd;
