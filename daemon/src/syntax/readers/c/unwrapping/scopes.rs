//! Goes through a file's declarations, and into the namespaces, types and functions among them.

use std::ops::Range;

use super::code;
use super::declaration::{self, Finding};
use super::heading::{Code, Part, Role};
use super::words;
use crate::syntax::readers::preprocessor::{Draft, Sort, Token};
use crate::syntax::tree::Span;

const DEEPEST_SCOPE: usize = 40;
/// What the grammar sees in place of a macro that opens a function.
const PLAIN_HEADING: &str = "T f()";

/// The function in `TEST(Suite, name) {…}`.
pub struct MacroBody<'t> {
    /// Where the macro's name starts.
    pub start: usize,
    pub name: &'t str,
    pub owner: &'t str,
}

#[derive(Default)]
pub struct Unwrapped<'t> {
    pub bodies: Vec<MacroBody<'t>>,
    /// Macros that were blanked out before a definition.
    pub attributes: Vec<Span>,
    /// The bodies of the functions, with their braces.
    pub blocks: Vec<Span>,
}

pub fn unwrap<'t>(tokens: &[Token<'t>], draft: &mut Draft<'t>) -> Unwrapped<'t> {
    let mut walk = Walk {
        code: Code::new(tokens),
        draft,
        found: Unwrapped::default(),
    };
    walk.declarations(0..tokens.len(), "", 0);
    walk.found
}

struct Walk<'a, 't> {
    code: Code<'a, 't>,
    draft: &'a mut Draft<'t>,
    found: Unwrapped<'t>,
}

