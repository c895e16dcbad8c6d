//! The definitions and imports of a language that has a query and no reader.

use std::cmp::Reverse;

use tree_sitter::{Node, QueryCursor, QueryCursorOptions, StreamingIterator};

use super::collector::Outline;
use super::languages::Language;
use super::limit::TimeLimit;
use super::parser;
use super::symbol::{Kind, Symbol};
use crate::text;

const LONGEST_SIGNATURE: usize = 160;
const DEEPEST_REPARSE: usize = 4;

/// `None` if the work was not done by `deadline`.
pub fn outline(language: &Language, text: &str, deadline: TimeLimit) -> Option<Outline> {
    let mut outline = Outline::default();
    let whole_file = Region {
        text,
        first_byte: 0,
        lines_above: 0,
        depth: 0,
    };
    collect(language, whole_file, deadline, &mut outline)?;
    sort_and_merge(&mut outline.symbols);
    nest(&mut outline.symbols);
    Some(outline)
}

/// Text to parse, and where it lies in its file.
#[derive(Clone, Copy)]
struct Region<'a> {
    text: &'a str,
    first_byte: usize,
    lines_above: usize,
    /// How many regions lie around it.
    depth: usize,
}

/// The parts of one match of a query that make a symbol.
struct Definition<'a> {
    kind: Kind,
    whole: Node<'a>,
    name: Node<'a>,
    /// Empty unless the query captures one.
    owner: &'a str,
}

fn collect(language: &Language, region: Region, deadline: TimeLimit, into: &mut Outline) -> Option<()> {
    let tree = parser::parse(&language.grammar(), region.text, deadline)?;
    let query = language.query();
    let mut in_time = |_: &_| deadline.check();
    let mut cursor = QueryCursor::new();
    let options = QueryCursorOptions::new().progress_callback(&mut in_time);
    let mut matches = cursor.matches_with_options(query, tree.root_node(), region.text.as_bytes(), options);
    while let Some(found) = matches.next() {
        let mut name = None;
        let mut owner = "";
        let mut defined = None;
        for capture in found.captures() {
            let node = capture.node;
            match query.capture_names()[capture.index as usize] {
                "name" => name = Some(node),
                "owner" => owner = region.text_of(node),
                "import" => into
                    .imports
                    .push(text::one_line(region.text_of(node).trim_matches(['"', '\'', '`']))),
                "inner" => {
                    if let Some(inner) = region.inside_braces(node) {
                        collect(language, inner, deadline, into)?;
                    }
                }
                other => {
                    if let Some(kind) = Kind::from_name(other) {
                        defined = Some((kind, node));
                    }
                }
            }
        }
        if let (Some(name), Some((kind, whole))) = (name, defined) {
            into.symbols.extend(region.symbol(&Definition {
                kind,
                whole,
                name,
                owner,
            }));
        }
    }
    // The matches also end when the time is up.
    deadline.check().continue_value()
}

impl<'a> Region<'a> {
    fn text_of(self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or("")
    }

    fn inside_braces(self, node: Node) -> Option<Self> {
        if self.depth == DEEPEST_REPARSE {
            return None;
        }
        Some(Self {
            text: self.text_of(node).strip_prefix('{')?.strip_suffix('}')?,
            first_byte: self.first_byte + node.start_byte() + 1,
            lines_above: self.lines_above + node.start_position().row,
            depth: self.depth + 1,
        })
    }

    fn first_line_of(self, node: Node) -> usize {
        self.lines_above + node.start_position().row + 1
    }

    fn last_line_of(self, node: Node) -> usize {
        let end = node.end_position();
        let ends_with_its_newline = end.column == 0 && end.row > node.start_position().row;
        self.lines_above + if ends_with_its_newline { end.row } else { end.row + 1 }
    }

    /// `None` where broken code left a definition without a name.
    fn symbol(self, definition: &Definition) -> Option<Symbol> {
        let mut written = self.text_of(definition.name).trim_matches(['"', '\'', ':', '$']);
        if definition.kind == Kind::Impl {
            written = bare_type(written);
        }
        let (owner, name) = written.rsplit_once("::").unwrap_or((definition.owner, written));
        if name.is_empty() {
            return None;
        }
        let whole = definition.whole;
        Some(Symbol {
            name: text::clip(&text::one_line(name), LONGEST_SIGNATURE).into_owned(),
            owner: bare_type(owner).to_owned(),
            kind: definition.kind,
            signature: signature(self.text, definition),
            start: self.first_line_of(whole),
            end: self.last_line_of(whole),
            name_line: self.first_line_of(definition.name),
            lead_line: self.first_line_of(whole),
            parent: None,
            parameters: Vec::new(),
            bytes: self.first_byte + whole.start_byte()..self.first_byte + whole.end_byte(),
            is_local: false,
        })
    }
}

/// `Map` for `&mut Map<K, V>` or `*Map[K]`.
fn bare_type(written: &str) -> &str {
    let head = written.split_once(['<', '[']).map_or(written, |(head, _)| head);
    head.rsplit_once([' ', '&', '*']).map_or(head, |(_, name)| name)
}

/// From the start of the name's line to the body, on one line.
fn signature(text: &str, definition: &Definition) -> String {
    let name = definition.name;
    // A line may be very long, so only a window around the name is looked at.
    let start = name.start_byte() - name.start_position().column.min(LONGEST_SIGNATURE / 2);
    let window = &text[text.ceil_char_boundary(start)..text.floor_char_boundary(start + 3 * LONGEST_SIGNATURE)];
    let body = definition.whole.child_by_field_name("body");
    let before_body = body.and_then(|body| window.get(..body.start_byte().checked_sub(start)?));
    let head = match before_body {
        // A comment would swallow what follows it on one line.
        Some(head) if !head.contains(['#', '/']) => head,
        _ => window.lines().next().unwrap_or(""),
    };
    let head = text::one_line(head);
    text::clip(head.trim_end_matches(['{', ':', ' ']), LONGEST_SIGNATURE).into_owned()
}

/// Two patterns may match one name, as a constant and as a function, say. The narrower kind wins.
fn sort_and_merge(symbols: &mut Vec<Symbol>) {
    symbols.sort_by_key(|symbol| {
        let is_broad = symbol.kind.is_value() || symbol.kind == Kind::Type;
        (symbol.bytes.start, Reverse(symbol.bytes.end), is_broad)
    });
    symbols.dedup_by(|later, first| later.name == first.name && later.name_line == first.name_line);
}

/// Gives each of the sorted symbols what follows from the one around it.
fn nest(symbols: &mut [Symbol]) {
    let mut holders: Vec<&Symbol> = Vec::new();
    for symbol in symbols {
        while holders.last().is_some_and(|earlier| !holds(earlier, symbol)) {
            holders.pop();
        }
        let holder = holders.last();
        let belongs_to_a_type = !symbol.owner.is_empty() || holder.is_some_and(|holder| holder.kind.has_methods());
        if symbol.kind == Kind::Function && belongs_to_a_type {
            symbol.kind = Kind::Method;
        }
        if let Some(holder) = holder {
            symbol.is_local = holder.is_local || holder.kind.is_callable();
            if symbol.owner.is_empty() {
                symbol.owner.clone_from(&holder.name);
            }
        }
        holders.push(symbol);
    }
}

fn holds(earlier: &Symbol, later: &Symbol) -> bool {
    earlier.bytes.end >= later.bytes.end && earlier.bytes != later.bytes
}
