//! What stands where a secret may stand, and whether it is one or only refers to one.

use std::ops::Range;

use crate::text::regex;

const SHORTEST: usize = 3;
/// Longest first. The escaped ones are those of JSON inside a string.
const QUOTES: [&str; 5] = [r#"\\\""#, r#"\""#, r"\'", "\"", "'"];
#[rustfmt::skip]
const KEYWORDS_AND_TYPES: &[&str] = &[
    "true", "false", "yes", "off", "null", "nil", "none", "undefined", "new", "await", "async", "this", "self",
    "function", "lambda", "typeof", "str", "string", "text", "varchar", "bytes", "int", "integer", "number", "bool",
    "boolean", "any", "unknown", "never", "object", "optional", "buffer", "uint8array", "secretstr", "securestring",
    "value", "inherit", "include", "omit", "same-origin", "read", "write",
];
/// What follows the name of a secret in a sentence or a report.
#[rustfmt::skip]
const PROSE: &[&str] = &[
    "required", "missing", "invalid", "valid", "expired", "incorrect", "wrong", "empty", "unset", "set", "not",
    "present", "found", "enabled", "disabled", "denied", "failed", "error", "hidden", "and", "the", "for", "with",
    "from", "when", "was", "must", "should", "can", "instead", "flag", "option", "argument", "parameter", "header",
    "authentication", "authorization", "todo", "tbd", "n/a",
];
/// What else a password is said to be.
#[rustfmt::skip]
const QUALITIES: &[&str] = &[
    "also", "always", "blank", "correct", "either", "fine", "given", "good", "here", "just", "kept", "less", "long",
    "longer", "more", "only", "over", "part", "plain", "right", "same", "secure", "sent", "short", "shorter", "shown",
    "still", "strong", "that", "there", "under", "very", "visible", "weak", "what", "where", "written",
];
/// How far the bracket that ends a call or a placeholder is looked for.
const LONGEST_BRACKETS: usize = 200;
/// Passwords of examples and of fresh installations.
#[rustfmt::skip]
const STOCK: &[&str] = &[
    "password", "passwd", "pass", "pwd", "secret", "token", "admin", "root", "guest", "user", "postgres", "test",
    "changeme", "changeit", "example", "dummy", "fake", "foo", "bar", "mypassword", "mysecret", "1234", "123456",
];

pub struct Value<'a> {
    /// Without its quotes.
    pub text: &'a str,
    pub bytes: Range<usize>,
    pub is_quoted: bool,
    /// All the text after it.
    rest: &'a str,
}

impl<'a> Value<'a> {
    pub fn within(text: &'a str, bytes: Range<usize>) -> Self {
        Self {
            text: &text[bytes.clone()],
            rest: &text[bytes.end..],
            is_quoted: false,
            bytes,
        }
    }

    pub fn starting_at(text: &'a str, start: usize) -> Self {
        // Python marks strings of bytes and raw ones so.
        let has_prefix = ["b'", "b\"", "r'", "r\""]
            .iter()
            .any(|prefix| text[start..].starts_with(prefix));
        let start = start + usize::from(has_prefix);
        let Some(quote) = QUOTES.iter().find(|&quote| text[start..].starts_with(quote)) else {
            return Self::within(text, start..start + bare_length(&text[start..]));
        };
        let start = start + quote.len();
        // A quote may also end the string in which the name stood, as in `"password=" + typed`.
        let opens_a_string = !text[start..].starts_with([' ', ',', ')', ';', '`']);
        match quoted_length(&text[start..], quote) {
            Some(length) if opens_a_string => Self {
                is_quoted: true,
                ..Self::within(text, start..start + length)
            },
            _ => Self::within(text, start..start + bare_length(&text[start..])),
        }
    }

    /// False for what only stands for a secret, or says something about one.
    pub fn is_literal(&self) -> bool {
        let text = self.text;
        let has_substance = text.len() >= SHORTEST && text.contains(|c: char| c.is_ascii_alphanumeric());
        if self.is_quoted && is_strewn_with_signs(text) {
            return true;
        }
        if !has_substance || is_substituted(text) || is_placeholder(text) || is_place(text) {
            return false;
        }
        if is_among(text, KEYWORDS_AND_TYPES) || is_among(text, PROSE) || is_name_of_a_variable(text) {
            return false;
        }
        if self.is_quoted {
            !is_sentence(text)
        } else {
            !is_expression(text)
        }
    }

