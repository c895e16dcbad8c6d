//! Finds the macros that stand where the grammar allows none, and blanks them out.
//!
//! Their definitions are usually in other files, so they are told by their place and their spelling.

mod code;
mod declaration;
mod heading;
mod scopes;
mod words;

pub use scopes::{MacroBody, unwrap};
pub use words::is_keyword;
