//! `cerebrum.md`: its entries as people and agents write them, and edits that leave the rest alone.

mod borrowing;
mod editing;
mod entry;
mod file;
mod lead_in;
mod made_sections;
mod markup;
mod merging;
mod parsing;
mod rewording;
mod spacing;

pub use borrowing::{borrowed_file, borrowed_text, copy_warning, lender, lender_for, text_in_force};
pub use editing::{Written, add, remove, replace};
pub use entry::{Entry, Section, find, hash_of};
pub use file::{FILE, TEMPLATE};
pub use merging::merge;
pub use parsing::parse;
