//! Newer releases: verifying one, installing one from an archive, and what became of the latest.

pub mod archive;
pub mod candidate;
mod update;

pub use candidate::PROGRAMS;
pub use update::{Stage, Update, is_automatic};
