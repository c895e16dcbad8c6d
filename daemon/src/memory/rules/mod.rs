//! Rules in force: what they ban, which of them an action breaks, and which matter most right now.

mod additions;
mod checking;
mod commands;
mod first_wording;
mod hit_counts;
pub mod lexical;
mod matching;
mod ranking;
mod reading;
mod rule;
mod rulebook;
mod tokens;
mod wording;

pub use checking::{Breach, Checker};
pub use hit_counts::{hits, record_hit};
pub use ranking::digest;
pub use reading::Ban;
pub use rule::{LONGEST_RULE, Rule, globs, protecting};
pub use rulebook::{Rulebook, Rules};
pub use wording::marked;
