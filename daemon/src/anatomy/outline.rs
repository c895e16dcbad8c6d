//! One file's entry in words: in full, and as a short hint.

use std::cmp::Reverse;
use std::fmt::Write;

use super::index::{Entry, Symbol};
use crate::syntax::Kind;
use crate::text;

const HINT_TOKENS: i64 = 150;
const MOST_FIELDS: usize = 12;
const DEEPEST_INDENT: usize = 8;

/// The largest definitions, in the order of the file. Namespaces say nothing about where to look.
pub fn largest(symbols: &[Symbol], most: usize) -> Vec<&Symbol> {
    let mut chosen: Vec<&Symbol> = symbols
        .iter()
        .filter(|symbol| !matches!(symbol.kind, Kind::Module | Kind::Impl) && !is_brief(symbol))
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

/// Every signature with its lines, indented by nesting. A run of fields takes one line, with their names alone.
pub fn signatures(symbols: &[Symbol]) -> String {
    let mut out = String::new();
    let mut holders: Vec<&Symbol> = Vec::new();
    let mut rest = symbols;
    while let Some(symbol) = rest.first() {
        // Whatever a field holds comes after it, and so has a later parent.
        let fields = rest
            .iter()
            .take_while(|next| is_brief(next) && position_of_parent(next) >= position_of_parent(symbol));
        let run;
        (run, rest) = rest.split_at(fields.count().max(1));
        holders.retain(|holder| holder.end >= symbol.end && holder.end > symbol.start);
        let indent = "  ".repeat(holders.len().min(DEEPEST_INDENT));
        if is_brief(symbol) {
            _ = writeln!(out, "{indent}{}", names_of_fields(run));
            continue;
        }
        _ = write!(out, "{indent}{}-{} ", symbol.start, symbol.end);
        if !signature_says_kind(symbol) {
            _ = write!(out, "{} ", symbol.kind.name());
        }
        _ = writeln!(out, "{} ~{}", symbol.signature, symbol.tokens);
        holders.push(symbol);
    }
    out
}

fn position_of_parent(symbol: &Symbol) -> Option<u32> {
    symbol.parent.map(|parent| parent.0)
}

/// A field, an enum's member or a key.
fn is_brief(symbol: &Symbol) -> bool {
    symbol.kind == Kind::Field || (symbol.kind == Kind::Const && !symbol.owner.is_empty())
}

/// The keys inside a field are not named.
fn names_of_fields(run: &[Symbol]) -> String {
    let outermost = run.iter().filter(|field| field.parent == run[0].parent);
    let names: Vec<&str> = outermost.map(|field| field.name.as_str()).collect();
    let end = run.iter().map(|field| field.end).max().unwrap_or_default();
    let is_one_kind = run.iter().all(|field| field.kind == run[0].kind);
    let noun = if is_one_kind { run[0].kind.name() } else { "member" };
    let plural = if names.len() == 1 { "" } else { "s" };
    let mut line = format!(
        "{}-{end} {noun}{plural} {}",
        run[0].start,
        names[..names.len().min(MOST_FIELDS)].join(", ")
    );
    if names.len() > MOST_FIELDS {
        _ = write!(line, " and {} more", names.len() - MOST_FIELDS);
    }
    line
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
    fn a_run_of_fields_takes_one_line() {
        let mut symbols = vec![symbol(Kind::Enum, "enum E", 1, 20)];
        symbols.extend(
            ('a'..='o')
                .zip(2..)
                .map(|(name, line)| symbol(Kind::Field, &name.to_string(), line, line)),
        );
        assert_eq!(
            signatures(&symbols),
            "1-20 enum E ~19\n  2-16 fields a, b, c, d, e, f, g, h, i, j, k, l and 3 more\n"
        );
    }

    #[test]
    fn signatures_are_indented_by_nesting_and_name_their_kind_once() {
        assert_eq!(
            signatures(&symbols()),
            "1-30 impl A ~29\n  2-4 fn small ~2\n  5-15 method void middle ~10\n31-90 pub fn large ~59\n"
        );
    }
}
