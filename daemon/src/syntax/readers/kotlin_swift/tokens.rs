//! Kotlin or Swift as words, literals and punctuation, nested by their brackets.

use crate::syntax::limit::TimeLimit;
use crate::syntax::readers::lines::Lines;
use crate::syntax::tree::Span;

/// The reader recurses, so brackets below this depth open no group.
const DEEPEST: usize = 64;
/// Other operators come one character at a time.
const OPERATORS: &[&str] = &[
    "...", "..<", "..", "->", "::", "==", "!=", "<=", "&&", "||", "?:", "??", "++", "--",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Kotlin,
    Swift,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Word,
    /// A word in backticks, which is never a keyword.
    Quoted,
    /// A string holds its interpolations.
    Literal,
    Punctuation,
    Group,
}

pub struct Token<'t> {
    pub class: Class,
    /// Of a group, its opening bracket.
    pub text: &'t str,
    pub span: Span,
    pub inner: Vec<Token<'t>>,
    pub starts_line: bool,
    /// No space stands before it.
    pub is_attached: bool,
}

impl Token<'_> {
    /// Whether it is this keyword or punctuation, or a group in this bracket.
    pub fn is(&self, wanted: &str) -> bool {
        self.text == wanted && self.class != Class::Quoted
    }

    pub fn is_any(&self, wanted: &[&str]) -> bool {
        self.class != Class::Quoted && wanted.contains(&self.text)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.class, Class::Word | Class::Quoted)
    }
}

pub struct Source<'t> {
    pub tokens: Vec<Token<'t>>,
    pub comments: Vec<Span>,
}

pub fn split(text: &str, dialect: Dialect, deadline: TimeLimit) -> Source<'_> {
    let mut lexer = Lexer {
        text,
        dialect,
        lines: Lines::of(text),
        at: 0,
        deadline,
        open: Vec::new(),
        comments: Vec::new(),
    };
    Source {
        tokens: lexer.tokens(),
        comments: lexer.comments,
    }
}

