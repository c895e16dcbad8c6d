//! Tells the macros in the heading of a function or a variable from its type and its name.

use std::ops::Range;

use super::heading::{Code, Part, Role};
use super::words::{self, Keyword};

/// Each takes a parameter list in double parentheses, for compilers from before prototypes.
const PARAMETER_WRAPPERS: &[&str] = &["OF", "Z_ARG", "__P", "PARAMS", "_ANSI_ARGS_"];
const DEEPEST_PARAMETER_LIST: usize = 4;

pub enum Finding<'t> {
    /// Positions among the tokens.
    Hidden(Range<usize>),
    /// A macro that stands for the whole heading of a function.
    Body(Part<'t>),
}

/// `end` is the position after the parts. `has_a_type` holds after the closing brace of a `struct`.
pub fn macros_in<'t>(code: &Code<'_, 't>, parts: &[Part<'t>], end: usize, has_a_type: bool) -> Vec<Finding<'t>> {
    let mut search = Search {
        code,
        findings: Vec::new(),
        depth: 0,
    };
    let parts = if has_a_type {
        parts
    } else {
        search.without_statements(parts, end)
    };
    search.declaration(parts, has_a_type);
    search.findings
}

struct Search<'a, 't> {
    code: &'a Code<'a, 't>,
    findings: Vec<Finding<'t>>,
    /// How many parameter lists are around the search.
    depth: usize,
}

