//! The components and expressions that a template uses, and the variables that it binds.

use std::ops::Range;

use super::markup::{Attribute, Flavour, Piece, Tag};
use crate::syntax::collector::{Collector, Definition, Scope};
use crate::syntax::facts::{Term, TermId};
use crate::syntax::languages::Language;
use crate::syntax::readers::ecmascript;
use crate::syntax::readers::lines::Lines;
use crate::syntax::symbol::Kind;

const DEEPEST: usize = 200;

pub struct Template<'c, 't> {
    pub out: &'c mut Collector<'t>,
    pub lines: &'c Lines,
    pub flavour: Flavour,
    /// Of its expressions.
    pub language: &'c Language,
    /// The elements and Svelte blocks that are open, by name.
    pub open: Vec<(&'t str, Scope)>,
}

impl<'t> Template<'_, 't> {
    pub fn read(mut self, pieces: Vec<Piece<'t>>) {
        for piece in pieces {
            if self.out.deadline().check().is_break() {
                break;
            }
            match piece {
                Piece::Opening(tag) => self.element(&tag),
                Piece::Closing(name) => self.close(name),
                Piece::Braces(inside) if self.flavour == Flavour::Svelte => self.svelte_braces(inside),
                Piece::Braces(inside) => _ = self.expression(inside),
                Piece::Script { .. } => {}
            }
        }
        self.close_from(0);
    }

