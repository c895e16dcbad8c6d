//! Changing an entry's words where they stand, so that its bullet, date, comments and line breaks stay as written.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::markup::has_children;
use crate::text::regex;

/// `written` is the entry's lines, and `old` is its text as they are read. `None` if the change would cut through
/// what gives the entry its shape: the items under it, a code block or a table's cells.
pub fn reworded(written: &str, old: &str, new: &str) -> Option<String> {
    if new.trim().is_empty() {
        return None;
    }
    let (old_words, new_words) = (Vec::from_iter(old.split(' ')), Vec::from_iter(new.split(' ')));
    let places = places_of(written, &old_words)?;
    let mut after = written.to_owned();
    // From the end, so that a change moves none of the words still to come.
    for change in changes(&old_words, &new_words).into_iter().rev() {
        let words = new_words[change.new].join(" ");
        let Range { start, end } = change.old;
        let (bytes, replacement) = match (start == end, words.is_empty()) {
            (true, _) if start == 0 => (places[0].start..places[0].start, words + " "),
            (true, _) => (places[start - 1].end..places[start - 1].end, format!(" {words}")),
            (false, true) if end == places.len() => (places[start - 1].end..places[end - 1].end, words),
            (false, true) => (removal_before(&places, written, start..end), words),
            (false, false) => (places[start].start..places[end - 1].end, words),
        };
        let replaced = &written[bytes.clone()];
        if has_children(&format!("{replaced} ")) || replaced.contains("```") {
            return None;
        }
        let comments = regex!(r"(?s)[ \n]<!--.*?-->").find_iter(replaced);
        let comments = String::from_iter(comments.map(|comment| format!(" {}", comment.as_str().trim_start())));
        after.replace_range(bytes, &(replacement + &comments));
    }
    let is_table_row = written.trim_start().starts_with('|');
    let has_other_cells = is_table_row && after.matches('|').count() != written.matches('|').count();
    let keeps_its_shape = !has_other_cells && fences(&after).eq(fences(written));
    keeps_its_shape.then_some(after)
}

/// The lines that open or close a code block.
fn fences(text: &str) -> impl Iterator<Item = &str> {
    let is_fence = |line: &&str| line.starts_with("```") || line.starts_with("~~~");
    text.lines().map(str::trim).filter(is_fence)
}

/// Words that others follow go with the space before them, unless they start a line.
fn removal_before(places: &[Range<usize>], written: &str, words: Range<usize>) -> Range<usize> {
    let first = places[words.start].start;
    match words.start.checked_sub(1).map(|previous| places[previous].end) {
        Some(gap_start) if written[gap_start..first].trim_matches(' ').is_empty() => {
            gap_start..places[words.end - 1].end
        }
        _ => first..places[words.end].start,
    }
}

/// Positions in the two lists of words.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

/// At least one unchanged word lies between any two.
fn changes(old: &[&str], new: &[&str]) -> Vec<Change> {
    let mut changes = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    let operations = capture_diff_slices(Algorithm::Myers, old, new);
    let kept = operations.iter().filter(|operation| operation.tag() == DiffTag::Equal);
    let kept = kept.map(|operation| (operation.old_range(), operation.new_range()));
    for (in_old, in_new) in kept.chain([(old.len()..old.len(), new.len()..new.len())]) {
        if old_at < in_old.start || new_at < in_new.start {
            changes.push(Change {
                old: old_at..in_old.start,
                new: new_at..in_new.start,
            });
        }
        (old_at, new_at) = (in_old.end, in_new.end);
    }
    changes
}

/// The bytes of each word. They are looked for from the end, since a bullet and a date come before the first.
fn places_of(written: &str, words: &[&str]) -> Option<Vec<Range<usize>>> {
    let blanks = |found: &regex::Captures| " ".repeat(found[0].len());
    let mut visible = regex!(r"(?s)(?:^|[ \n])<!--.*?-->")
        .replace_all(written, blanks)
        .into_owned();
    if written.starts_with('>') {
        visible = regex!(r"(?mR)^>+").replace_all(&visible, blanks).into_owned();
    }
    let mut places = Vec::new();
    let mut end = visible.len();
    for word in words.iter().rev() {
        end = visible[..end].rfind(word)?;
        places.push(end..end + word.len());
    }
    places.reverse();
    Some(places)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::cerebrum::parse;

    fn edited(written: &str, new: &str) -> Option<String> {
        let old = parse(&format!("## Decisions\n{written}")).entries.remove(0).text;
        reworded(written, &old, new)
    }

    #[test]
    fn the_bullet_and_the_date_stay_as_they_were_written() {
        for opening in [
            "- 2026-01-02: ",
            "* **2026/1/2** — ",
            "3) (Jan. 2, 2026)  ",
            "- [x] [2026-01-02] ",
            "•",
            "> - ",
            "",
        ] {
            let after = edited(&format!("{opening}Keep 2026 <!-- why -->  \r\n"), "Drop it all");
            assert_eq!(after.unwrap(), format!("{opening}Drop it all <!-- why -->  \r\n"));
        }
    }

    #[test]
    fn only_the_changed_words_are_touched() {
        let written = "- one  two three\n  four five <!-- c --> six";
        for (new, expected) in [
            ("1 two three four five 6", "- 1  two three\n  four five <!-- c --> 6"),
            ("one two four five six", "- one  two\n  four five <!-- c --> six"),
            ("one two three five six", "- one  two three\n  five <!-- c --> six"),
            ("two three four", "- two three\n  four <!-- c -->"),
            (
                "0 one two three four five six 7",
                "- 0 one  two three\n  four five <!-- c --> six 7",
            ),
        ] {
            assert_eq!(edited(written, new).unwrap(), expected);
        }
    }

    #[test]
    fn a_part_can_be_changed_but_not_the_shape() {
        let nested = "- Never use `b`:\n  - it is slow\n";
        assert_eq!(
            edited(nested, "Never use `c`: - it is old").unwrap(),
            "- Never use `c`:\n  - it is old\n"
        );
        assert_eq!(edited(nested, "Never use `c`."), None);
        assert_eq!(reworded("| a | b |\n", "a | b", "a | c").unwrap(), "| a | c |\n");
        assert_eq!(reworded("| a | b |\n", "a | b", "c"), None);
    }

    #[test]
    fn no_word_lands_on_the_fence_of_a_code_block_and_no_entry_is_left_empty() {
        let written = "- Run this:\n  ```\n  make\n  ```";
        let old = parse(&format!("## Decisions\n{written}")).entries.remove(0).text;
        let with_more = edited(written, &format!("{old} first"));
        assert!(with_more.is_none_or(|after| after.ends_with("\n  ```")));
        assert_eq!(
            edited(written, &old.replace("Run", "Try")),
            Some(written.replace("Run", "Try"))
        );
        assert_eq!(edited("- One word", ""), None);
    }
}
