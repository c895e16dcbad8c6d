//! The floor for the scan's benchmark: reads and parses the listed files on every core, and keeps nothing.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use wolfd::Language;

fn main() -> Result<()> {
    // SAFETY: nothing has run yet. The scan does the same, so the floor is a fair one.
    unsafe { wolfd::use_fast_allocator() };
    let list = std::fs::read_to_string(std::env::args().nth(1).context("usage: bare_parse FILE_LIST")?)?;
    let files: Vec<_> = list
        .lines()
        .filter_map(|path| Some((path, Language::of(path).filter(|language| language.has_grammar())?)))
        .collect();
    let next = AtomicUsize::new(0);
    let parse_some = || {
        let mut parser = tree_sitter::Parser::new();
        while let Some((path, language)) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            parser
                .set_language(&language.grammar())
                .expect("the grammar fits this tree-sitter");
            parser.parse(std::fs::read(path).expect("the list names readable files"), None);
        }
    };
    let cores = std::thread::available_parallelism()?.get();
    std::thread::scope(|threads| (0..cores).for_each(|_| _ = threads.spawn(parse_some)));
    Ok(())
}
