//! SQL as words, literals and punctuation, in a way that every dialect survives.

use std::ops::Range;

use crate::syntax::limit::TimeLimit;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Word,
    /// A name in double quotes, backticks or square brackets.
    Quoted,
    Literal,
    Punctuation,
    /// `GO`, a lone `/`, or the delimiter that a MySQL script chose. No statement runs past it.
    BatchEnd,
    /// The `$$` before and after a routine's body.
    BodyStart,
    BodyEnd,
}

pub struct Token<'t> {
    pub class: Class,
    /// Without its quotes.
    pub text: &'t str,
    pub bytes: Range<usize>,
}

impl Token<'_> {
    /// Whether it is this keyword or punctuation, in any case.
    pub fn is(&self, wanted: &str) -> bool {
        matches!(self.class, Class::Word | Class::Punctuation) && self.text.eq_ignore_ascii_case(wanted)
    }

    pub fn is_any(&self, wanted: &[&str]) -> bool {
        wanted.iter().any(|wanted| self.is(wanted))
    }

    pub fn is_name(&self) -> bool {
        matches!(self.class, Class::Word | Class::Quoted)
    }
}

#[derive(Default)]
pub struct Script<'t> {
    pub tokens: Vec<Token<'t>>,
    pub comments: Vec<Range<usize>>,
}

pub fn split(text: &str, deadline: TimeLimit) -> Script<'_> {
    let mut lexer = Lexer {
        text,
        at: 0,
        deadline,
        delimiter: None,
        is_mysql: text.contains("ENGINE=") || text.contains("TABLE `") || text.contains("INTO `"),
        is_in_body: false,
        script: Script::default(),
    };
    lexer.run();
    lexer.script
}

