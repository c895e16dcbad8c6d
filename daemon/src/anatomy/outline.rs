//! One file's entry in words: in full, and as a short hint.

use std::fmt::Write;

use super::index::{Entry, Symbol};
use crate::syntax::Kind;
use crate::text;

const HINT_TOKENS: i64 = 150;

/// The largest definitions, in the order of the file. Namespaces say nothing about where to look.
pub fn largest(symbols: &[Symbol], most: usize) -> Vec<&Symbol> {
    let mut chosen: Vec<&Symbol> = symbols
        .iter()
        .filter(|symbol| !matches!(symbol.kind, Kind::Module | Kind::Impl | Kind::Field))
        .collect();
    chosen.sort_by_key(|symbol| (symbol.is_local, std::cmp::Reverse(symbol.tokens)));
    chosen.truncate(most);
    chosen.sort_by_key(|symbol| symbol.start);
    chosen
}

pub fn name_and_lines(symbol: &Symbol) -> String {
    format!("{} {}-{}", symbol.name, symbol.start, symbol.end)
}

/// The description and as much of the symbol map as fits.
pub fn hint(entry: &Entry, symbols: &[Symbol], most_symbols: usize) -> String {
    let head = format!(
        "wolfd: {} (~{} tokens, estimated): {}",
        entry.path, entry.tokens, entry.description
    );
    let all = largest(symbols, usize::MAX).len();
    let with = |shown: usize| {
        let listed: Vec<String> = largest(symbols, shown).into_iter().map(name_and_lines).collect();
        let more = if shown < all {
            format!(" and {} more (wolfctl find --file)", all - shown)
        } else {
            String::new()
        };
        format!("{head}\nLines: {}{more}", listed.join(", "))
    };
    let fitting = (1..=all.min(most_symbols))
        .rev()
        .map(with)
        .find(|hint| text::tokens(hint) <= HINT_TOKENS);
    fitting
        .unwrap_or_else(|| text::clip(&head, (HINT_TOKENS as f64 * text::CHARS_PER_CODE_TOKEN) as usize).into_owned())
}

/// Every signature with its lines, indented by nesting.
pub fn signatures(symbols: &[Symbol]) -> String {
    let mut out = String::new();
    let mut open: Vec<i64> = Vec::new();
    for Symbol {
        start,
        end,
        signature,
        tokens,
        kind,
        ..
    } in symbols
    {
        open.retain(|holder_end| holder_end >= end && holder_end > start);
        let is_said = signature
            .split(' ')
            .take(4)
            .any(|word| word == kind.name() || text::is_listed("def fn func function", word));
        let kind = if is_said {
            String::new()
        } else {
            format!("{} ", kind.name())
        };
        _ = writeln!(
            out,
            "{}{start}-{end} {kind}{signature} ~{tokens}",
            "  ".repeat(open.len().min(8))
        );
        open.push(*end);
    }
    out
}
