//! What an actor keeps in memory about its worktree's contexts. Forgetting any of it only ever means saying less or
//! letting more through.

mod context;
mod contexts;
pub mod effect;
pub mod expected;
pub mod holdings;
pub mod meter;
pub mod note;
mod participation;
pub mod reads;
mod recent;

pub use context::Context;
pub use contexts::{ContextKey, WorktreeState};
pub use recent::Recent;