struct Lexer<'t> {
    /// Inside a body, it ends with that.
    text: &'t str,
    at: usize,
    deadline: TimeLimit,
    delimiter: Option<&'t str>,
    /// There a backslash escapes a quote.
    is_mysql: bool,
    is_in_body: bool,
    script: Script<'t>,
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn run(&mut self) {
        while let Some(first) = self.rest().chars().next()
            && self.deadline.check().is_continue()
        {
            let rest = self.rest();
            if let Some(delimiter) = self.delimiter.filter(|delimiter| rest.starts_with(delimiter)) {
                self.push(Class::BatchEnd, delimiter.len());
                continue;
            }
            match first {
                _ if is_space(first) => self.at = self.text.len() - rest.trim_start_matches(is_space).len(),
                '-' if rest.starts_with("--") => self.comment(self.line().len()),
                '#' if self.starts_line() && !rest[1..].starts_with(is_in_word) => self.comment(self.line().len()),
                // A command to psql.
                '\\' => self.push(Class::BatchEnd, self.line().len()),
                '/' if rest.starts_with("/*") => self.block_comment(),
                '/' if self.is_whole_line(1) => self.push(Class::BatchEnd, 1),
                '\'' => self.string(),
                '"' | '`' => self.quoted(first),
                '[' if rest[1..].starts_with(char::is_alphabetic) && !self.follows_a_word() => self.quoted(']'),
                '$' => self.dollar(),
                '@' | '0'..='9' => self.push(Class::Literal, 1 + word_length(&rest[1..])),
                _ if is_in_word(first) => self.word(),
                _ => self.push(Class::Punctuation, first.len_utf8()),
            }
        }
    }

    fn line(&self) -> &'t str {
        self.rest().lines().next().unwrap_or("")
    }

    fn starts_line(&self) -> bool {
        let before = self.text[..self.at].trim_end_matches([' ', '\t', '\u{feff}']);
        before.is_empty() || before.ends_with('\n')
    }

    fn is_whole_line(&self, length: usize) -> bool {
        self.starts_line() && self.line().trim_end().len() == length
    }

    fn follows_a_word(&self) -> bool {
        self.text[..self.at].ends_with(is_in_word)
    }

    fn push(&mut self, class: Class, length: usize) {
        let bytes = self.at..self.at + length;
        self.at = bytes.end;
        let text = &self.text[bytes.clone()];
        let text = match class {
            Class::Quoted => &text[1..length - 1],
            _ => text,
        };
        self.script.tokens.push(Token { class, text, bytes });
    }

    fn comment(&mut self, length: usize) {
        self.script.comments.push(self.at..self.at + length);
        self.at += length;
    }

    /// What mysqldump writes between `/*!50003` and `*/` is code.
    fn block_comment(&mut self) {
        let rest = self.rest();
        if let Some(code) = rest.strip_prefix("/*!") {
            self.at = self.text.len() - code.trim_start_matches(|digit: char| digit.is_ascii_digit()).len();
        } else {
            self.comment(rest[2..].find("*/").map_or(rest.len(), |end| end + 4));
        }
    }

    fn word(&mut self) {
        let length = word_length(self.rest());
        let word = &self.rest()[..length];
        if word.eq_ignore_ascii_case("go") && self.is_whole_line(length) {
            self.push(Class::BatchEnd, length);
        } else if word.eq_ignore_ascii_case("delimiter") && self.starts_line() && self.names_a_delimiter(length) {
            self.delimiter = Some(self.line()[length..].trim()).filter(|chosen| *chosen != ";");
            self.push(Class::BatchEnd, self.line().len());
        } else {
            self.push(Class::Word, length);
            self.skip_copied_rows(word);
        }
    }

    fn names_a_delimiter(&self, after: usize) -> bool {
        let chosen = self.line()[after..].trim();
        !chosen.is_empty() && !chosen.contains(|letter: char| letter.is_alphanumeric() || letter == '\'')
    }

    /// The rows after `COPY … FROM stdin;` are raw text, up to `\.`.
    fn skip_copied_rows(&mut self, word: &str) {
        if word.eq_ignore_ascii_case("stdin") && self.rest().starts_with(';') {
            self.push(Class::Punctuation, 1);
            self.at += self.rest().find("\n\\.").unwrap_or(self.rest().len());
        }
    }

    fn string(&mut self) {
        let has_escapes = self.is_mysql || self.script.tokens.last().is_some_and(|last| last.is("e"));
        let rest = self.rest().as_bytes();
        let mut end = 1;
        while end < rest.len() && rest[end] != b'\'' {
            let is_in_a_word = rest.get(end + 2).is_some_and(u8::is_ascii_alphabetic);
            end += 1 + usize::from(rest[end] == b'\\' && (has_escapes || is_in_a_word));
        }
        self.push(Class::Literal, rest.len().min(end + 1));
    }

    /// A name ends on its line, so a stray quote costs little.
    fn quoted(&mut self, closing: char) {
        let inside = &self.rest()[1..];
        match inside
            .find([closing, '\n'])
            .filter(|end| inside[*end..].starts_with(closing))
        {
            Some(end) => self.push(Class::Quoted, end + 2),
            None => self.push(Class::Punctuation, 1),
        }
    }

    /// Between two `$tag$` stands a routine's body, after `AS` or `DO`, or else a string.
    fn dollar(&mut self) {
        let rest = self.rest();
        let tag_length = 1 + word_length(&rest[1..]);
        let Some(tag) = rest.get(..=tag_length).filter(|tag| tag.ends_with('$')) else {
            return self.push(Class::Literal, tag_length);
        };
        let Some(inner_length) = rest[tag.len()..].find(tag) else {
            return self.push(Class::Literal, tag.len());
        };
        let is_body = self.script.tokens.last().is_some_and(|last| last.is_any(&["as", "do"]));
        if !is_body || self.is_in_body {
            return self.push(Class::Literal, inner_length + 2 * tag.len());
        }
        self.push(Class::BodyStart, tag.len());
        let whole = self.text;
        (self.text, self.is_in_body) = (&whole[..self.at + inner_length], true);
        self.run();
        (self.text, self.is_in_body) = (whole, false);
        self.push(Class::BodyEnd, tag.len());
    }
}

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())
}