impl<'t> Search<'_, 't> {
    fn hide(&mut self, tokens: Range<usize>) {
        self.findings.push(Finding::Hidden(tokens));
    }

    /// Leaves only what is between the macro's parentheses.
    fn hide_around(&mut self, wrapper: &Part, opening: usize) {
        self.hide(wrapper.tokens.start..opening + 1);
        self.hide(wrapper.tokens.end - 1..wrapper.tokens.end);
    }

    fn hide_names(&mut self, parts: &[Part]) {
        for part in parts.iter().filter(|part| part.is_name()) {
            self.hide(part.tokens.clone());
        }
    }

    /// Deals with the macros that are declarations in themselves, and gives the parts after them.
    fn without_statements<'p>(&mut self, mut parts: &'p [Part<'t>], end: usize) -> &'p [Part<'t>] {
        // One in small letters shows only by ending its line, where a function's heading would go on.
        let is_a_call = |part: &Part| part.arguments.is_some() && !part.needs_no_type;
        while let Some(position) = parts.iter().position(|part| !part.is_macro)
            && is_a_call(&parts[position])
            && parts[..position].iter().all(is_a_call)
            && parts[position + 1..].iter().any(Part::is_plain_type)
            && self.code.starts_a_line(parts[position].tokens.end)
        {
            self.hide_names(&parts[..=position]);
            parts = &parts[position + 1..];
        }
        let Some((last, before)) = parts.split_last() else {
            return parts;
        };
        let stands_apart = |part: &Part| part.is_macro && self.code.starts_a_line(part.tokens.end);
        let is_no_type = |part: &Part| part.role == Role::Keyword(Keyword::Specifier) || stands_apart(part);
        let is_a_call = is_a_call(last);
        let has_no_type = before.iter().all(is_no_type);
        // `BOOL` may stand on a line of its own above a function's name.
        let is_alone = has_no_type && (last.is_macro || before.iter().all(|part| part.text == "static"));
        match self.code.text(end) {
            "}" | "" => self.hide_names(parts),
            _ if last.is_macro && self.unwrap_name(last, !is_alone) => self.keep_one_type(before, is_alone),
            _ if is_alone && last.is_macro && self.unwrap_heading(last) => self.hide_names(before),
            ";" if is_alone && (is_a_call || (last.is_macro && before.iter().all(|part| part.is_macro))) => {
                self.hide(parts[0].tokens.start..end + 1);
            }
            "{" if is_alone && is_a_call && last.is_macro => {
                self.hide_names(before);
                self.findings.push(Finding::Body(last.clone()));
            }
            _ => return parts,
        }
        &[]
    }

    /// Whether the macro has a function's parts as its arguments, as in `EXPORT(1, int, run, (int size))`.
    fn unwrap_name(&mut self, wrapper: &Part, has_a_type: bool) -> bool {
        let Some(opening) = wrapper.arguments else { return false };
        let entries = self.code.entries(self.code.inside(opening));
        let is_a_list =
            |entry: &Range<usize>| self.code.text(entry.start) == "(" && self.code.after(entry.start) == entry.end;
        let kept_before = if has_a_type { 1 } else { 2 };
        let Some(list) = entries.iter().position(is_a_list).filter(|list| *list >= kept_before) else {
            return false;
        };
        let name = &entries[list - 1];
        if !(1..=2).contains(&name.len()) || !self.code.is_word(name.end - 1) {
            return false;
        }
        let mut hidden_from = wrapper.tokens.start;
        for kept in &entries[list - kept_before..=list] {
            self.hide(hidden_from..kept.start);
            hidden_from = kept.end;
        }
        self.hide(hidden_from..wrapper.tokens.end);
        true
    }

    /// Whether the macro is around a function's whole heading, as in `EXPORT(int run(void))`.
    fn unwrap_heading(&mut self, wrapper: &Part) -> bool {
        let Some(opening) = wrapper.arguments else { return false };
        let inside = self.code.inside(opening);
        let (parts, end) = self.code.heading(inside.clone(), "");
        let has_a_type = parts
            .first()
            .is_some_and(|first| first.role != Role::Pointer && first.arguments.is_none());
        let is_an_expression = parts.iter().any(|part| part.role == Role::Other);
        let is_a_heading =
            end == inside.end && has_a_type && !is_an_expression && parts.last().is_some_and(is_a_function);
        if is_a_heading {
            self.hide_around(wrapper, opening);
            self.declaration(&parts, false);
        }
        is_a_heading
    }

    fn declaration(&mut self, parts: &[Part], mut has_a_type: bool) {
        let is_an_opening = |part: &Part| matches!(part.text, "template" | "using" | "static_assert" | "concept");
        if let Some(opening) = parts.iter().position(is_an_opening) {
            self.hide_names(&parts[..opening]);
            if parts[opening].text == "template" {
                let rest = parts
                    .iter()
                    .rposition(|part| part.text == "template")
                    .unwrap_or(opening)
                    + 1;
                if !parts[rest..]
                    .iter()
                    .any(|part| is_an_opening(part) || part.text == "requires")
                {
                    self.declaration(&parts[rest..], has_a_type);
                }
            }
            return;
        }
        let mut parts = parts;
        let is_a_tag =
            |pair: &[Part]| matches!(pair[0].text, "struct" | "union" | "enum" | "class") && pair[1].is_name();
        if let Some(tag) = parts
            .windows(2)
            .position(is_a_tag)
            .filter(|tag| !parts[..*tag].iter().any(is_a_function))
        {
            self.hide_names(&parts[..tag]);
            parts = &parts[tag + 2..];
            has_a_type = true;
        }
        let Some(declared) = declared_name(parts, has_a_type) else {
            if has_a_type {
                self.hide_names(parts);
            }
            return;
        };
        self.keep_one_type(&parts[..declared], has_a_type || parts[declared].needs_no_type);
        self.declarator(&parts[declared..]);
    }

    fn keep_one_type(&mut self, parts: &[Part], has_a_type: bool) {
        let before_pointers = parts.iter().take_while(|part| part.role != Role::Pointer);
        let candidates: Vec<&Part> = before_pointers.filter(|part| part.is_name()).collect();
        let last_that = |test: fn(&Part) -> bool| candidates.iter().rev().copied().find(|part| test(part));
        let has_a_type = has_a_type || parts.iter().any(|part| part.role == Role::Keyword(Keyword::Type));
        let kept = last_that(|part| !part.is_macro)
            .or_else(|| last_that(|part| !words::looks_like_an_attribute(part.text)))
            .or_else(|| last_that(|_| true))
            .filter(|_| !has_a_type);
        for part in parts.iter().filter(|part| part.is_name()) {
            if kept.is_none_or(|kept| kept.tokens != part.tokens) {
                self.hide(part.tokens.clone());
            } else if let Some(opening) = part.arguments.filter(|_| part.text == "_Atomic") {
                self.hide_around(part, opening);
            } else if let Some(opening) = part.arguments {
                // As in `API(int) run()`.
                self.hide(opening..part.tokens.end);
            }
        }
    }

    /// From the declared name on.
    fn declarator(&mut self, parts: &[Part]) {
        let Some((name, mut rest)) = parts.split_first() else {
            return;
        };
        if name.role == Role::Group {
            self.within_parentheses(name.tokens.start);
        }
        let mut parameters = name.arguments;
        if let Some(next) = rest.first() {
            if next.role == Role::Group {
                // As in `MANGLED(run)(int size)`.
                if let Some(opening) = name.arguments.filter(|opening| self.code.inside(*opening).len() == 1) {
                    self.hide_around(name, opening);
                }
                parameters = Some(next.tokens.start);
            } else if let Some(opening) = next.arguments.filter(|_| PARAMETER_WRAPPERS.contains(&next.text)) {
                self.hide_around(next, opening);
                parameters = Some(opening + 1);
                rest = &rest[1..];
            }
        }
        if let Some(opening) = parameters {
            self.parameters(opening);
        }
        // Old C declares its parameters after their list, and C++ may name constraints there.
        let is_old_style = parameters.is_some_and(|opening| self.lists_only_names(opening)) && rest.len() > 1;
        let goes_on = |part: &Part| matches!(part.role, Role::Pointer | Role::Keyword(Keyword::Type | Keyword::Other));
        let declares_more = rest.iter().any(goes_on) || (is_old_style && rest.iter().any(Part::is_plain_type));
        if !declares_more {
            self.hide_names(rest);
        }
    }

    fn lists_only_names(&self, opening: usize) -> bool {
        let is_a_name = |entry: &Range<usize>| entry.len() == 1 && !words::is_keyword(self.code.text(entry.start));
        self.code.entries(self.code.inside(opening)).iter().all(is_a_name)
    }

    /// As in `(WINAPI *run)`.
    fn within_parentheses(&mut self, opening: usize) {
        let (parts, _) = self.code.heading(self.code.inside(opening), "");
        if let Some(pointer) = parts.iter().position(|part| part.role == Role::Pointer) {
            let is_of_a_member = self.code.text(parts[pointer].tokens.start - 1) == "::";
            self.hide_names(&parts[..if is_of_a_member { 0 } else { pointer }]);
        } else if let Some((_, before)) = parts.split_last() {
            self.hide_names(before);
        }
    }

    fn parameters(&mut self, opening: usize) {
        if self.depth == DEEPEST_PARAMETER_LIST {
            return;
        }
        self.depth += 1;
        for entry in self.code.entries(self.code.inside(opening)) {
            let (parts, _) = self.code.heading(entry, "");
            // The arguments of a constructor may stand here too.
            let is_an_expression = parts.iter().any(|part| part.role == Role::Other);
            if parts.iter().any(|part| part.is_macro) && parts.len() > 2 && !is_an_expression {
                self.declaration(&parts, false);
            } else if let Some(group) = parts.iter().find(|part| part.role == Role::Group) {
                self.within_parentheses(group.tokens.start);
            }
        }
        self.depth -= 1;
    }
}

