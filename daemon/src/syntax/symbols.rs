//! The definitions and imports of one source file.

use std::cmp::Reverse;
use std::ops::Range;

use serde::Serialize;
use tree_sitter::{Node, QueryCursor, QueryCursorOptions, StreamingIterator};

use super::{Language, TimeLimit};
use crate::text;

const LONGEST_SIGNATURE: usize = 160;
const DEEPEST_REPARSE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Function,
    Method,
    Class,
    Struct,
    Interface,
    Trait,
    Enum,
    Type,
    Module,
    Impl,
    Macro,
    Const,
    Field,
}

impl Kind {
    /// In the order of the variants.
    const NAMES: [(Self, &str); 13] = [
        (Self::Function, "function"),
        (Self::Method, "method"),
        (Self::Class, "class"),
        (Self::Struct, "struct"),
        (Self::Interface, "interface"),
        (Self::Trait, "trait"),
        (Self::Enum, "enum"),
        (Self::Type, "type"),
        (Self::Module, "module"),
        (Self::Impl, "impl"),
        (Self::Macro, "macro"),
        (Self::Const, "const"),
        (Self::Field, "field"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|known| known.1 == name).map(|known| known.0)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Const | Self::Field)
    }

    fn has_methods(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Interface | Self::Trait | Self::Enum | Self::Impl
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// The type or definition that holds this one; empty at the top level.
    pub owner: String,
    pub kind: Kind,
    pub signature: String,
    /// Lines count from 1, and both ends are included.
    pub start: usize,
    pub end: usize,
    pub name_line: usize,
    pub bytes: Range<usize>,
    /// Defined inside a function.
    pub is_local: bool,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In order of position, each before those that it holds.
    pub symbols: Vec<Symbol>,
    pub imports: Vec<String>,
}

/// `None` if the work was not done by `deadline`.
pub fn outline(language: &Language, text: &str, deadline: TimeLimit) -> Option<Outline> {
    let mut outline = Outline::default();
    collect(language, text, Origin::default(), deadline, &mut outline)?;
    // Two patterns may match one name, as a constant and as a function, say. The narrower kind wins.
    outline.symbols.sort_by_key(|symbol| {
        (
            symbol.bytes.start,
            Reverse(symbol.bytes.end),
            symbol.kind.is_value() || symbol.kind == Kind::Type,
        )
    });
    outline
        .symbols
        .dedup_by(|later, first| later.name == first.name && later.name_line == first.name_line);
    nest(&mut outline.symbols);
    Some(outline)
}

/// Where the parsed text lies in its file.
#[derive(Clone, Copy, Default)]
struct Origin {
    byte: usize,
    line: usize,
    depth: usize,
}

fn collect(language: &Language, text: &str, origin: Origin, deadline: TimeLimit, into: &mut Outline) -> Option<()> {
    let tree = super::parse(&language.grammar(), text, deadline)?;
    let query = language.query();
    let mut in_time = |_: &_| deadline.check();
    let mut cursor = QueryCursor::new();
    let options = QueryCursorOptions::new().progress_callback(&mut in_time);
    let mut matches = cursor.matches_with_options(query, tree.root_node(), text.as_bytes(), options);
    while let Some(found) = matches.next() {
        let (mut name, mut owner, mut definition) = (None, "", None);
        for capture in found.captures() {
            let (node, source) = (capture.node, text.get(capture.node.byte_range()).unwrap_or_default());
            match query.capture_names()[capture.index as usize] {
                "name" => name = Some(node),
                "owner" => owner = source,
                "import" => into.imports.push(text::one_line(source.trim_matches(['"', '\'', '`']))),
                "inner" if origin.depth < DEEPEST_REPARSE && source.starts_with('{') && source.ends_with('}') => {
                    let (byte, line) = (
                        origin.byte + node.start_byte() + 1,
                        origin.line + node.start_position().row,
                    );
                    let inner = Origin {
                        byte,
                        line,
                        depth: origin.depth + 1,
                    };
                    collect(language, &source[1..source.len() - 1], inner, deadline, into)?;
                }
                label => definition = Kind::from_name(label).map(|kind| (kind, node)).or(definition),
            }
        }
        if let (Some(name), Some((kind, node))) = (name, definition) {
            into.symbols.extend(symbol(text, origin, kind, node, name, owner));
        }
    }
    deadline.check().continue_value()
}

fn symbol(text: &str, origin: Origin, kind: Kind, node: Node, name: Node, owner: &str) -> Option<Symbol> {
    let written = text.get(name.byte_range())?.trim_matches(['"', '\'', ':', '$']);
    let written = if kind == Kind::Impl {
        bare_type(written)
    } else {
        written
    };
    let (scope, own_name) = written.rsplit_once("::").unwrap_or((owner, written));
    let ends_on_newline = node.end_position().column == 0 && node.end_position().row > node.start_position().row;
    (!own_name.is_empty()).then(|| Symbol {
        name: text::clip(&text::one_line(own_name), LONGEST_SIGNATURE).into_owned(),
        owner: bare_type(scope).to_owned(),
        kind,
        signature: signature(text, node, name),
        start: origin.line + node.start_position().row + 1,
        end: origin.line + node.end_position().row + usize::from(!ends_on_newline),
        name_line: origin.line + name.start_position().row + 1,
        bytes: origin.byte + node.start_byte()..origin.byte + node.end_byte(),
        is_local: false,
    })
}

/// `Map` for `&mut Map<K, V>` or `*Map[K]`.
fn bare_type(written: &str) -> &str {
    written
        .split(['<', '['])
        .next()
        .and_then(|head| head.rsplit([' ', '&', '*']).next())
        .unwrap_or(written)
}

/// From the start of the name's line to the body, on one line.
fn signature(text: &str, node: Node, name: Node) -> String {
    let start = name.start_byte() - name.start_position().column.min(LONGEST_SIGNATURE / 2);
    let window = &text[text.ceil_char_boundary(start)..text.floor_char_boundary(start + 3 * LONGEST_SIGNATURE)];
    let body = node
        .child_by_field_name("body")
        .and_then(|body| window.get(..body.start_byte().checked_sub(start)?));
    let head = body
        .filter(|head| !head.contains(['#', '/']))
        .unwrap_or_else(|| window.lines().next().unwrap_or_default());
    text::clip(
        text::one_line(head).trim_end_matches(['{', ':', ' ']),
        LONGEST_SIGNATURE,
    )
    .into_owned()
}

fn nest(symbols: &mut [Symbol]) {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..symbols.len() {
        let (earlier, [symbol, ..]) = symbols.split_at_mut(index) else {
            continue;
        };
        while open
            .last()
            .is_some_and(|&at| earlier[at].bytes.end < symbol.bytes.end || earlier[at].bytes == symbol.bytes)
        {
            open.pop();
        }
        let holder = open.last().map(|&at| &earlier[at]);
        if symbol.kind == Kind::Function
            && (!symbol.owner.is_empty() || holder.is_some_and(|holder| holder.kind.has_methods()))
        {
            symbol.kind = Kind::Method;
        }
        if let Some(holder) = holder {
            symbol.is_local = holder.is_local || holder.kind.is_callable();
            if symbol.owner.is_empty() {
                symbol.owner.clone_from(&holder.name);
            }
        }
        open.push(index);
    }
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
}
