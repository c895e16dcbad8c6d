//! Three-way merging: of single values, and of texts that are made of entries.

mod additions;
mod changes;
mod piece;
mod pieces;
mod versions;

pub use piece::{Identity, Piece, Role};
pub use pieces::merge_pieces;
pub use versions::{Merged, Versions, conflict};
