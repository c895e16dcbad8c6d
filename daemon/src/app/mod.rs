//! The application: the registry of worktrees, one actor for each that is in use, and the use cases that combine
//! the capabilities. `docs/architecture.md` follows one event through it.

mod actor;
pub mod advice;
mod application;
mod budgets;
mod chores;
mod client_folders;
mod effects;
pub mod estimate;
mod exit;
pub mod file_watch;
pub mod handoffs;
mod import_process;
pub mod importing;
mod intake;
mod job_switches;
pub mod jobs;
mod lessons;
mod mailbox;
mod moves;
mod panics;
mod personal_watch;
mod registry;
pub mod replay;
pub mod reports;
pub mod requests;
mod retention;
mod routing;
pub mod schedule;
mod seen_events;
mod services;
pub mod settings;
mod sightings;
mod state;
pub mod switch;
mod twins;
pub mod upgrading;
mod use_cases;
mod worktree;

pub use application::App;
pub use exit::Exit;
pub use mailbox::PendingAck;
pub use services::Services;
pub use worktree::Worktree;
