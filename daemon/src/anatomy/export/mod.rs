//! `anatomy-index.json` and `anatomy.md`, in OpenWolf's shape.
//!
//! They travel in git, so they change as little as they can: an entry whose hash holds is left exactly
//! as it is, and nothing is written unless some entry changed.

mod claim;
mod document;
mod entry;
mod load;
mod markdown;
mod write;

pub use claim::claim_descriptions;
pub use load::{JSON_FILE, MARKDOWN_FILE, hand_descriptions, problem};
pub use write::write;
