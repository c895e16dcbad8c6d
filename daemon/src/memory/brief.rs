//! Captured text as one masked line of bounded length.

use crate::text::{self, secrets};

const LONGEST_LINE: usize = 600;
/// Of a line that is too long, this much of the end is kept. A request often follows what was pasted.
const KEPT_ENDING: usize = 200;
/// Far more is masked than is kept, so that a cut cannot hide a secret's shape.
const MASKED_BYTES: usize = 16 << 10;
pub const GAP: &str = " … ";

/// A longer text loses its middle.
pub fn brief(text: &str) -> String {
    let opening = text::one_line(&masked_start(text));
    let ending = if text.len() > MASKED_BYTES {
        let end = &text[text.ceil_char_boundary(text.len() - MASKED_BYTES)..];
        text::one_line(&secrets::mask(end))
    } else if opening.chars().count() > LONGEST_LINE {
        opening.clone()
    } else {
        return opening;
    };
    let kept_opening = LONGEST_LINE - KEPT_ENDING - GAP.chars().count();
    let before_ending = ending.chars().count().saturating_sub(KEPT_ENDING);
    let opening = opening.chars().take(kept_opening);
    let ending = ending.chars().skip(before_ending);
    opening.chain(GAP.chars()).chain(ending).collect()
}

/// With its lines as they were.
pub fn masked_start(text: &str) -> String {
    secrets::mask(&text[..text.floor_char_boundary(MASKED_BYTES)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_both_its_ends_masked() {
        for lines in [100, 10_000] {
            let line = brief(&format!(
                "Look:\n{}Log in with password=hunter22",
                "日志 line\n".repeat(lines)
            ));
            assert!(line.starts_with("Look: 日志") && line.ends_with("Log in with password=[masked]"));
            assert_eq!(line.chars().count(), LONGEST_LINE);
            assert_eq!(brief(&line), line);
        }
    }
}