    /// Whether all of it stands for something else. A password may hold any sign of a template or of code.
    pub fn is_whole_reference(&self) -> bool {
        let text = self.text;
        let is_filled_in = regex!(
            r"(?x) ^(?: \$[{(] | \{\{ | \#\{ | <% | %\( )
            | ^(?: \$[A-Za-z_][A-Za-z_.:/]*[0-9]? | %[A-Za-z_]+% | \{[A-Za-z_.]+\}? | !(?:secret|vault|env|Ref|Sub) )$"
        );
        let is_placeholder = if text.starts_with(['<', '[']) {
            regex!(r"^.[A-Za-z_ .|/-]+[>\]]?$").is_match(text) && self.closes_its_bracket()
        } else {
            is_placeholder(text)
        };
        let is_code = !self.is_quoted && (self.is_call() || is_member_with_a_secret(text));
        is_filled_in.is_match(text) || is_placeholder || is_place(text) || is_name_of_a_variable(text) || is_code
    }

    pub fn is_type_or_keyword(&self) -> bool {
        let name = self.text.trim_end_matches(['?', '!', '[']);
        let is_named_as_a_type = regex!(r"^[A-Z][A-Za-z]*(?:Str|String|Bytes|Buffer|Type)$").is_match(name);
        is_among(name, KEYWORDS_AND_TYPES) || !self.is_quoted && is_named_as_a_type
    }

    /// As in `password: required` and `"password": "Password is too short"`.
    pub fn is_remark(&self) -> bool {
        let names_a_secret = regex!(r"(?i-u)\b(?:password|secret|token|key)\b").is_match(self.text);
        is_among(self.text, PROSE) || names_a_secret && is_sentence(self.text)
    }

    /// As after "the password is": `hashed`, `too`, `weak`.
    pub fn may_be_a_quality(&self) -> bool {
        let is_inflected = regex!(r"^[a-z-]+(?:ed|ing|ly|ble|ive|ory)[?!]?$").is_match(self.text);
        !self.is_quoted && (is_inflected || is_among(self.text.trim_end_matches(['?', '!']), QUALITIES))
    }

    /// Such as `cursor`, `eos_token` or `accessToken`, which no service would issue.
    pub fn is_plain_words(&self) -> bool {
        regex!(r"^[A-Za-z][a-z]{1,13}(?:(?:[_.-][A-Za-z]|[A-Z])[a-z]{1,13})*$").is_match(self.text)
    }

    /// An index and a generic type count too.
    fn is_call(&self) -> bool {
        let opens = regex!(r"^[A-Za-z_][A-Za-z0-9_.:?!>-]*[(\[<]").is_match(self.text);
        opens && is_expression(self.text) && (self.text.ends_with(['(', '[']) || self.closes_its_bracket())
    }

    fn closes_its_bracket(&self) -> bool {
        let rest = if self.is_quoted { "" } else { self.rest };
        let mut line = self
            .text
            .chars()
            .chain(rest.chars().take(LONGEST_BRACKETS))
            .take_while(|&c| c != '\n');
        let closing = line.find_map(|c| match c {
            '(' => Some(')'),
            '[' => Some(']'),
            '<' => Some('>'),
            _ => None,
        });
        closing.is_some_and(|closing| line.any(|c| c == closing))
    }

    /// Letters with digits or signs among them, as no word has.
    pub fn is_mixed(&self) -> bool {
        let text = self.text;
        let has_letter = text.contains(|c: char| c.is_ascii_alphabetic());
        let has_other = text.contains(|c: char| c.is_ascii_digit() || "!@#$%^*+".contains(c));
        text.len() >= 6 && has_letter && has_other && !text.contains(' ')
    }

    pub fn is_number(&self) -> bool {
        self.text.chars().all(|c| c.is_ascii_digit() || ".:_".contains(c))
    }

    pub fn is_identifier(&self) -> bool {
        !self.is_quoted && regex!(r"^[A-Za-z_]+(?:8|16|32|64|256|512)?[A-Za-z_]*$").is_match(self.text)
    }

    pub fn is_in_a_list_of_arguments(&self) -> bool {
        self.rest.starts_with([',', ')'])
    }

    /// A comment or the end of a string may follow.
    pub fn ends_its_line(&self) -> bool {
        let rest = self.rest.trim_start_matches(' ');
        rest.is_empty() || rest.starts_with(['\n', '\r', '#', '"', '\'']) || rest.starts_with(r"\n")
    }
}

