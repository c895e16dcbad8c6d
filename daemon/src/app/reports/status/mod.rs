//! Whether wolfd is working in a project, and what to do if it is not.
//!
//! `report` gathers the status. Each other file holds the checks of one subject.

mod findings;
mod hooks;
mod index;
mod memory;
mod reception;
mod report;
mod silence;
mod standing;
mod summary;

pub use findings::Health;
pub use index::IndexStatus;
pub use reception::{AgentReception, Reception, reception};
pub use report::{Status, status};
pub use silence::import_recent_logs;
pub use summary::{Summary, summary};
