//! A file's hunks as small pieces with little context, each a valid hunk by itself.

use super::changes::{File, Hunk, is_in_new, is_in_old};

/// A long hunk is offered in pieces of this many lines, so that one new file cannot take all the room.
const LINES_PER_PIECE: usize = 40;

pub struct Piece {
    /// The position in its file of the hunk that it comes from.
    pub hunk: usize,
    pub text: String,
}

pub fn of(file: &File) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (position, hunk) in file.hunks.iter().enumerate() {
        pieces.extend(split(hunk).into_iter().map(|text| Piece { hunk: position, text }));
    }
    pieces
}

/// The hunk's changes with one line of context, each run under a header with its true line numbers.
fn split(hunk: &Hunk) -> Vec<String> {
    let lines = &hunk.lines;
    let mut texts: Vec<String> = Vec::new();
    let mut old_start = hunk.old_start;
    let mut new_start = hunk.new_start;
    let mut at = 0;
    while at < lines.len() {
        let is_shown = is_kept(lines, at);
        let alike = (at..lines.len()).take_while(|&next| is_kept(lines, next) == is_shown);
        let run = &lines[at..at + alike.take(LINES_PER_PIECE).count()];
        let old_length = run.iter().filter(|line| is_in_old(line)).count();
        let new_length = run.iter().filter(|line| is_in_new(line)).count();
        if is_shown {
            let old = side_of_header(old_start, old_length);
            let new = side_of_header(new_start, new_length);
            let section = if texts.is_empty() { hunk.section } else { "" };
            texts.push(format!("@@ -{old} +{new} @@{section}\n{}\n", run.join("\n")));
        }
        old_start = old_start.saturating_add(old_length);
        new_start = new_start.saturating_add(new_length);
        at += run.len();
    }
    texts
}

fn side_of_header(start: usize, length: usize) -> String {
    // An empty side is numbered by the line before it.
    let first = if length == 0 { start.saturating_sub(1) } else { start };
    format!("{first},{length}")
}

fn is_kept(lines: &[&str], at: usize) -> bool {
    if is_near_a_change(lines, at) {
        return true;
    }
    // A gap of one line costs less than the header that would follow it.
    let is_inside = at > 1 && at + 2 < lines.len();
    is_inside && is_near_a_change(lines, at - 1) && is_near_a_change(lines, at + 1)
}

fn is_near_a_change(lines: &[&str], at: usize) -> bool {
    let around = &lines[at.saturating_sub(1)..lines.len().min(at + 2)];
    around.iter().any(|line| line.starts_with(['+', '-']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_from_line_ten(lines: &[&str]) -> Vec<String> {
        split(&Hunk {
            old_start: 10,
            new_start: 10,
            section: " fn f",
            lines: lines.to_vec(),
        })
    }

    #[test]
    fn distant_changes_get_headers_with_their_true_numbers() {
        assert_eq!(
            split_from_line_ten(&[" a", " b", "+c", " d", " e", " f", " g", "-h"]),
            ["@@ -11,2 +11,3 @@ fn f\n b\n+c\n d\n", "@@ -15,2 +16,1 @@\n g\n-h\n"]
        );
    }

    #[test]
    fn a_gap_of_one_line_is_not_worth_a_header() {
        assert_eq!(
            split_from_line_ten(&["+a", " b", " c", " d", "+e"]),
            ["@@ -10,3 +10,5 @@ fn f\n+a\n b\n c\n d\n+e\n"]
        );
    }
}
