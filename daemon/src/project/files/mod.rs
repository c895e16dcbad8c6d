//! Reading and writing files in a project that may have been cloned from anyone, and that others write to.

mod confining;
mod editing;
mod reading;
mod writing;

pub use confining::confine;
pub use editing::{edit, replace_if_still};
pub use reading::{hash, names_in, open, read};
pub use writing::replace;
