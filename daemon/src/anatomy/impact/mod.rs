//! What a change touches: the symbols that it alters, who uses them, and the tests that reach them.

mod answer;
mod between;
mod changes;
mod reach;
mod report;
mod survey;
#[cfg(test)]
mod tests;
mod touched;
mod version;
mod wording;

pub use answer::Impact;
pub use report::impact;
