//! Recalling an entry of `cerebrum.md` when what is rare in it meets what the agent is doing.
//!
//! `terms` turns any text into terms. The `library` holds those of every entry, by `passage`, and the `census` says
//! how much of the project's code has each. An `occasion` is the terms of one event, `closeness` weighs it against a
//! passage, and `excerpt` picks the sentences to quote.

mod census;
mod closeness;
mod excerpt;
mod library;
mod occasion;
mod passage;
mod terms;
#[cfg(test)]
mod tests;

pub use census::Census;
pub use excerpt::excerpt;
pub use library::{Lesson, Library, Task};
pub use occasion::{Moment, Occasion};