    fn text(&self, bytes: &Range<usize>) -> &'t str {
        &self.out.text()[bytes.clone()]
    }

    fn begin(&mut self, name: &'t str) {
        // Elements such as `<br>` are never closed.
        self.close_from(DEEPEST);
        self.open.push((name, self.out.enter(None)));
    }

    fn close(&mut self, name: &str) {
        if let Some(position) = self.open.iter().rposition(|(open, _)| *open == name) {
            self.close_from(position);
        }
    }

    fn close_from(&mut self, position: usize) {
        for (_, scope) in self.open.drain(position.min(self.open.len())..).rev() {
            self.out.leave(scope);
        }
    }

    fn expression(&mut self, bytes: Range<usize>) -> TermId {
        ecmascript::read_expression(self.out, self.language, &self.lines.span(bytes))
    }

    /// The names in `item`, `(item, index)` or `{ id, label: text }`. Only a first, plain one holds `value`.
    fn bind_pattern(&mut self, pattern: &str, mut value: TermId) {
        if pattern.contains(['{', '[']) {
            value = TermId::UNKNOWN;
        }
        for part in pattern.split(',') {
            let named = part.split('=').next().unwrap_or(part);
            let mut words = named
                .split(|letter| !is_in_name(letter))
                .filter(|word| !word.is_empty());
            // In braces a colon renames, and elsewhere it gives a type.
            let name = if pattern.contains('{') {
                words.next_back()
            } else {
                words.next()
            };
            if let Some(name) = name {
                self.out.bind(name, std::mem::replace(&mut value, TermId::UNKNOWN));
            }
        }
    }

    fn element(&mut self, tag: &Tag<'t>) {
        self.begin(tag.name);
        self.component(tag);
        let (loops, others): (Vec<_>, Vec<_>) = tag.attributes.iter().partition(|attribute| attribute.name == "v-for");
        for attribute in loops.into_iter().chain(others) {
            match self.flavour {
                Flavour::Vue => self.vue_attribute(attribute),
                Flavour::Svelte => self.svelte_attribute(attribute),
            }
        }
        if tag.closes_itself {
            self.close(tag.name);
        }
    }

    /// A tag in lower case is the browser's own, unless Vue's `my-button` means `MyButton`.
    fn component(&mut self, tag: &Tag) {
        let name = if self.flavour == Flavour::Vue && tag.name.contains('-') {
            pascal_case(tag.name)
        } else if tag.name.starts_with(char::is_uppercase) || tag.name.contains('.') {
            tag.name.to_owned()
        } else {
            return;
        };
        let component = self.use_path(&name, tag.start);
        self.out.call(component, 1);
        for attribute in &tag.attributes {
            let name = attribute.name.trim_start_matches("v-bind").trim_start_matches(':');
            if self.flavour == Flavour::Vue && name.starts_with(char::is_alphabetic) && !name.starts_with("v-") {
                let prop = self.out.member(component, &camel_case(name));
                self.out.record(prop, self.lines.at(attribute.start));
            }
        }
    }

    /// `name` or `name.member`.
    fn use_path(&mut self, path: &str, at: usize) -> TermId {
        let line = self.lines.at(at);
        let mut parts = path.split('.');
        let mut term = self.out.use_word(parts.next().unwrap_or(path), line);
        for part in parts {
            let member = self.out.member(term, part);
            term = self.out.record(member, line);
        }
        term
    }

    fn vue_attribute(&mut self, attribute: &Attribute) {
        let name = attribute.name;
        let Some(value) = attribute.value.clone() else {
            // `:title` is short for `:title="title"`.
            if let Some(bound) = name.strip_prefix(':') {
                self.use_path(bound, attribute.start);
            }
            return;
        };
        let written = self.text(&value);
        if name == "v-for" {
            if let Some(keyword) = written.find(" in ").or_else(|| written.find(" of ")) {
                let list = self.expression(value.start + keyword + " in ".len()..value.end);
                let item = self.out.term(Term::Content(list));
                self.bind_pattern(&written[..keyword], item);
            }
        } else if name.starts_with('#') || name.starts_with("v-slot") || name == "slot-scope" {
            self.bind_pattern(written, TermId::UNKNOWN);
        } else if name.starts_with([':', '@']) || name.starts_with("v-") {
            self.expression(value);
        }
    }

    fn svelte_attribute(&mut self, attribute: &Attribute) {
        let (directive, target) = attribute.name.split_once(':').unwrap_or_default();
        let target = target.split('|').next().unwrap_or(target);
        match directive {
            "let" => {
                let pattern = attribute.braces.first().map_or(target, |inside| self.text(inside));
                return self.bind_pattern(pattern, TermId::UNKNOWN);
            }
            "use" | "transition" | "in" | "out" | "animate" => _ = self.use_path(target, attribute.start),
            "bind" | "class" | "style" if attribute.value.is_none() => _ = self.use_path(target, attribute.start),
            _ => {}
        }
        for inside in &attribute.braces {
            self.svelte_braces(inside.clone());
        }
    }

    /// An expression, or the opening, middle or end of a block.
    fn svelte_braces(&mut self, inside: Range<usize>) {
        let written = self.text(&inside).trim_start();
        if !written.starts_with(['#', ':', '/', '@']) || written.starts_with("//") || written.starts_with("/*") {
            self.expression(inside.end - written.trim_start_matches('.').len()..inside.end);
            return;
        }
        let (keyword, rest) = written.split_once(char::is_whitespace).unwrap_or((written, ""));
        let rest_at = inside.end - rest.len()..inside.end;
        match keyword.split_at(1) {
            ("#", block) => self.begin(block),
            ("/", block) => return self.close(block),
            _ => {}
        }
        match keyword {
            "#each" => self.each(rest_at),
            "#await" => {
                let (promise, pattern) = rest.split_once(" then ").unwrap_or((rest, ""));
                let value = self.expression(rest_at.start..rest_at.start + promise.len());
                self.bind_pattern(pattern, value);
            }
            ":then" | ":catch" => self.bind_pattern(rest, TermId::UNKNOWN),
            ":else" => _ = self.expression(inside.end - rest.trim_start_matches("if").len()..inside.end),
            "#snippet" => self.snippet(rest_at),
            "@const" => {
                let (pattern, value) = rest.split_once('=').unwrap_or((rest, ""));
                let value = self.expression(inside.end - value.len()..inside.end);
                self.bind_pattern(pattern, value);
            }
            _ => _ = self.expression(rest_at),
        }
    }

    /// `list as item, index (key)`.
    fn each(&mut self, bytes: Range<usize>) {
        let written = self.text(&bytes);
        let (list, rest) = written.rsplit_once(" as ").unwrap_or((written, ""));
        let list = self.expression(bytes.start..bytes.start + list.len());
        let (pattern, key) = rest.split_at(rest.find('(').unwrap_or(rest.len()));
        let item = self.out.term(Term::Content(list));
        self.bind_pattern(pattern, item);
        self.expression(bytes.end - key.len()..bytes.end);
    }

    /// `name(parameters)`.
    fn snippet(&mut self, bytes: Range<usize>) {
        let written = self.text(&bytes);
        let (name, parameters) = written.split_at(written.find(['(', '<']).unwrap_or(written.len()));
        let end = self.out.text()[bytes.end..].find("{/snippet}");
        self.out.define(Definition {
            kind: Kind::Function,
            name,
            name_at: self.lines.span(bytes.clone()),
            whole: self.lines.span(bytes.start..bytes.end + end.map_or(0, |end| end + 1)),
            body_start: None,
            owner: "",
        });
        self.bind_pattern(parameters, TermId::UNKNOWN);
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// `max-size` becomes `maxSize`.
fn camel_case(name: &str) -> String {
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    first.to_owned() + &pascal_case(rest)
}

/// `my-button` becomes `MyButton`.
pub fn pascal_case(name: &str) -> String {
    let mut joined = String::new();
    for word in name.split('-') {
        let mut letters = word.chars();
        joined.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        joined.extend(letters);
    }
    joined
}
