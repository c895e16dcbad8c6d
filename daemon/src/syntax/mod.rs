//! Parsing, with tree-sitter: source files into symbols and uses, and shell commands into pipelines.

mod collector;
pub mod facts;
mod heading;
mod languages;
mod limit;
mod locals;
mod outline;
mod parser;
mod powershell;
mod readers;
mod script;
pub mod shell;
pub mod shell_edits;
pub mod shell_folders;
pub mod shell_steps;
mod symbol;
mod tree;

pub use collector::Outline;
pub use languages::{ImportStyle, Language, Lookup};
pub use limit::TimeLimit;
pub use outline::outline;
pub use parser::use_fast_allocator;
pub use script::Script;
pub use symbol::{Kind, Symbol};
