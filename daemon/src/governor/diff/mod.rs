//! git show, log and diff: every message and file, then as many hunks as fit.

mod changes;
mod parse;
mod pieces;
mod query;
mod render;

pub use query::Query;
