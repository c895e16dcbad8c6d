//! One reader for each language. It walks a file's tree once, and tells the collector what is defined, imported and used.
//!
//! A reader's `read` gives the term of the expression or type that it is handed. Whatever it has no rule for, it reads
//! the children of, so no use is missed. Type names give the type, and `Collector::instance` makes a value of that.

mod c;
mod components;
mod csharp;
mod dart;
mod ecmascript;
mod kotlin_swift;
mod lines;
mod markdown;
mod php;
mod preprocessor;
mod python;
mod returns;
mod ruby;
mod shell;
mod sql;
#[cfg(test)]
mod testing;

use super::collector::Collector;
use super::languages::Language;

type Reader = fn(&mut Collector, &Language);

/// Readers name their grammars, so they are kept out of the language table, which `wolfctl` links too.
pub fn of(language: &Language) -> Option<Reader> {
    match language.name {
        "typescript" | "tsx" | "javascript" => Some(ecmascript::read_file),
        "python" => Some(python::read_file),
        "ruby" => Some(ruby::read_file),
        "php" => Some(php::read_file),
        "c" | "cpp" => Some(c::read_file),
        "csharp" => Some(csharp::read_file),
        "markdown" => Some(markdown::read_file),
        "shell" => Some(shell::read_file),
        "sql" => Some(sql::read_file),
        "vue" | "svelte" => Some(components::read_file),
        "kotlin" | "swift" => Some(kotlin_swift::read_file),
        "dart" => Some(dart::read_file),
        _ => None,
    }
}
