//! Folding: taking out of a result only what the model already has, or has no use for.
//!
//! The original can always be rebuilt from the folded form and the results that its markers name, apart
//! from terminal codes.

mod folding;
pub mod mirror;
mod numbered;
pub mod passage;
pub mod passing;
mod prefixes;
pub mod read;
#[cfg(test)]
mod rebuild;
mod repeats;
pub mod runs;
pub mod terminal;
pub mod undone;

pub use folding::{Folded, Folding, HEADINGS_MARKER, LONGEST_QUOTED, holds_diff};
