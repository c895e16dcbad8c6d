//! Macros and attributes, whose insides are only tokens to the grammar.

use std::borrow::Cow;

use super::paths::last_name;
use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Term, TermId, UNCOUNTED};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::{Node, Span};
use crate::text::regex;

#[rustfmt::skip]
const ITEM_KEYWORDS: &[&str] = &[
    "fn", "struct", "enum", "union", "trait", "impl", "mod", "use", "static", "const", "type", "macro_rules",
];

impl Reader<'_, '_> {
    pub fn macro_definition(&mut self, node: Node) {
        let symbol = node
            .field("name")
            .and_then(|name| self.out.define(Definition::new(Kind::Macro, name, node)));
        let scope = self.out.enter(symbol);
        for expansion in node.children().filter_map(|rule| rule.field("right")) {
            self.tokens(expansion);
        }
        self.out.leave(scope);
    }

    pub fn macro_invocation(&mut self, node: Node) {
        if let Some(name) = node.field("macro") {
            self.use_macro(last_name(name), name.line());
        }
        let Some(tokens) = node.child_of_kind("token_tree") else {
            return;
        };
        let declares_a_static = tokens
            .children_and_keywords()
            .next()
            .is_some_and(|first| first.text() == "static");
        if declares_a_static || (!self.place.is_in_a_function && holds_items(tokens)) {
            self.items_in(tokens);
        } else {
            self.tokens(tokens);
        }
    }

    /// Macros have names of their own, which count as members of the root.
    fn use_macro(&mut self, name: &str, line: usize) {
        let root = self.out.term(Term::Root);
        let called = self.out.member(root, name);
        self.out.record(called, line);
        self.out.call(called, UNCOUNTED.into());
    }

    /// Parses what stands between the brackets as items, as in `cfg_if! { … }`.
    fn items_in(&mut self, tokens: Node) {
        let whole = tokens.span();
        let inside = Span {
            bytes: whole.bytes.start + 1..whole.bytes.end - 1,
            ..whole.clone()
        };
        let text = self.out.text();
        if text.get(inside.bytes.clone()).is_none() {
            return;
        }
        let copy = if tokens.text().contains("static ref ") {
            Cow::Owned(text.replace("static ref ", "static     "))
        } else {
            Cow::Borrowed(text)
        };
        let (grammar, place) = (self.grammar, self.place);
        self.out.parse_as(&copy, grammar, &inside, |out, items| {
            Reader::new(out, grammar, place).read_children(items);
        });
    }

    /// Follows `a.b(…)` and `a::b` through the tokens.
    fn tokens(&mut self, tree: Node) {
        let mut latest = TermId::UNKNOWN;
        for token in tree.children_and_keywords() {
            latest = match token.kind() {
                "identifier" | "self" | "super" | "crate" | "metavariable" | "default" => self.word(token, latest),
                "token_tree" | "token_repetition" => {
                    let is_a_call = token.text().starts_with('(') && token.text_before().ends_with(is_in_a_name);
                    let result = if is_a_call {
                        self.out.call(latest, UNCOUNTED.into())
                    } else {
                        TermId::UNKNOWN
                    };
                    self.tokens(token);
                    result
                }
                "await" => latest,
                "string_literal" => {
                    self.formatted_constants(token);
                    TermId::BUILT_IN
                }
                _ => TermId::UNKNOWN,
            };
            if token.text_after().starts_with('?') {
                latest = self.out.term(Term::Content(latest));
            }
        }
    }

    fn word(&mut self, word: Node, latest: TermId) -> TermId {
        let (before, after) = (word.text_before(), word.text_after());
        if after.starts_with('!') && !after.starts_with("!=") {
            self.use_macro(word.text(), word.line());
            return TermId::UNKNOWN;
        }
        let is_after_a_dot = before.ends_with('.') && !before.ends_with("..");
        if is_after_a_dot || before.ends_with("::") {
            // Whatever stood before `>::` or `].` is not the latest word.
            let follows_it = before
                .trim_end_matches(['.', ':', '?'])
                .trim_end()
                .ends_with(|c| is_in_a_name(c) || c == ')');
            return self
                .out
                .use_member(if follows_it { latest } else { TermId::UNKNOWN }, word);
        }
        if after.starts_with("::") {
            return self.segment(None, word);
        }
        if after.starts_with(':') && before.ends_with(['{', ',']) {
            let literal = self.out.term(Term::Literal);
            return self.out.use_member(literal, word);
        }
        if before.ends_with(['\'', '|']) && after.starts_with(['|', ',', ':']) {
            self.out.bind(word.text(), TermId::UNKNOWN);
        }
        self.read(word)
    }

    /// `{LIMIT}` in a format string.
    fn formatted_constants(&mut self, string: Node) {
        if !string.text().contains('{') {
            return;
        }
        for found in regex!(r"\{\{|\{([A-Z][A-Z0-9_]+)[:}]").captures_iter(string.text()) {
            if let Some(name) = found.get(1) {
                let constant = self.out.name(name.as_str());
                let lines_above = string.text()[..name.start()].matches('\n').count();
                self.out.record(constant, string.line() + lines_above);
            }
        }
    }

    pub fn attribute(&mut self, item: Node) {
        let Some(attribute) = item.first() else { return };
        match (attribute.first().map(Node::text), attribute.field("value")) {
            (Some("path"), Some(path)) => self.module_path = Some(path.text().trim_matches('"').to_owned()),
            (Some("derive"), _) => {
                if let Some(traits) = attribute.field("arguments") {
                    self.tokens(traits);
                }
            }
            _ => {}
        }
    }
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Also one level of braces further in.
fn holds_items(tokens: Node) -> bool {
    let is_a_keyword = |token: Node| ITEM_KEYWORDS.contains(&token.text());
    tokens.children_and_keywords().any(|token| {
        is_a_keyword(token) || (token.text().starts_with('{') && token.children_and_keywords().any(is_a_keyword))
    })
}
