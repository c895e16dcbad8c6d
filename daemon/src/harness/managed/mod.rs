//! Files of someone else's that hold a part of ours, which can be put in and taken out again.

mod change;
mod file;
mod git_exclude;
pub mod hooks;
mod member;
mod originals;
mod part;
mod whole;

pub use change::Change;
pub use file::{ManagedFile, merged, refusal_of_link};
pub use git_exclude::kept_out_of_git;
pub use originals::was_edited_by_us;
pub use part::Part;
