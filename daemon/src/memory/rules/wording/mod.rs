//! What a rule in plain words bans, what it recommends, and where it holds.

mod reader;
mod reading;
mod tokens;
mod vocabulary;

pub use reader::read;
pub use reading::Reading;
