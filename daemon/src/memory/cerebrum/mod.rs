//! `cerebrum.md`: its entries as people and agents write them, and edits that leave the rest alone.

mod editing;
mod entry;
mod inheriting;
mod lead_in;
mod made_sections;
mod markup;
mod merging;
mod parsing;
mod rewording;
mod spacing;

pub use editing::{FILE, TEMPLATE, Written, add, remove, replace};
pub use entry::{Entry, Section, find, hash_of};
pub use inheriting::{copy_warning, lender};
pub use merging::merge;
pub use parsing::parse;
