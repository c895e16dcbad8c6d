//! Each thread's tree-sitter parser.

use std::cell::RefCell;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use tree_sitter::{Allocator, ParseOptions, Parser, Tree};

use super::limit::TimeLimit;
use crate::error::OrWarn;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Parsing is mostly small allocations, at which mimalloc beats the system's allocator.
///
/// # Safety
/// The process must have no other thread, and must not have used tree-sitter yet.
pub unsafe fn use_fast_allocator() {
    let allocator = Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: by the caller's promise, nothing holds memory from the earlier allocator.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}

/// `None` if the parse was still running at `deadline`.
pub fn parse(grammar: &tree_sitter::Language, text: &str, deadline: TimeLimit) -> Option<Tree> {
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).or_warn("cannot load a grammar")?;
        let mut in_time = |_: &_| deadline.check();
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(
            &mut read,
            None,
            Some(ParseOptions::new().progress_callback(&mut in_time)),
        )
    })
}
