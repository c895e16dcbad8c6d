//! Reading and writing files in a project that may have been cloned from anyone, and that others write to.

mod confining;
mod editing;
mod following;
mod reading;
pub mod verbatim;
mod writing;

pub use confining::confine;
pub use editing::{edit, replace_if_still};
pub use following::{Location, follow, follow_any};
pub use reading::{hash, names_in, open, read};
pub use writing::{replace, replace_bytes, replace_unsynced};
