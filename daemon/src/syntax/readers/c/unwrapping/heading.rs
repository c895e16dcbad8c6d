//! The start of a declaration, up to its body, its value or its end, as a short list of parts.

use std::ops::Range;

use super::words::{self, Keyword};
use crate::syntax::readers::preprocessor::Token;

/// No heading has so many, and a table without commas should not be searched again and again.
const MOST_TOKENS_IN_ANGLES: usize = 200;

/// A file's tokens, and where each bracket closes.
pub struct Code<'a, 't> {
    pub tokens: &'a [Token<'t>],
    /// By position: that of the closing bracket, or else its own.
    closings: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// With its qualifiers and template arguments.
    Name,
    Keyword(Keyword),
    /// `*` or `&`.
    Pointer,
    /// Parentheses that follow no name, or that hold a declarator such as `(*run)`.
    Group,
    Other,
}

#[derive(Clone)]
pub struct Part<'t> {
    pub role: Role,
    /// Of a name, its last word.
    pub text: &'t str,
    /// Positions among the tokens. They take in the arguments.
    pub tokens: Range<usize>,
    /// Where the parentheses after a name open.
    pub arguments: Option<usize>,
    pub is_macro: bool,
    /// A constructor, a destructor or a conversion, which has no type before it.
    pub needs_no_type: bool,
}

impl Part<'_> {
    pub fn is_name(&self) -> bool {
        self.role == Role::Name
    }

    /// A type for certain, where it stands before the declared name.
    pub fn is_plain_type(&self) -> bool {
        self.role == Role::Keyword(Keyword::Type) || (self.is_name() && !self.is_macro)
    }
}

impl<'a, 't> Code<'a, 't> {
    pub fn new(tokens: &'a [Token<'t>]) -> Self {
        let mut closings: Vec<usize> = (0..tokens.len()).collect();
        let mut open: [Vec<usize>; 3] = Default::default();
        for (position, token) in tokens.iter().enumerate() {
            let (sort, opens) = match token.text {
                "(" | ")" => (0, token.text == "("),
                "[" | "]" => (1, token.text == "["),
                "{" | "}" => (2, token.text == "{"),
                _ => continue,
            };
            if opens {
                open[sort].push(position);
            } else if let Some(opening) = open[sort].pop() {
                closings[opening] = position;
            }
        }
        Self { tokens, closings }
    }

    pub fn text(&self, position: usize) -> &'t str {
        self.tokens.get(position).map_or("", |token| token.text)
    }

    pub fn is_word(&self, position: usize) -> bool {
        self.tokens.get(position).is_some_and(Token::is_word)
    }

    pub fn starts_a_line(&self, position: usize) -> bool {
        let line = |position: usize| self.tokens.get(position).map(|token| token.line);
        position == 0 || line(position) != line(position - 1)
    }

    /// The position after this token, or after all that it opens.
    pub fn after(&self, position: usize) -> usize {
        self.closings.get(position).unwrap_or(&position) + 1
    }

    pub fn inside(&self, opening: usize) -> Range<usize> {
        opening + 1..self.after(opening).max(opening + 2) - 1
    }

    /// The stretches between the commas.
    pub fn entries(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let mut entries = Vec::new();
        let (mut start, mut position) = (within.start, within.start);
        while position < within.end {
            if self.text(position) == "," {
                entries.push(start..position);
                start = position + 1;
            }
            position = self.after(self.after_angles(position).map_or(position, |after| after - 1));
        }
        entries.push(start..within.end);
        entries
    }

    pub fn after_angles(&self, opening: usize) -> Option<usize> {
        let (mut depth, mut position) = (0, opening);
        while position < opening + MOST_TOKENS_IN_ANGLES {
            match self.text(position) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(position + 1),
                ">" if depth > 0 => depth -= 1,
                ";" | "{" | "}" | ")" | "" => break,
                _ if depth == 0 => break,
                _ => {}
            }
            position = self.after(position);
        }
        None
    }

    /// The parts, and the position of the token that ends them. `class` is the name of the class around them.
    pub fn heading(&self, within: Range<usize>, class: &str) -> (Vec<Part<'t>>, usize) {
        let mut parts = Vec::new();
        let mut position = within.start;
        while position < within.end {
            let is_an_attribute = self.text(position + 1) == "[";
            match self.text(position) {
                ";" | "{" | "}" | "=" | "," | ":" | "->" => break,
                "[" if !is_an_attribute => break,
                _ => {}
            }
            let part = self.part(position, class);
            position = part.tokens.end;
            parts.push(part);
        }
        (parts, position)
    }

    fn part(&self, start: usize, class: &str) -> Part<'t> {
        let text = self.text(start);
        let mut end = self.after(start);
        let role = match (text, words::keyword(text)) {
            ("operator" | "~" | "::", _) => return self.name(start, class),
            ("*" | "&", _) => Role::Pointer,
            ("(", _) => Role::Group,
            ("template", _) => {
                end = self.after_angles(end).unwrap_or(end);
                Role::Keyword(Keyword::Other)
            }
            ("noexcept" | "throw" | "explicit", _) if self.text(end) == "(" => {
                end = self.after(end);
                Role::Keyword(Keyword::Specifier)
            }
            ("decltype", _) if self.text(end) == "(" => {
                end = self.after(end);
                Role::Keyword(Keyword::Type)
            }
            (_, Some(keyword)) => Role::Keyword(keyword),
            _ if self.is_word(start) => return self.name(start, class),
            _ => Role::Other,
        };
        Part {
            role,
            text,
            tokens: start..end,
            arguments: None,
            is_macro: false,
            needs_no_type: false,
        }
    }

    fn name(&self, start: usize, class: &str) -> Part<'t> {
        let (mut text, mut qualifier) = ("", class);
        let mut needs_no_type = false;
        let mut end = start;
        loop {
            if self.text(end) == "~" {
                needs_no_type = true;
                end += 1;
            }
            if self.text(end) == "operator" {
                needs_no_type = self.is_word(end + 1) && !matches!(self.text(end + 1), "new" | "delete");
                text = "operator";
                end = self.after_operator(end);
                break;
            }
            if self.is_word(end) {
                text = self.text(end);
                end = self.after_angles(end + 1).unwrap_or(end + 1);
            }
            if self.text(end) != "::" {
                break;
            }
            qualifier = text;
            end += 1;
        }
        let is_one_word = end == start + 1;
        let arguments = (self.text(end) == "(" && !self.holds_a_declarator(end)).then_some(end);
        needs_no_type |= text == qualifier && arguments.is_some();
        Part {
            role: Role::Name,
            text,
            tokens: start..arguments.map_or(end, |opening| self.after(opening)),
            arguments,
            is_macro: is_one_word && !needs_no_type && words::looks_like_a_macro(text),
            needs_no_type,
        }
    }

    fn after_operator(&self, keyword: usize) -> usize {
        let mut end = self.after(keyword + 1);
        while !matches!(self.text(end), "(" | ";" | "{" | "") {
            end += 1;
        }
        end
    }

    /// As in `(*run)(int)`, `(WINAPI *run)(int)` or `(&rows)[3]`.
    pub fn holds_a_declarator(&self, opening: usize) -> bool {
        let is_a_pointer = |position: usize| matches!(self.text(position), "*" | "&" | "^");
        let goes_on = matches!(self.text(self.after(opening)), "(" | "[");
        is_a_pointer(opening + 1) || (goes_on && self.inside(opening).take(4).any(is_a_pointer))
    }
}
