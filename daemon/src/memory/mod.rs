//! Project memory: rules, past fixes, the next step, checkpoints and the session journal.
//!
//! For rules, status and fixes, a worktree's files are the truth.

pub mod archive;
mod brief;
pub mod briefing;
pub mod buglog;
pub mod cerebrum;
pub mod checkpoint;
pub mod corrections;
pub mod failures;
pub mod fixes;
pub mod front_matter;
pub mod inbox;
mod input;
pub mod instructions;
pub mod journal;
pub mod journal_edits;
mod journal_row;
mod last_good;
pub mod lessons;
pub mod native;
mod placement;
mod presence;
pub mod requests;
pub mod review;
pub mod rules;
pub mod sessions;
pub mod status;
pub mod todos;
mod wording;
pub mod work;

pub use input::{by_id, checked, checked_if_any, remark_on_paths};
