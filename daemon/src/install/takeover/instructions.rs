//! OpenWolf's lines in a context file: a marked block, or unmarked ones at the top.

use regex::{Captures, Regex};

use crate::text;

const HEADING: &str = "# OpenWolf";
const FIXED_LINES: [&str; 4] = ["", HEADING, "<!-- openwolf:begin -->", "<!-- openwolf:end -->"];
/// The unmarked lines are known by their size and hash, with plain newlines.
const STUB_BYTES: usize = 395;
const STUB_LINES: usize = 6;
const STUB_HASH: &str = "074d6b42b583729a";

/// A marked block, by who wrote each of its lines.
#[derive(Default)]
struct Block {
    /// Its markers, its heading and one paragraph.
    openwolfs: String,
    added_by_a_person: String,
}

fn block_pattern() -> &'static Regex {
    text::regex!(r"(?s)<!-- openwolf:begin -->.*?<!-- openwolf:end -->(\r?\n)?")
}

impl Block {
    fn of(block: &str) -> Self {
        let paragraph = block
            .split_inclusive('\n')
            .find(|line| line.contains(".wolf/OPENWOLF.md"));
        let mut parts = Self::default();
        for line in block.split_inclusive('\n') {
            if FIXED_LINES.contains(&line.trim()) || Some(line) == paragraph {
                parts.openwolfs += line;
            } else {
                parts.added_by_a_person += line;
            }
        }
        parts
    }
}

pub fn take_out(text: &str) -> String {
    let keep_additions = |found: &Captures| Block::of(&found[0]).added_by_a_person;
    block_pattern()
        .replace_all(without_stub(text), keep_additions)
        .into_owned()
}

fn without_stub(text: &str) -> &str {
    let carriage_returns = if text.contains("\r\n") { STUB_LINES } else { 0 };
    match text::without_bom(text).split_at_checked(STUB_BYTES + carriage_returns) {
        Some((top, rest)) if text::short_hash(top.replace("\r\n", "\n")) == STUB_HASH => {
            rest.trim_start_matches(['\r', '\n'])
        }
        _ => text,
    }
}

/// Whether unmarked lines are still there, which someone must then have edited.
pub fn has_edited_stub(text: &str) -> bool {
    text::without_bom(text).starts_with(HEADING)
}

/// `now`, with the block of `before` at its end. `None` unless it has lost one.
pub fn put_back(before: &str, now: &str) -> Option<String> {
    if block_pattern().is_match(now) {
        return None;
    }
    let block = Block::of(block_pattern().find(before)?.as_str());
    Some(text::insert_lines(
        now,
        now.len(),
        block.openwolfs.replace('\r', "").trim_end(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: &str = "<!-- openwolf:begin -->\n# OpenWolf\n\nRead .wolf/OPENWOLF.md.\n<!-- openwolf:end -->\n";

    #[test]
    fn a_line_that_a_person_added_inside_the_block_stays() {
        let text = format!("Top\n{}End\n", BLOCK.replace("md.\n", "md.\nMine\n"));
        assert_eq!(take_out(&text), "Top\nMine\nEnd\n");
    }

    #[test]
    fn the_block_is_put_back_once() {
        let restored = put_back(BLOCK, "Newer\n").unwrap();
        assert_eq!(restored, format!("Newer\n{BLOCK}"));
        assert_eq!(put_back(BLOCK, &restored), None);
    }
}