impl<'t> Walk<'_, 't> {
    fn declarations(&mut self, within: Range<usize>, class: &'t str, depth: usize) {
        let mut position = within.start;
        while position < within.end && depth < DEEPEST_SCOPE {
            position = self.declaration(position..within.end, class, depth);
        }
    }

    /// Gives the position after it.
    fn declaration(&mut self, rest: Range<usize>, class: &'t str, depth: usize) -> usize {
        let (parts, end) = self.code.heading(rest.clone(), class);
        if self.code.text(end) == ":" && !class.is_empty() && self.access_label(&parts, end) {
            return end + 1;
        }
        let opening = parts.iter().rposition(|part| self.opens_a_scope(part));
        let Some(opening) = opening.filter(|opening| self.is_a_scopes_heading(&parts[*opening..], end)) else {
            self.plain_declaration(&parts, end, false);
            let is_a_function = parts.iter().any(|part| part.arguments.is_some());
            return self.skip_the_rest(end..rest.end, is_a_function);
        };
        match parts[..opening].iter().find(|part| part.text == "requires") {
            Some(constraint) => self.hide(constraint.tokens.start..parts[opening].tokens.start),
            None => self.hide_names(&parts[..opening]),
        }
        let name = self.keep_one_name(&parts[opening + 1..]);
        let mut brace = end;
        while brace < rest.end && !matches!(self.code.text(brace), "{" | ";") {
            brace = self.code.after(brace);
        }
        if self.code.text(brace) != "{" {
            return brace + 1;
        }
        let inside = self.code.inside(brace);
        let after = self.code.after(brace);
        if matches!(parts[opening].text, "namespace" | "extern") {
            self.declarations(inside, "", depth + 1);
            return after;
        }
        if parts.iter().any(|part| part.text == "enum") {
            self.enumerators(inside);
        } else {
            self.declarations(inside, name.unwrap_or("?"), depth + 1);
        }
        let (declarators, end) = self.code.heading(after..rest.end, class);
        self.plain_declaration(&declarators, end, true);
        self.skip_the_rest(end..rest.end, false)
    }

    fn opens_a_scope(&self, part: &Part) -> bool {
        let next = self.code.tokens.get(part.tokens.end);
        match part.text {
            "extern" => next.is_some_and(|next| next.sort == Sort::Literal),
            text => matches!(text, "class" | "struct" | "union" | "enum" | "namespace"),
        }
    }

    /// Unlike `struct stat *find() {`, which only starts alike.
    fn is_a_scopes_heading(&self, parts: &[Part], end: usize) -> bool {
        let is_a_function = |part: &Part| part.arguments.is_some() && !part.is_macro;
        let declares_something = |part: &Part| matches!(part.role, Role::Pointer | Role::Group) || is_a_function(part);
        let ends_with_arguments = parts.last().is_some_and(|last| last.arguments.is_some());
        let is_only_a_type = match (parts[0].text, self.code.text(end)) {
            ("extern", ending) => ending == "{" && parts.len() == 2,
            ("struct" | "union" | "enum", "{") if ends_with_arguments => parts
                .last()
                .is_some_and(|last| words::looks_like_an_attribute(last.text)),
            ("enum", ":") => self.code.is_word(end + 1) || self.code.text(end + 1) == "::",
            (_, "{" | ":") | ("class", ";") => true,
            _ => false,
        };
        is_only_a_type && !parts.iter().any(declares_something)
    }

    /// `public slots:` or `signals:`. Whether it is one, and no bit field or constructor.
    fn access_label(&mut self, parts: &[Part], colon: usize) -> bool {
        let is_access = |part: &Part| matches!(part.text, "public" | "protected" | "private");
        if parts.iter().any(is_access) {
            self.hide_names(parts);
            return true;
        }
        let Some((last, before)) = parts.split_last() else {
            return false;
        };
        let stands_alone = last.is_name() && last.arguments.is_none() && self.code.starts_a_line(last.tokens.start);
        let has_a_width = self
            .code
            .tokens
            .get(colon + 1)
            .is_some_and(|next| next.sort == Sort::Literal);
        let is_label = stands_alone && !has_a_width && before.iter().all(|part| part.is_macro);
        if is_label {
            self.hide(parts[0].tokens.start..colon + 1);
        }
        is_label
    }

    /// Of the names after `class`, the last that looks like no macro, or else the last.
    fn keep_one_name(&mut self, parts: &[Part<'t>]) -> Option<&'t str> {
        let candidates = || {
            parts
                .iter()
                .rev()
                .filter(|part| part.is_name() && part.arguments.is_none())
        };
        let is_no_attribute = |part: &&Part| !words::looks_like_an_attribute(part.text);
        let plain = candidates()
            .find(|part| !part.is_macro)
            .or_else(|| candidates().find(is_no_attribute));
        let kept = plain.or_else(|| candidates().find(|part| !words::is_never_a_name(part.text)));
        for part in parts.iter().filter(|part| part.is_name()) {
            if kept.is_none_or(|kept| kept.tokens != part.tokens) {
                self.hide(part.tokens.clone());
            }
        }
        kept.map(|kept| kept.text)
    }

    fn enumerators(&mut self, within: Range<usize>) {
        let mut position = within.start;
        while position < within.end {
            let (mut parts, end) = self.code.heading(position..within.end, "");
            let may_be_it = |part: &Part| part.arguments.is_none() && !words::looks_like_an_attribute(part.text);
            let on_a_new_line = |part: &Part| may_be_it(part) && self.code.starts_a_line(part.tokens.start);
            let name = parts.iter().rposition(on_a_new_line);
            let name = name.or_else(|| parts.iter().position(|part| part.arguments.is_none()));
            match name {
                Some(name) => _ = parts.remove(name),
                None if self.code.text(end) == "," => self.hide(end..end + 1),
                None => {}
            }
            self.hide_names(&parts);
            position = end;
            while position < within.end && self.code.text(position) != "," {
                position = self.code.after(position);
            }
            position += 1;
        }
    }

    fn plain_declaration(&mut self, parts: &[Part<'t>], end: usize, has_a_type: bool) {
        for finding in declaration::macros_in(&self.code, parts, end, has_a_type) {
            match finding {
                Finding::Hidden(tokens) => self.hide(tokens),
                Finding::Body(part) => self.macro_body(&part),
            }
        }
    }

    /// To the end of the declaration, through its sizes, its value or its body.
    fn skip_the_rest(&mut self, rest: Range<usize>, mut is_a_function: bool) -> usize {
        let mut position = rest.start;
        let mut is_in_the_value = false;
        while position < rest.end && !matches!(self.code.text(position), ";" | "}") {
            let after = self.code.after(position);
            match self.code.text(position) {
                "=" => (is_in_the_value, is_a_function) = (true, false),
                "[" if !is_in_the_value => {
                    let (attributes, end) = self.code.heading(after..rest.end, "");
                    self.hide_names(&attributes);
                    position = end;
                    continue;
                }
                "{" => {
                    code::unwrap(&self.code, self.code.inside(position), self.draft);
                    // A constructor's body may follow `size{0}`.
                    let is_last = !matches!(self.code.text(after), "," | "{");
                    if is_last && is_a_function && after > position + 2 {
                        self.found.blocks.push(span_of(&self.code.tokens[position..after]));
                    }
                    if is_last && self.code.text(after) != ";" {
                        return after;
                    }
                }
                _ => {}
            }
            position = after;
        }
        position + 1
    }

    fn macro_body(&mut self, heading: &Part<'t>) {
        let entries = heading
            .arguments
            .map(|opening| self.code.entries(self.code.inside(opening)));
        let single = |entry: &Range<usize>| (entry.len() == 1).then(|| self.code.text(entry.start).trim_matches('"'));
        let arguments: Vec<&str> = entries.iter().flatten().map_while(single).collect();
        let names_a_class_first =
            ["TEST", "METHOD"].iter().any(|word| heading.text.contains(word)) && !heading.text.contains("TEST_CASE");
        let (owner, name) = match arguments[..] {
            [class, name] if names_a_class_first => (class, name),
            [name, ..] if name != "void" => (heading.text, name),
            _ => ("", heading.text),
        };
        let start = self.code.tokens[heading.tokens.start].start;
        for token in &self.code.tokens[heading.tokens.clone()] {
            if token.text == name {
                self.draft.erase(&[*token]);
            } else {
                self.draft.hide(&[*token]);
            }
        }
        if self.draft.write(start, PLAIN_HEADING) {
            self.found.bodies.push(MacroBody { start, name, owner });
        }
    }

    fn hide_names(&mut self, parts: &[Part]) {
        for part in parts.iter().filter(|part| part.is_name()) {
            self.hide(part.tokens.clone());
        }
    }

    fn hide(&mut self, positions: Range<usize>) {
        let tokens = self.code.tokens.get(positions.clone()).unwrap_or_default();
        self.draft.hide(tokens);
        let may_be_an_attribute = tokens.last().is_some_and(|last| !matches!(last.text, ";" | ":"));
        if may_be_an_attribute && self.code.starts_a_line(positions.end) {
            self.found.attributes.push(span_of(tokens));
        }
    }
}

/// There is at least one.
fn span_of(tokens: &[Token]) -> Span {
    let (first, last) = (tokens[0], tokens[tokens.len() - 1]);
    Span {
        bytes: first.start..last.end(),
        first_line: first.line,
        last_line: last.line,
    }
}
