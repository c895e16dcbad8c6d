//! Taking wolfd itself off the machine: what the installer placed, and on request the user's data.

pub mod data;
pub mod installed;
