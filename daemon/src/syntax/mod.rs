//! Parsing, with tree-sitter: source files into symbols, and shell commands into pipelines.

mod languages;
pub mod shell;
mod symbols;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{ParseOptions, Parser, Tree};

pub use languages::Language;
pub use symbols::outline;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// `None` if the parse was still running at `deadline`.
fn parse(grammar: &tree_sitter::Language, text: &str, deadline: Instant) -> Option<Tree> {
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).ok()?;
        let mut in_time =
            |_: &_| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut in_time)))
    })
}
