//! The governor: what kind of output a call gives, and a shorter form of it.
//!
//! Folding comes first and loses nothing. Condensing then cuts what is still a flood. Every condenser
//! returns `None` for a shape that it does not fully understand, and the output is then not cut.
//!
//! `plan` reads a command into parts, and `command` gives each its `shape`. `shorten` divides the output among
//! the parts, and hands each section to `fold` and then to its family's `condenser`.

mod arguments;
mod brief;
mod command;
mod compound;
pub mod condense;
mod condenser;
pub mod cuts;
mod diff;
mod excerpt;
pub mod experiment;
mod family;
pub mod fold;
pub mod history;
pub mod instructions;
mod invocation;
mod line_range;
mod listing;
mod output;
mod plan;
mod print;
pub mod repeat_calls;
pub mod runners;
pub mod saved;
mod search;
mod shape;
pub mod shorten;
pub mod track_record;
mod whole;

pub use family::Family;
pub use invocation::Invocation;
pub use plan::Plan;
pub use runners::may_run_tests_or_a_build;
pub use whole::Whole;
