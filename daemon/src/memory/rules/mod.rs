//! Rules in force: which of them an edit breaks, and which matter most right now.

mod first_wording;
mod hit_counts;
mod lexical;
mod matching;
mod ranking;
mod reading;
mod rule;
mod rulebook;
mod tokens;
mod wording;

pub use hit_counts::{hits, record_hit};
pub use ranking::digest;
pub use rule::{LONGEST_RULE, Rule, globs};
pub use rulebook::Rulebook;
#[cfg(any(test, fuzzing))]
pub use rulebook::Rules;
