//! The definitions and imports of one source file.

use std::cmp::Reverse;

use tree_sitter::{Node, QueryCursor, QueryCursorOptions, StreamingIterator};

use super::languages::Language;
use super::limit::TimeLimit;
use super::parser;
use super::symbol::{Kind, Symbol};
use crate::text;

const LONGEST_SIGNATURE: usize = 160;
const DEEPEST_REPARSE: usize = 4;

#[derive(Debug, Default)]
pub struct Outline {
    /// In order of position, each before those that it holds.
    pub symbols: Vec<Symbol>,
    pub imports: Vec<String>,
}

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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn listed(path: &str, source: &str) -> String {
        let outline = outline(
            Language::of(path).unwrap(),
            source,
            TimeLimit::of(Duration::from_secs(60)),
        )
        .unwrap();
        let symbols = outline
            .symbols
            .iter()
            .map(|s| format!("{:?} {}.{} {}-{}", s.kind, s.owner, s.name, s.start, s.end));
        symbols
            .chain(outline.imports.iter().map(|import| format!("<{import}>")))
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[test]
    fn every_language_gives_nested_symbols_and_imports() {
        let script =
            "import a from './a';\nexport const go = () => {\n  function inner() {}\n};\nclass A {\n  run() {}\n}";
        for path in ["x.ts", "x.tsx", "x.js"] {
            assert_eq!(
                listed(path, script),
                "Function .go 2-4, Function go.inner 3-3, Class .A 5-7, Method A.run 6-6, <./a>"
            );
        }
        let cases = [
            (
                "x.py",
                "from .a import b\nN = 1\nclass A:\n    def run(self):\n        pass\n",
                "Const .N 2-2, Class .A 3-5, Method A.run 4-5, <from .a import b>",
            ),
            (
                "x.go",
                "package x\nimport \"a/b\"\ntype A struct{}\nfunc (a *A) Run() {\n}\n",
                "Struct .A 3-3, Method A.Run 4-5, <a/b>",
            ),
            (
                "x.rs",
                "use a::b;\ncfg! {\n    impl<T> A<T> {\n        fn run() {}\n    }\n}\n",
                "Impl .A 3-5, Method A.run 4-4, <a::b>",
            ),
            (
                "x.java",
                "import a.B;\nclass A {\n  void run() {\n  }\n}\n",
                "Class .A 2-5, Method A.run 3-4, <a.B>",
            ),
            (
                "x.rb",
                "require 'a'\nclass M::A\n  def self.run?\n  end\nend\n",
                "Class M.A 2-5, Method A.run? 3-4, <a>",
            ),
            (
                "x.php",
                "<?php\nuse A\\B;\nclass A {\n  function run() {}\n}\n",
                "Class .A 3-5, Method A.run 4-4, <A\\B>",
            ),
            (
                "x.c",
                "#include \"a.h\"\n#define N 1\nstatic char *run(void) {\n}\n",
                "Macro .N 2-2, Function .run 3-4, <a.h>",
            ),
            (
                "x.cpp",
                "class A {\n  void stop();\n};\nvoid A::run() {\n}\n",
                "Class .A 1-3, Method A.stop 2-2, Method A.run 4-5",
            ),
            (
                "x.cs",
                "using A.B;\nclass A {\n  void Run() {\n  }\n}\n",
                "Class .A 2-5, Method A.Run 3-4, <A.B>",
            ),
        ];
        for (path, source, expected) in cases {
            assert_eq!(listed(path, source), expected);
        }
    }

    #[test]
    fn a_parse_past_its_deadline_gives_nothing() {
        assert!(
            outline(
                Language::of("x.js").unwrap(),
                &"f(a);\n".repeat(10_000),
                TimeLimit::of(Duration::ZERO)
            )
            .is_none()
        );
    }

    fn symbols(path: &str, source: &str) -> Vec<Symbol> {
        let limit = TimeLimit::of(Duration::from_secs(60));
        outline(Language::of(path).unwrap(), source, limit).unwrap().symbols
    }

    #[test]
    fn a_signature_joins_its_lines_unless_they_hold_a_comment() {
        let signature = |source| symbols("x.rs", source).remove(0).signature;
        assert_eq!(
            signature("pub fn run(\n    a: u8,\n) -> u8 {\n}"),
            "pub fn run( a: u8, ) -> u8"
        );
        assert_eq!(signature("pub fn run(\n    a: u8, // why\n) {\n}"), "pub fn run(");
    }

    #[test]
    fn whatever_a_function_holds_is_local_at_any_depth() {
        let symbols = symbols("x.py", "def f():\n  class A:\n    def m(): pass\ndef g(): pass\n");
        let local: Vec<(&str, bool)> = symbols.iter().map(|symbol| (&*symbol.name, symbol.is_local)).collect();
        assert_eq!(local, [("f", false), ("A", true), ("m", true), ("g", false)]);
    }
}
