//! What stands at the top of a definition: its signature, and the comments and attributes above it.

use super::symbol::Symbol;
use super::tree::Span;
use crate::text;

pub const LONGEST_SIGNATURE: usize = 160;

/// From the start of the name's line to the body, on one line.
pub fn signature(text: &str, name: &Span, body_start: Option<usize>) -> String {
    // A line may be very long, so only a window around the name is looked at.
    let earliest = text.ceil_char_boundary(name.bytes.start.saturating_sub(LONGEST_SIGNATURE / 2));
    let before_name = text.get(earliest..name.bytes.start).unwrap_or("");
    let start = earliest + before_name.rfind('\n').map_or(0, |newline| newline + 1);
    let window = &text[start..text.floor_char_boundary(start + 3 * LONGEST_SIGNATURE)];
    let before_body = body_start.and_then(|body| window.get(..body.checked_sub(start)?));
    let head = match before_body {
        // A comment would swallow what follows it on one line.
        Some(head) if !head.contains(['#', '/']) => head,
        _ => window.lines().next().unwrap_or(""),
    };
    let mut head = text::one_line(text::without_bom(head));
    head.truncate(head.trim_end_matches(['{', ':', ' ']).len());
    if head.len() <= LONGEST_SIGNATURE {
        return head;
    }
    text::clip(&head, LONGEST_SIGNATURE).into_owned()
}

/// Moves each symbol's `lead_line` up over the comments and attributes that stand directly above it.
pub fn find_lead_lines(symbols: &mut [Symbol], text: &str, mut preambles: Vec<Span>) {
    preambles.retain(|preamble| starts_its_line(text, preamble) && !is_about_the_file(text, preamble));
    preambles.sort_by_key(|preamble| preamble.last_line);
    // For each preamble, the first line of the unbroken run that it ends.
    let mut run_starts: Vec<usize> = Vec::with_capacity(preambles.len());
    let ending_above = |line: usize| {
        let search = preambles.binary_search_by_key(&(line - 1), |preamble| preamble.last_line);
        search.ok()
    };
    for preamble in &preambles {
        let above = ending_above(preamble.first_line);
        run_starts.push(above.map_or(preamble.first_line, |above| run_starts[above]));
    }
    for symbol in symbols {
        if let Some(above) = ending_above(symbol.lead_line) {
            symbol.lead_line = run_starts[above];
        }
    }
}

fn starts_its_line(text: &str, span: &Span) -> bool {
    let before = text.get(..span.bytes.start).unwrap_or("");
    let before = before.trim_end_matches([' ', '\t', '\u{feff}']);
    before.is_empty() || before.ends_with('\n')
}

fn is_about_the_file(text: &str, span: &Span) -> bool {
    let written = text.get(span.bytes.clone()).unwrap_or("");
    ["#!", "//!", "/*!", "# frozen_string_literal"]
        .iter()
        .any(|opening| written.starts_with(opening))
}
