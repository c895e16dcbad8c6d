//! Each thread's tree-sitter parser.

use std::cell::RefCell;
use std::ops::Range;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use tree_sitter::{Allocator, ParseOptions, Parser, Point, Tree};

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
    parse_part(grammar, text, &(0..text.len()), 1, deadline)
}

/// Parses only `bytes`, which start on `first_line`. The tree's positions are those of the whole text.
pub fn parse_part(
    grammar: &tree_sitter::Language,
    text: &str,
    bytes: &Range<usize>,
    first_line: usize,
    deadline: TimeLimit,
) -> Option<Tree> {
    let text = &text.as_bytes()[..bytes.end];
    let line_start = memchr::memrchr(b'\n', &text[..bytes.start]).map_or(0, |newline| newline + 1);
    let part = tree_sitter::Range {
        start_byte: bytes.start,
        start_point: Point::new(first_line - 1, bytes.start - line_start),
        // The text itself ends with the part.
        end_byte: u32::MAX as usize,
        end_point: Point::new(u32::MAX as usize, u32::MAX as usize),
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).or_warn("cannot load a grammar")?;
        parser.set_included_ranges(&[part]).or_warn("cannot parse a part")?;
        let mut in_time = |_: &_| deadline.check();
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        parser.parse_with_options(
            &mut read,
            None,
            Some(ParseOptions::new().progress_callback(&mut in_time)),
        )
    })
}
