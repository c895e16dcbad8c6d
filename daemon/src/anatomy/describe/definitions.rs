//! Describing a source file by what it defines.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::comments;
use crate::anatomy::paths::stem_of;
use crate::anatomy::terms::joined;
use crate::syntax::{Kind, Symbol};
use crate::text::regex;

const MOST_CONSIDERED: usize = 200;
const MOST_COMMENTS_TRIED: usize = 8;
const MOST_NAMED: usize = 4;

/// The comment on the definition that the file is named after, or on its only one.
pub fn main_comment(path: &str, text: &str, symbols: &[Symbol]) -> Option<String> {
    let file_name = joined(stem_of(path));
    let is_namesake =
        |symbol: &&Symbol| !symbol.is_local && symbol.kind != Kind::Impl && joined(&symbol.name) == file_name;
    let only = match main_definitions(symbols)[..] {
        [only] => Some(only),
        _ => None,
    };
    let candidates = symbols.iter().filter(is_namesake).chain(only);
    candidates
        .take(MOST_COMMENTS_TRIED)
        .find_map(|symbol| comment_on(symbol, text))
}

pub fn listed(symbols: &[Symbol]) -> Option<String> {
    let names: IndexSet<&str> = main_definitions(symbols)
        .iter()
        .map(|symbol| symbol.name.as_str())
        .collect();
    if names.is_empty() {
        return None;
    }
    let named: Vec<&str> = names.iter().take(MOST_NAMED).copied().collect();
    let mut description = format!("Defines {}", named.join(", "));
    if names.len() > named.len() {
        description += &format!(" and {} more", names.len() - named.len());
    }
    Some(description)
}

/// The names in a description that [`listed`] has made. Empty for any other.
pub fn defined_names(description: &str) -> Vec<&str> {
    let list = regex!(r"^Defines ([^\s,]+(?:, [^\s,]+)*)(?: and \d+ more)?$");
    let names = list.captures(description).and_then(|found| found.get(1));
    names.map_or_else(Vec::new, |names| names.as_str().split(", ").collect())
}

/// Top-level definitions, the largest first. Values and methods count only where there is nothing else.
fn main_definitions(symbols: &[Symbol]) -> Vec<&Symbol> {
    let mut main: Vec<&Symbol> = symbols
        .iter()
        .filter(|symbol| !symbol.is_local && !matches!(symbol.kind, Kind::Module | Kind::Impl))
        .take(MOST_CONSIDERED)
        .filter(|symbol| symbol.owner.is_empty() || symbol.kind == Kind::Method || is_namespace(&symbol.owner, symbols))
        .collect();
    let is_major = |symbol: &&Symbol| !symbol.kind.is_value() && symbol.kind != Kind::Method;
    if main.iter().any(is_major) {
        main.retain(is_major);
    }
    main.sort_by_key(|symbol| Reverse(symbol.bytes.len()));
    main
}

fn is_namespace(name: &str, symbols: &[Symbol]) -> bool {
    name != "tests"
        && symbols
            .iter()
            .any(|symbol| symbol.kind == Kind::Module && symbol.name == name)
}

fn comment_on(symbol: &Symbol, text: &str) -> Option<String> {
    let line_start = text.get(..symbol.bytes.start)?.rfind('\n').map_or(0, |at| at + 1);
    let (before, definition) = text.split_at(line_start);
    comment_at_end(before).or_else(|| docstring(definition))
}

fn comment_at_end(text: &str) -> Option<String> {
    let is_attribute = |line: &&str| line.starts_with(['@', '[']) || line.starts_with("#[");
    let is_comment = |line: &&str| comments::is_line_comment(line) || line.starts_with('*') || line.starts_with("/*");
    let upwards = text.lines().rev().map(str::trim);
    let mut lines: Vec<&str> = upwards.skip_while(is_attribute).take_while(is_comment).collect();
    lines.reverse();
    comments::of_first(&lines)
}

fn docstring(definition: &str) -> Option<String> {
    let body = comments::opening_lines(definition.lines().skip(1));
    if !body.first()?.starts_with("\"\"\"") {
        return None;
    }
    comments::of_first(&body)
}
