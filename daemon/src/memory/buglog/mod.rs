//! `buglog.json`, which agents also write by hand: any field may be missing, and ids may repeat.

mod bug;
mod editing;
mod layout;
mod merging;
mod parsing;
mod record;
mod revision;

pub use bug::Bug;
pub use editing::{TEMPLATE, add, remove, update};
pub use merging::merge;
pub use parsing::{Buglog, FILE, parse};
pub use revision::Revision;
