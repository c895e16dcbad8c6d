//! Taking over a project from OpenWolf 2.5.2, and giving it back. Each agent's folder says what OpenWolf
//! registered for it; only this module knows OpenWolf's own files.

pub mod backup;
mod checkpoints;
pub mod config;
mod detection;
mod hooks;
mod instructions;
mod measured_usage;
mod plan;
mod project_files;
pub mod records;
mod registry;
mod report;

pub use detection::problem;
pub use plan::{PROTOCOL, Plan};
pub use registry::registry;
pub use report::Report;
