//! `cerebrum.md`: its entries as people and agents write them, and edits that leave the rest alone.

mod editing;
mod entry;
mod lead_in;
mod markup;
mod merging;
mod parsing;

pub use editing::{FILE, TEMPLATE, add, remove, replace};
pub use entry::{Entry, Section, hash_of};
pub use merging::merge;
pub use parsing::parse;
