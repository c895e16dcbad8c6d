//! Kotlin and Swift, which both start each declaration with a keyword and write a type after a colon.
//!
//! They are read as tokens in nested brackets. Their tree-sitter grammars would add 7 MB to the daemon, and lose whole
//! classes to ordinary code. Here, syntax that the reader does not know costs one statement at most.

mod callables;
mod declarations;
mod expressions;
mod reader;
mod statements;
#[cfg(test)]
mod tests;
mod token_cursor;
mod tokens;
mod types;
mod variables;

use crate::syntax::collector::Collector;
use crate::syntax::facts::TermId;
use crate::syntax::languages::Language;
use reader::{Place, Reader};
use tokens::Dialect;

pub fn read_file(out: &mut Collector, language: &Language) {
    let dialect = if language.name == "kotlin" {
        Dialect::Kotlin
    } else {
        Dialect::Swift
    };
    let source = tokens::split(out.text(), dialect, out.deadline());
    out.add_comments(source.comments);
    let mut reader = Reader {
        out,
        dialect,
        this: TermId::UNKNOWN,
        depth: 0,
    };
    reader.statements(&source.tokens, Place::File);
}
