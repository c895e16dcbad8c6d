//! Looking for other people's hooks on a tool's result, in the format that several agents share.

mod folders;
mod programs;
mod scripts;
mod search;

pub use search::Search;
