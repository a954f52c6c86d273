//! Lets a caller stop a long computation.

/// The computation was stopped on request; its partial results are void.
#[derive(Debug, PartialEq, Eq)]
pub struct Interrupted;

/// Polled by long loops every few milliseconds of work. One poll costs about 30 ns.
pub type Interrupt<'a> = &'a dyn Fn() -> Result<(), Interrupted>;

/// For callers that never stop a computation.
pub const NEVER: Interrupt<'static> = &|| Ok(());