struct Lexer<'t> {
    text: &'t str,
    dialect: Dialect,
    lines: Lines,
    at: usize,
    deadline: TimeLimit,
    /// The closing brackets that are awaited.
    open: Vec<char>,
    comments: Vec<Span>,
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Up to a bracket that closes an open group.
    fn tokens(&mut self) -> Vec<Token<'t>> {
        let mut tokens: Vec<Token> = Vec::new();
        while self.deadline.check().is_continue() {
            let previous_end = self.at;
            self.skip_space_and_comments();
            let start = self.at;
            let Some(first) = self.rest().chars().next().filter(|first| !self.closes_a_group(*first)) else {
                break;
            };
            let (class, inner) = self.token(first);
            let mut token = self.finish(class, start, inner);
            token.starts_line = self.text[previous_end..start].contains('\n');
            token.is_attached = previous_end == start;
            tokens.push(token);
        }
        tokens
    }

    /// A brace also closes the parentheses that broken code left open inside it.
    fn closes_a_group(&self, letter: char) -> bool {
        self.open.last() == Some(&letter) || (letter == '}' && self.open.contains(&'}'))
    }

    fn finish(&self, class: Class, start: usize, inner: Vec<Token<'t>>) -> Token<'t> {
        let written = &self.text[start..self.at];
        Token {
            class,
            text: match class {
                Class::Group => &written[..1],
                Class::Quoted => written.trim_matches('`'),
                _ => written,
            },
            span: self.lines.span(start..self.at),
            inner,
            starts_line: false,
            is_attached: false,
        }
    }

    fn token(&mut self, first: char) -> (Class, Vec<Token<'t>>) {
        let rest = self.rest();
        let (class, length) = match first {
            '(' | '[' | '{' if self.open.len() < DEEPEST => return (Class::Group, self.group(first)),
            '"' | '#' | '$' if let Some(interpolations) = self.string() => return (Class::Literal, interpolations),
            '\'' | '/' | '#' if let Some(length) = self.character_or_pattern() => (Class::Literal, length),
            '`' if let Some(length) = length_through(rest, '`') => (Class::Quoted, length),
            '0'..='9' | '$' => (Class::Literal, 1 + word_length(&rest[1..])),
            _ if is_in_word(first) => (Class::Word, word_length(rest)),
            _ => {
                let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
                (
                    Class::Punctuation,
                    operator.map_or(first.len_utf8(), |operator| operator.len()),
                )
            }
        };
        self.at += length;
        (class, Vec::new())
    }

    fn group(&mut self, opening: char) -> Vec<Token<'t>> {
        let closing = match opening {
            '(' => ')',
            '[' => ']',
            _ => '}',
        };
        self.at += 1;
        self.open.push(closing);
        let inner = self.tokens();
        self.open.pop();
        self.at += usize::from(self.rest().starts_with(closing));
        inner
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            let rest = self
                .rest()
                .trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
            let start = self.text.len() - rest.len();
            let line = || rest.find('\n').unwrap_or(rest.len());
            self.at = start;
            if rest.starts_with("//") {
                self.at += line();
                self.comments.push(self.lines.span(start..self.at));
            } else if rest.starts_with("/*") {
                self.at += block_comment_length(rest);
                self.comments.push(self.lines.span(start..self.at));
            } else if ["#if", "#else", "#endif", "#!"]
                .iter()
                .any(|directive| rest.starts_with(directive))
            {
                // Each branch has balanced brackets, so all are read.
                self.at += line();
            } else {
                return;
            }
        }
    }

    /// The length of Kotlin's `'a'`, or of Swift's `/a/` or `#/a/#`.
    fn character_or_pattern(&self) -> Option<usize> {
        let rest = self.rest();
        match (self.dialect, rest.as_bytes()) {
            (Dialect::Kotlin, [b'\'', ..]) => length_through(rest, '\''),
            (Dialect::Swift, [b'#', b'/', ..]) => Some(rest[2..].find("/#")? + 4),
            (Dialect::Swift, [b'/', next, ..]) if !matches!(next, b' ' | b')' | b',') => {
                let starts_an_operand = self.text[..self.at].trim_end().ends_with(['(', '=', ',', ':']);
                length_through(rest, '/').filter(|_| starts_an_operand)
            }
            _ => None,
        }
    }

    /// Moves past a string, if one starts here, and gives its interpolations.
    fn string(&mut self) -> Option<Vec<Token<'t>>> {
        // Swift's `#"…"#` and Kotlin's `$$"…"` change what starts an interpolation.
        let rest = self.rest();
        let marks = rest
            .bytes()
            .take(8)
            .take_while(|byte| matches!(byte, b'#' | b'$'))
            .count();
        let quote = ["\"\"\"", "\""]
            .into_iter()
            .find(|quote| rest[marks..].starts_with(quote))?;
        let (closing, escape, interpolation) = match self.dialect {
            Dialect::Swift => {
                let hashes = &rest[..marks];
                (format!("{quote}{hashes}"), format!("\\{hashes}"), format!("\\{hashes}"))
            }
            Dialect::Kotlin => (quote.to_owned(), "\\".to_owned(), "$".repeat(marks.max(1))),
        };
        let has_escapes = self.dialect == Dialect::Swift || quote.len() == 1;
        self.at += marks + quote.len();
        let mut interpolations = Vec::new();
        while let Some(letter) = self.rest().chars().next() {
            let rest = self.rest();
            if rest.starts_with(&closing) && !(quote.len() > 1 && rest.starts_with("\"\"\"\"")) {
                self.at += closing.len();
                break;
            } else if letter == '\n' && quote.len() == 1 {
                break;
            } else if let Some(token) = self.interpolation(&interpolation) {
                interpolations.push(token);
            } else if let Some(escaped) = rest.strip_prefix(&escape).filter(|_| has_escapes) {
                self.at += escape.len() + escaped.chars().next().map_or(0, char::len_utf8);
            } else {
                self.at += letter.len_utf8();
            }
        }
        Some(interpolations)
    }

    /// `\(a)`, `${a}` or `$a`.
    fn interpolation(&mut self, mark: &str) -> Option<Token<'t>> {
        let first = self.rest().strip_prefix(mark)?.chars().next()?;
        let opening = if self.dialect == Dialect::Swift { '(' } else { '{' };
        let is_word = self.dialect == Dialect::Kotlin && is_in_word(first) && !first.is_ascii_digit();
        if !is_word && (first != opening || self.open.len() >= DEEPEST) {
            return None;
        }
        self.at += mark.len();
        let start = self.at;
        let (class, inner) = self.token(first);
        Some(self.finish(class, start, inner))
    }
}

/// Through the next `closing` on this line that is not escaped.
fn length_through(text: &str, closing: char) -> Option<usize> {
    let mut letters = text.char_indices().skip(1);
    loop {
        match letters.next()? {
            (_, '\n') => return None,
            (_, '\\') => _ = letters.next(),
            (position, letter) if letter == closing => return Some(position + 1),
            _ => {}
        }
    }
}

/// Comments nest.
fn block_comment_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let (mut position, mut depth) = (2, 1);
    while depth > 0 && position < bytes.len() {
        match bytes[position..] {
            [b'/', b'*', ..] => (position, depth) = (position + 2, depth + 1),
            [b'*', b'/', ..] => (position, depth) = (position + 2, depth - 1),
            _ => position += 1,
        }
    }
    position
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())
}
