//! One file's entry in words: in full, and as a short hint.

use std::cmp::Reverse;
use std::fmt::Write;

use super::index::{Entry, Symbol};
use crate::syntax::Kind;
use crate::text;

const HINT_TOKENS: i64 = 150;
const DEEPEST_INDENT: usize = 8;

/// The largest definitions, in the order of the file. Namespaces say nothing about where to look.
pub fn largest(symbols: &[Symbol], most: usize) -> Vec<&Symbol> {
    let mut chosen: Vec<&Symbol> = symbols
        .iter()
        .filter(|symbol| !matches!(symbol.kind, Kind::Module | Kind::Impl | Kind::Field))
        .collect();
    chosen.sort_by_key(|symbol| (symbol.is_local, Reverse(symbol.tokens)));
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
    for shown in (1..=all.min(most_symbols)).rev() {
        let listed: Vec<String> = largest(symbols, shown).into_iter().map(name_and_lines).collect();
        let mut hint = format!("{head}\nLines: {}", listed.join(", "));
        if shown < all {
            _ = write!(hint, " and {} more (wolfctl find --file)", all - shown);
        }
        if text::tokens(&hint) <= HINT_TOKENS {
            return hint;
        }
    }
    let longest = HINT_TOKENS as f64 * text::CHARS_PER_CODE_TOKEN;
    text::clip(&head, longest as usize).into_owned()
}

/// Every signature with its lines, indented by nesting.
pub fn signatures(symbols: &[Symbol]) -> String {
    let mut out = String::new();
    let mut holders: Vec<&Symbol> = Vec::new();
    for symbol in symbols {
        holders.retain(|holder| holder.end >= symbol.end && holder.end > symbol.start);
        let indent = "  ".repeat(holders.len().min(DEEPEST_INDENT));
        _ = write!(out, "{indent}{}-{} ", symbol.start, symbol.end);
        if !signature_says_kind(symbol) {
            _ = write!(out, "{} ", symbol.kind.name());
        }
        _ = writeln!(out, "{} ~{}", symbol.signature, symbol.tokens);
        holders.push(symbol);
    }
    out
}

fn signature_says_kind(symbol: &Symbol) -> bool {
    let mut opening_words = symbol.signature.split(' ').take(4);
    opening_words.any(|word| word == symbol.kind.name() || matches!(word, "def" | "fn" | "func" | "function"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symbol(kind: Kind, signature: &str, start: i64, end: i64) -> Symbol {
        Symbol {
            id: String::new(),
            line: start,
            lead_line: start,
            parent: None,
            parameters: String::new(),
            kind,
            name: signature.rsplit(' ').next().unwrap().to_owned(),
            owner: String::new(),
            start,
            end,
            tokens: end - start,
            is_local: false,
            signature: signature.to_owned(),
        }
    }

    fn symbols() -> [Symbol; 4] {
        [
            symbol(Kind::Impl, "impl A", 1, 30),
            symbol(Kind::Method, "fn small", 2, 4),
            symbol(Kind::Method, "void middle", 5, 15),
            symbol(Kind::Function, "pub fn large", 31, 90),
        ]
    }

    #[test]
    fn the_largest_definitions_come_in_the_order_of_the_file_without_their_containers() {
        let chosen: Vec<String> = largest(&symbols(), 2).into_iter().map(name_and_lines).collect();
        assert_eq!(chosen, ["middle 5-15", "large 31-90"]);
    }

    #[test]
    fn signatures_are_indented_by_nesting_and_name_their_kind_once() {
        assert_eq!(
            signatures(&symbols()),
            "1-30 impl A ~29\n  2-4 fn small ~2\n  5-15 method void middle ~10\n31-90 pub fn large ~59\n"
        );
    }
}
