//! Bringing an index up to date. The work runs in a child `wolfd`, so that its memory goes back to the
//! system and a crash in a grammar costs one named file.
//!
//! `parent` starts the child, and `worker` is the child. There `update` has `sweep` find what changed, `analyse`
//! read it, `writer` store it and `link` resolve the imports. `seed` and `lenders` spare it the files that some
//! index of the project has already parsed.

mod analyse;
mod check;
mod exclusions;
mod job;
mod left_out;
mod lenders;
mod link;
mod lock;
mod parallel;
mod parent;
mod parse;
mod patterns;
mod reason;
mod seed;
mod shelf;
mod sweep;
#[cfg(test)]
mod tests;
pub(super) mod update;
mod walk;
mod worker;
mod writer;

pub use check::check;
pub use exclusions::is_temporary;
pub use job::{Job, Outcome};
pub use left_out::LeftOut;
pub use link::{exact_state, is_linked};
pub use lock::pause_scans;
pub use parent::Cancellation;
pub use patterns::Patterns;
pub use worker::work;
pub use writer::{folders_version, has_folder};
