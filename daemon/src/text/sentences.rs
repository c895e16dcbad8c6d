//! Dividing prose into sentences. A full stop inside a code span ends nothing.

const ABBREVIATIONS: [&str; 7] = ["e.g", "i.e", "vs", "etc", "cf", "ex", "z.B"];

/// Trimmed, each with its closing mark. The text is on one line.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    // An odd backtick would hide every stop after it.
    let has_spans = text.matches('`').count().is_multiple_of(2);
    let mut is_in_span = false;
    for (at, mark) in text.char_indices() {
        is_in_span ^= has_spans && mark == '`';
        if is_in_span || at < start {
            continue;
        }
        if let Some(end) = end_of_sentence(text, at, mark) {
            found.push(text[start..end].trim());
            start = end;
        }
    }
    found.push(text[start..].trim());
    found.retain(|sentence| !sentence.is_empty());
    found
}

/// The byte after the mark and any brackets, quotes or stars that close with it.
fn end_of_sentence(text: &str, at: usize, mark: char) -> Option<usize> {
    let is_wide = matches!(mark, '。' | '！' | '？');
    if !is_wide && !matches!(mark, '.' | '!' | '?') {
        return None;
    }
    let after = &text[at + mark.len_utf8()..];
    if is_wide {
        return Some(text.len() - after.trim_start_matches(['）', '”', '」']).len());
    }
    let rest = after.trim_start_matches(['*', ')', '"', '”']);
    let next = rest.strip_prefix(' ')?.chars().next()?;
    let last_word = text[..at].rsplit([' ', '(']).next().unwrap_or_default();
    let goes_on = next.is_lowercase() || last_word.ends_with('.') || ABBREVIATIONS.contains(&last_word);
    (!goes_on).then_some(text.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_in_code_an_abbreviation_or_a_number_ends_no_sentence() {
        let text = "**Run `a. B` first.** It needs 1.5 GB (e.g. On CI). `c` fails! 否则失败。修复：重试";
        assert_eq!(
            sentences(text),
            [
                "**Run `a. B` first.**",
                "It needs 1.5 GB (e.g. On CI).",
                "`c` fails!",
                "否则失败。",
                "修复：重试"
            ]
        );
    }
}
