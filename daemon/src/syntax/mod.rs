//! Parsing, with tree-sitter: source files into symbols, and shell commands into pipelines.

mod languages;
mod limit;
mod outline;
mod parser;
pub mod shell;
pub mod shell_edits;
pub mod shell_folders;
pub mod shell_steps;
mod symbol;

pub use languages::{ImportStyle, Language};
pub use limit::TimeLimit;
pub use outline::{Outline, outline};
pub use parser::use_fast_allocator;
pub use symbol::{Kind, Symbol};
