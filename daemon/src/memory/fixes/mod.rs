//! Past fixes across a repository's worktrees: keeping them, recalling them and searching them.

mod excerpts;
mod known;
mod recall;
mod removal;
mod searching;
mod seen;
pub mod signature;
mod traces;
mod words;
mod worktree;

pub use known::{Known, Removal};
pub use searching::search;
pub use seen::RepositoryFixes;
pub use worktree::{Backlog, Fixes};