fn is_a_function(part: &Part) -> bool {
    part.arguments.is_some() && !part.is_macro
}

fn declared_name(parts: &[Part], has_a_type: bool) -> Option<usize> {
    declared_function(parts, has_a_type).or_else(|| declared_variable(parts, has_a_type))
}

/// Also a pointer to a function. What has no type before it may be an attribute with arguments.
fn declared_function(parts: &[Part], has_a_type: bool) -> Option<usize> {
    let may_be_it = |part: &Part| is_a_function(part) || part.role == Role::Group;
    let may_be_a_type = |part: &Part| part.is_macro || (part.is_plain_type() && part.arguments.is_none());
    let first_type = parts
        .iter()
        .position(|part| has_a_type || part.needs_no_type || may_be_a_type(part));
    let typed = (first_type.unwrap_or(0)..parts.len()).find(|position| may_be_it(&parts[*position]));
    let position = typed.or_else(|| parts.iter().position(may_be_it))?;
    // `MANGLED(run)(int size)`, unlike `API(int) (*run)(int size)`.
    let is_a_group = |position: usize| parts.get(position).is_some_and(|part| part.role == Role::Group);
    let follows_its_name =
        is_a_group(position) && !is_a_group(position + 1) && position > 0 && parts[position - 1].arguments.is_some();
    Some(position - usize::from(follows_its_name))
}

/// Or a function whose name is in capitals.
fn declared_variable(parts: &[Part], has_a_type: bool) -> Option<usize> {
    let names = || parts.iter().enumerate().rev().filter(|(_, part)| part.is_name());
    let follows_a_type = |position: usize| {
        let (before, after) = (&parts[..position], &parts[position + 1..]);
        let is_certain = |part: &Part| part.is_plain_type() || part.role == Role::Pointer;
        // As in `DWORD size GUARDED_BY(lock)`.
        let is_likely =
            |part: &Part| part.is_name() && part.arguments.is_none() && !words::looks_like_an_attribute(part.text);
        let has_an_attribute = after.first().is_some_and(|next| next.arguments.is_some());
        has_a_type || before.iter().any(is_certain) || (has_an_attribute && before.last().is_some_and(is_likely))
    };
    let plain = names().find(|(position, part)| !part.is_macro && follows_a_type(*position));
    let found = plain
        .or_else(|| names().find(|(_, part)| !words::looks_like_an_attribute(part.text)))
        .or_else(|| names().find(|(_, part)| part.arguments.is_none() && !words::is_never_a_name(part.text)));
    found.map(|(position, _)| position)
}
