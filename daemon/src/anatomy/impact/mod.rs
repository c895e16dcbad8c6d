//! What a change touches: the symbols that it alters, who uses them, and the tests that reach them.

mod changes;
mod reach;
mod report;
mod touched;
mod wording;

pub use report::{Impact, impact};
