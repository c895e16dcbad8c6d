//! Splits C, C++ or C# into words, literals, punctuation and directives. Comments are left out.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Word,
    Literal,
    Punctuation,
    /// A whole line that starts with `#`, and the lines that continue it.
    Directive,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub sort: Sort,
    pub text: &'t str,
    pub start: usize,
    pub line: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.sort == Sort::Word
    }
}

/// `text` starts at the offset `first_byte` of its file, on `first_line`.
pub fn tokens(text: &str, first_byte: usize, first_line: usize) -> Vec<Token<'_>> {
    let mut found: Vec<Token> = Vec::new();
    let mut offset = if text.starts_with('\u{feff}') { 3 } else { 0 };
    let mut line = first_line;
    // Within a directive, `#` is an operator.
    let finds_directives = first_byte == 0;
    let mut starts_a_line = finds_directives;
    while offset < text.len() {
        let rest = &text[offset..];
        let (sort, length) = next_piece(rest, starts_a_line);
        let piece = &rest[..length];
        if let Some(sort) = sort {
            starts_a_line = false;
            found.push(Token {
                sort,
                text: piece,
                start: first_byte + offset,
                line,
            });
        } else if piece.ends_with('\n') {
            starts_a_line = finds_directives;
        }
        if !matches!(sort, Some(Sort::Word | Sort::Punctuation)) {
            line += piece.bytes().filter(|byte| *byte == b'\n').count();
        }
        offset += length;
    }
    found
}

/// Its sort, unless it is white space or a comment, and its length.
fn next_piece(rest: &str, starts_a_line: bool) -> (Option<Sort>, usize) {
    let literal = |length| (Some(Sort::Literal), length);
    match rest.as_bytes() {
        [b' ' | b'\t' | b'\r' | b'\n' | b'\x0c' | b'\\', ..] => (None, 1),
        [b'/', b'/', ..] => (None, rest.find('\n').unwrap_or(rest.len())),
        [b'/', b'*', ..] => (None, through(rest, 2, "*/")),
        [b'#', ..] if starts_a_line => (Some(Sort::Directive), directive_length(rest)),
        [b'"', b'"', b'"', ..] if rest[3..].trim_start_matches(['"', '\r']).starts_with('\n') => {
            let quotes = rest.len() - rest.trim_start_matches('"').len();
            literal(through(rest, quotes, &rest[..quotes]))
        }
        [b'@', b'"', ..] | [b'@', b'$', b'"', ..] => literal(verbatim_length(rest)),
        [b'"' | b'\'', ..] => literal(quoted_length(rest)),
        [b'0'..=b'9', ..] => literal(run_length(rest, |byte| {
            is_in_a_word(byte) || matches!(byte, b'.' | b'\'')
        })),
        [first, ..] if is_in_a_word(*first) => {
            let length = run_length(rest, is_in_a_word);
            match (&rest[..length], rest.as_bytes().get(length)) {
                ("R" | "LR" | "uR" | "UR" | "u8R", Some(b'"')) => literal(raw_length(rest, length + 1)),
                ("L" | "u" | "U" | "u8", Some(b'"' | b'\'')) => literal(length + quoted_length(&rest[length..])),
                _ => (Some(Sort::Word), length),
            }
        }
        [b':', b':', ..] | [b'-', b'>', ..] => (Some(Sort::Punctuation), 2),
        _ => (Some(Sort::Punctuation), 1),
    }
}

fn is_in_a_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn run_length(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !belongs(byte)).unwrap_or(text.len())
}

/// The length up to the end of the first `closing` after `from`.
fn through(text: &str, from: usize, closing: &str) -> usize {
    let found = text[from..].find(closing);
    found.map_or(text.len(), |offset| from + offset + closing.len())
}

/// A quote that is not closed ends with its line.
fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 1;
    while length < bytes.len() && bytes[length] != b'\n' {
        length += match &bytes[length..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            [quote, ..] if *quote == bytes[0] => return length + 1,
            _ => 1,
        };
    }
    length
}

/// C#'s `@"…"`, in which a quote is doubled.
fn verbatim_length(text: &str) -> usize {
    let mut length = through(text, through(text, 0, "\""), "\"");
    while text[length..].starts_with('"') {
        length = through(text, length + 1, "\"");
    }
    length
}

/// C++'s `R"mark(…)mark"`.
fn raw_length(text: &str, mark_start: usize) -> usize {
    let mark_end = mark_start + run_length(&text[mark_start..], |byte| !matches!(byte, b'(' | b'\n'));
    through(text, mark_end, &format!("){}\"", &text[mark_start..mark_end]))
}

fn directive_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    let mut is_in_a_comment = false;
    while length < bytes.len() && bytes[length] != b'\n' {
        length += match &bytes[length..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\n', ..] => 2,
            [b'/', b'/', ..] => {
                is_in_a_comment = true;
                2
            }
            [b'/', b'*', ..] if !is_in_a_comment => through(&text[length..], 2, "*/"),
            [b'"', ..] if !is_in_a_comment => quoted_length(&text[length..]),
            _ => 1,
        };
    }
    length
}
