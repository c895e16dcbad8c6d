//! One reader for each language. It walks a file's tree once, and tells the collector what is defined, imported and used.
//!
//! A reader's `read` gives the term of the expression or type that it is handed. Whatever it has no rule for, it reads
//! the children of, so no use is missed. Type names give the type, and `Collector::instance` makes a value of that.

mod c;
mod components;
mod csharp;
mod dart;
mod ecmascript;
mod go;
mod java;
mod kotlin_swift;
mod lines;
mod markdown;
mod php;
mod preprocessor;
mod python;
mod returns;
mod ruby;
mod rust;
mod shell;
mod sql;
#[cfg(test)]
mod testing;
mod walk;

use super::collector::Collector;
use super::languages::Language;

type Reader = fn(&mut Collector, &Language);

/// Readers name their grammars, so they are kept out of the language table, which `wolfctl` links too.
pub fn of(language: &Language) -> Reader {
    match language.name {
        "typescript" | "tsx" | "javascript" => ecmascript::read_file,
        "python" => python::read_file,
        "ruby" => ruby::read_file,
        "php" => php::read_file,
        "c" | "cpp" => c::read_file,
        "csharp" => csharp::read_file,
        "markdown" => markdown::read_file,
        "shell" => shell::read_file,
        "sql" => sql::read_file,
        "vue" | "svelte" => components::read_file,
        "kotlin" | "swift" => kotlin_swift::read_file,
        "dart" => dart::read_file,
        "go" => go::read_file,
        "rust" => rust::read_file,
        "java" => java::read_file,
        other => unreachable!("{other} has no reader"),
    }
}
