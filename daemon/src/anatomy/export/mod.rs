//! What of the index travels in git.
//!
//! That is the listing in `anatomy.md`, with a line for each file, or else OpenWolf's full format, which adds
//! `anatomy-index.json`. Either way it changes as little as it can.

mod claim;
mod conversion;
mod describing;
mod document;
mod entry;
mod full;
mod line;
mod listing;
mod load;
mod markdown;
mod merging;
mod relisting;
mod selection;
mod write;

pub use claim::claim_descriptions;
pub use conversion::as_listing;
pub use describing::describe;
pub use load::{Format, JSON_FILE, Loaded, MARKDOWN_FILE, described_and_gone, hand_descriptions, problem};
pub use merging::{merge_json, merge_markdown};
pub use write::{write, write_after_turn};