/// `None` if the line ends first.
fn quoted_length(text: &str, quote: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (at, character) in text.char_indices() {
        if character == '\n' {
            return None;
        }
        if !is_escaped && text[at..].starts_with(quote) {
            return Some(at);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

/// Without the punctuation of the sentence or the code around it.
fn bare_length(text: &str) -> usize {
    let is_end = |c: char| c.is_whitespace() || c.is_control() || "\"'`,;&\\，。；）、".contains(c);
    let word = &text[..text.find(is_end).unwrap_or(text.len())];
    if word.ends_with("...") {
        return word.len();
    }
    word.trim_end_matches([')', '}', ']', '.', ':']).len()
}

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub fn is_stock(text: &str) -> bool {
    is_among(text, STOCK)
}

/// As a generated key is, which may hold any sign of a template by chance.
fn is_strewn_with_signs(text: &str) -> bool {
    !text.contains(' ') && "!@#%^&*+".chars().filter(|&sign| text.contains(sign)).count() >= 4
}

/// A shell, a template or a format fills it in.
fn is_substituted(text: &str) -> bool {
    regex!(
        r"(?x) \$[{(] | \{\{ | \#\{ | <%
        | ^\$(?: [0-9]$ | [A-Za-z_][A-Za-z0-9_]* (?:$|[.:/\[-]) )
        | \$[A-Z][A-Z_]{2,}$
        | ^%(?: [a-z]$ | \( | [A-Za-z_]+%$ )
        | \{[A-Za-z_][A-Za-z0-9_.]*(?:$|[}\[(])"
    )
    .is_match(text)
}

pub fn is_placeholder(text: &str) -> bool {
    let is_marked = regex!(
        r"(?xi-u) ^[<\[] | \*\*\* | \.\.\. | x{4} | ^xxx$ | redacted | masked | placeholder
        | (?:^|[_-]) (?:your|replace|insert) [a-z_\x20-]*$ | [_-]here$"
    );
    text.contains(['…', '•']) || (is_marked.is_match(text) && !has_random_run(text))
}

/// A long key holds any few letters now and then.
fn has_random_run(text: &str) -> bool {
    let mut runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= 16 && looks_random(run))
}

/// The file or the store in which a secret is kept.
fn is_place(text: &str) -> bool {
    regex!(r"^(?:[.~]{0,2}/|[A-Za-z]:(?:$|[\\/])|[a-z]+://|(?:env|file|vault|arn):|id=)").is_match(text)
        && !has_random_run(text)
}

fn is_name_of_a_variable(text: &str) -> bool {
    regex!(r"^[A-Z][A-Z0-9]*(?:_[A-Z]+[0-9]?)+$").is_match(text)
}

/// Such as `config.db` or `user.password`, unlike `correct.horse.battery`.
fn is_member_with_a_secret(text: &str) -> bool {
    let tells = regex!(
        r"(?xi-u) ^(?:process|import|os|env|self|this|config|cfg|settings|options|opts|args|props|req|request|var)\??\.
        | (?:\.|::|->) \w*(?:password|passwd|secret|token|key)[!?]?$"
    );
    tells.is_match(text) && is_expression(text)
}

/// A passphrase has spaces too, but neither a capital at its start nor punctuation.
fn is_sentence(text: &str) -> bool {
    let has_prose = text.split(' ').any(|word| is_among(word, PROSE));
    let is_dressed = text.starts_with(char::is_uppercase) || text.contains([',', ':', '(']);
    text.contains(' ') && (has_prose || is_dressed)
}

/// A member, a call, an index, a generic type, or what starts with an operator.
fn is_expression(text: &str) -> bool {
    let expression = regex!(
        r"(?x) ^[({=>|?:-]
        | ^[!*@]* [A-Za-z_][A-Za-z0-9_]* (?: (?:[?!]?\.|::|->) [A-Za-z_][A-Za-z0-9_]* )* !? [(\[<{]
        | ^[!*@]* [A-Za-z_]+[0-9]? (?: (?:[?!]?\.|::|->) [A-Za-z_][A-Za-z0-9_]* )+ [!?]?$
        | ^[!*@]+ [A-Za-z_]+$
        | ^(?i-u:string|str|int) [?!|)]"
    );
    // No code goes on right after a bracket, and no member's name ends in a long number.
    let is_no_code = regex!(r"^[^(\[]*(?:[0-9]{4}$|[(\[][A-Za-z0-9]*[)\]][A-Za-z0-9])").is_match(text);
    expression.is_match(text) && !is_no_code && !has_random_run(text)
}

/// Names have few digits and keep them together, and their small letters come in whole words.
pub fn looks_random(word: &str) -> bool {
    const FEWEST_CHANGES: usize = 5;
    const FEWEST_FRAGMENTS: usize = 4;
    let is_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric) && pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
    };
    let changes = word.as_bytes().windows(2).filter(is_change).count();
    let small_letters = word.split(|c: char| !c.is_ascii_lowercase());
    let fragments = small_letters.filter(|run| matches!(run.len(), 1 | 2)).count();
    changes >= FEWEST_CHANGES || (changes > 0 && fragments >= FEWEST_FRAGMENTS)
}
