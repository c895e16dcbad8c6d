//! Taking out what only a terminal has use for: colour codes and progress redraws.

use std::borrow::Cow;

use crate::text::regex;

/// One line without them. Whatever is not clearly a redraw stays.
pub fn plain(line: &str) -> Cow<'_, str> {
    if !line.contains('\x1b') && !line.trim_end_matches('\r').contains('\r') {
        return line.into();
    }
    let to_first_column = regex!(r"\x1b\[[01]?G");
    let code = regex!(r"\x1b\[[0-9;:?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][0-9A-Z]");
    let line = to_first_column.replace_all(line, "\r");
    let line = code.replace_all(&line, "");
    let frames: Vec<&str> = line.split('\r').filter(|frame| !frame.is_empty()).collect();
    let is_drawn_over = |at: usize| frames.get(at + 1).is_some_and(|next| is_same_gauge(frames[at], next));
    let kept: Vec<&str> = (0..frames.len())
        .filter(|&at| !is_drawn_over(at))
        .map(|at| frames[at])
        .collect();
    kept.join("\r").into()
}

/// Whether both frames show progress under the same label. A carriage return may also end a line of data.
fn is_same_gauge(frame: &str, next: &str) -> bool {
    let gauge = regex!(r"\d ?%|[(\[] *\d+/\d+ *[)\]]|^\s*[\u{2800}-\u{28ff}]");
    let label = |frame: &str| -> String {
        frame
            .chars()
            .take_while(|c| !c.is_ascii_digit())
            .filter(|c| c.is_alphabetic())
            .collect()
    };
    gauge.is_match(frame) && gauge.is_match(next) && label(frame) == label(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_and_redraws_go_and_text_stays() {
        let cases = [
            (
                "\x1b[1;31merror\x1b[0m: no \x1b]8;;file:///a\x07file\x1b]8;;\x07",
                "error: no file",
            ),
            (
                "Receiving:  10% (1/10)\rReceiving: 100% (10/10), done.",
                "Receiving: 100% (10/10), done.",
            ),
            ("\x1b[2K\x1b[1G⠋ Loading\x1b[2K\x1b[1G⠙ Loading", "⠙ Loading"),
            (
                "Upload 10%\rwarning: slow\rUpload 20%",
                "Upload 10%\rwarning: slow\rUpload 20%",
            ),
            (
                "name,day\rone,1/2/2020\rtwo,3/4/2020",
                "name,day\rone,1/2/2020\rtwo,3/4/2020",
            ),
            ("a line of a CRLF file\r", "a line of a CRLF file\r"),
        ];
        for (line, expected) in cases {
            assert_eq!(plain(line), expected);
        }
    }
}
