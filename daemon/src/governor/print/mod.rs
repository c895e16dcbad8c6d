//! cat, head, sed -n and the like: head and tail of each file, and what the gap defines.

mod landmarks;
mod query;
mod render;
mod segments;
mod source;

pub use landmarks::is_record;
pub use query::Query;
pub use segments::LOOK_AHEAD;
pub use source::Source;
