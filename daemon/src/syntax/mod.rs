//! Parsing, with tree-sitter: source files into symbols, and shell commands into pipelines.

mod languages;
mod limit;
pub mod shell;
mod symbols;

use std::cell::RefCell;

use tree_sitter::{ParseOptions, Parser, Tree};

pub use languages::{ImportStyle, Language};
pub use limit::TimeLimit;
pub use symbols::{Kind, Outline, Symbol, outline};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// `None` if the parse was still running at `deadline`.
fn parse(grammar: &tree_sitter::Language, text: &str, deadline: TimeLimit) -> Option<Tree> {
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).ok()?;
        let mut in_time = |_: &_| deadline.check();
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut in_time)))
    })
}
