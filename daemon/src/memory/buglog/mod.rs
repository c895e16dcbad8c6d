//! `buglog.json`, which agents also write by hand: any field may be missing, and ids may repeat.

mod bug;
mod editing;
mod parsing;

pub use bug::Bug;
pub use editing::{TEMPLATE, add, remove, update};
pub use parsing::{Buglog, FILE, parse};
