//! A rule as words, quoted spans and the punctuation between clauses. Approvals of the first release depend on it.

use crate::text::regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// Quoted or backticked.
    Span(&'a str),
    Word(&'a str),
    Comma,
    /// The end of a clause.
    Stop,
}

pub fn split(rule: &str) -> Vec<Token<'_>> {
    /// Each group before it is one kind of quotes.
    const WORD_GROUP: usize = 7;
    let token = regex!(r#"``(.+?)``|`([^`]+)`|"([^"]+)"|“([^”]+)”|‘([^’]+)’|(?:^|[ (])'([^']+)'|([^ `"“]+)"#);
    let mut tokens = Vec::new();
    for found in token.captures_iter(rule) {
        if let Some(written) = found.get(WORD_GROUP) {
            push_word(&mut tokens, written.as_str());
        } else if let Some(span) = (1..WORD_GROUP).find_map(|group| found.get(group)) {
            tokens.push(Token::Span(span.as_str().trim()));
        }
    }
    tokens
}

fn push_word<'a>(tokens: &mut Vec<Token<'a>>, written: &'a str) {
    let word = without_punctuation(written);
    if written.starts_with('(') || matches!(word, "-" | "--" | "—" | "–") {
        tokens.push(Token::Stop);
    }
    if word.contains(|c: char| c.is_alphanumeric() || "/*=>→".contains(c)) {
        tokens.push(Token::Word(word));
    }
    if written.ends_with(',') {
        tokens.push(Token::Comma);
    }
    if written.ends_with([';', ':', '.', '?']) {
        tokens.push(Token::Stop);
    }
}

/// The stars of bold text go, and those of a glob stay. So do the brackets of a call.
fn without_punctuation(written: &str) -> &str {
    let mut word = written
        .trim_start_matches(['(', '['])
        .trim_end_matches([',', ';', ':', '.', '?', ']']);
    if let Some(rest) = word.strip_prefix("**")
        && !rest.starts_with('/')
    {
        word = rest;
    }
    if let Some(rest) = word.strip_suffix("**")
        && !rest.ends_with('/')
    {
        word = rest;
    }
    if word.contains('(') {
        word
    } else {
        word.trim_end_matches(')')
    }
}

pub fn is_path(text: &str) -> bool {
    if text.contains([' ', '(', ':', '@']) {
        return false;
    }
    let extension =
        regex!(r"\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|cpp|[ch]|s?css|html|sql|sh|md|json|ya?ml|toml)$");
    let is_glob = text.contains("*.") || text.contains("**") || text.contains("/*");
    let has_folder = text.ends_with('/') || text.contains('/') && text.len() > 4;
    is_glob || has_folder || extension.is_match(text)
}

pub fn looks_like_code(word: &str) -> bool {
    let is_camel_case = word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase);
    is_camel_case || word.contains(['.', '_', '(', '!', '=', '@', '$', ':'])
}

#[cfg(test)]
mod tests {
    use super::Token::{Comma, Span, Stop, Word};
    use super::*;

    #[test]
    fn punctuation_and_bold_leave_a_word_but_calls_and_globs_stay_whole() {
        assert_eq!(
            split("**Never** `a b`, f() (src/**)."),
            [
                Word("Never"),
                Span("a b"),
                Comma,
                Word("f()"),
                Stop,
                Word("src/**"),
                Stop
            ]
        );
    }
}
