//! What `sed -i` and `perl -i` do to their files.

use super::change::Change;
use crate::text::regex;

pub struct InPlace<'a> {
    pub files: Vec<&'a str>,
    /// Never empty.
    pub changes: Vec<Change>,
}

/// `None` if the command only prints.
pub fn in_place(words: &[String]) -> Option<InPlace<'_>> {
    let mut is_in_place = false;
    let mut scripts = Vec::new();
    let mut files = Vec::new();
    let mut arguments = words.iter().skip(1).map(String::as_str);
    while let Some(word) = arguments.next() {
        is_in_place |= regex!(r"^(--in-place|-[0-9Eanplrsuwz]*i)").is_match(word);
        if regex!(r"^(--expression|-[0-9Eanplrsuwz]*e)$").is_match(word) {
            scripts.extend(arguments.next());
        } else if let Some(script) = word.strip_prefix("--expression=") {
            scripts.push(script);
        } else if !word.starts_with('-') && !word.is_empty() && word != "+" && word != ";" {
            files.push(word);
        }
    }
    if !is_in_place {
        return None;
    }
    if scripts.is_empty() && !files.is_empty() {
        scripts.push(files.remove(0));
    }
    let mut changes: Vec<Change> = scripts.into_iter().flat_map(changes_by).collect();
    if changes.is_empty() {
        changes.push(Change::Unknown);
    }
    Some(InPlace { files, changes })
}

/// Reads commands until it meets one that it does not know.
fn changes_by(mut script: &str) -> Vec<Change> {
    let address = regex!(r"^(?:[0-9$,!;{} \t\n]|/(?:[^/\\]|\\.)*/)*");
    let mut changes = Vec::new();
    loop {
        let command = &script[address.find(script).map_or(0, |found| found.end())..];
        if let Some(text) = command.strip_prefix(['a', 'i', 'c']) {
            let text = unescaped(text.trim_start_matches('\\'));
            let change = if command.starts_with('c') {
                Change::Within
            } else {
                Change::adding
            };
            changes.push(change(text));
            return changes;
        }
        if let Some(rest) = command.strip_prefix('d') {
            script = rest;
            continue;
        }
        let Some((change, rest)) = command.strip_prefix('s').and_then(substitution) else {
            return changes;
        };
        changes.push(change);
        script = rest.trim_start_matches(char::is_alphanumeric);
    }
}

/// Reads `/old/new/`, with any delimiter, and gives what follows it.
fn substitution(text: &str) -> Option<(Change, &str)> {
    let delimiter = text.chars().next()?;
    let (before, rest) = until(&text[delimiter.len_utf8()..], delimiter)?;
    let (after, rest) = until(rest, delimiter)?;
    if regex!(r"[.\])][*+]").is_match(before) {
        return Some((Change::Within(unescaped(after)), rest));
    }
    let change = Change::Replaced {
        before: unescaped(before),
        after: unescaped(after),
    };
    Some((change, rest))
}

fn until(text: &str, delimiter: char) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        if c == delimiter && !is_escaped {
            return Some((&text[..at], &text[at + c.len_utf8()..]));
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

fn unescaped(text: &str) -> String {
    let spaced = text.replace("\\n", "\n").replace("\\t", "\t").replace("\\b", "");
    spaced.replace('\\', "")
}
