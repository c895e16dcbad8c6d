//! A marked run of lines in a text file.

use std::ops::Range;

pub struct Markers {
    begin: String,
    end: String,
}

impl Markers {
    pub fn in_markdown() -> Self {
        Self {
            begin: "<!-- wolfd:begin -->".to_owned(),
            end: "<!-- wolfd:end -->".to_owned(),
        }
    }

    pub fn in_toml() -> Self {
        Self {
            begin: "# wolfd:begin".to_owned(),
            end: "# wolfd:end".to_owned(),
        }
    }

    /// The line that is ignored is its own end marker.
    pub fn of_ignored(line: &str) -> Self {
        Self {
            begin: format!("# wolfd keeps {line} local"),
            end: format!("\n{line}"),
        }
    }
}

/// From the first byte of the opening marker to the last of the closing one.
fn find(text: &str, markers: &Markers) -> Option<Range<usize>> {
    let start = text.find(&markers.begin)?;
    let body_start = start + markers.begin.len();
    let body_length = text[body_start..].find(&markers.end)?;
    Some(start..body_start + body_length + markers.end.len())
}

/// In the place of the earlier block, or else at the end.
pub fn put_in(text: &str, markers: &Markers, body: &str) -> String {
    let newline = crate::text::newline_of(text);
    let mut block = format!("{}\n{}", markers.begin, body.trim_end());
    if !block.ends_with(&markers.end) {
        block = format!("{block}\n{}", markers.end);
    }
    let block = block.replace('\n', newline);
    if let Some(old) = find(text, markers) {
        return format!("{}{block}{}", &text[..old.start], &text[old.end..]);
    }
    let is_line_open = !text.is_empty() && !text.ends_with('\n');
    let opening = if is_line_open { newline } else { "" };
    format!("{text}{opening}{block}{newline}")
}

pub fn take_out(text: &str, markers: &Markers) -> String {
    let Some(block) = find(text, markers) else {
        return text.to_owned();
    };
    let (before, after) = (&text[..block.start], &text[block.end..]);
    let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n'));
    format!("{before}{}", next_line.unwrap_or(after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_replaced_in_its_place_and_taken_out_without_a_trace() {
        let markers = Markers::in_toml();
        let first = put_in("a\r\n", &markers, "one") + "z\r\n";
        let second = put_in(&first, &markers, "two\n");
        assert_eq!(second, "a\r\n# wolfd:begin\r\ntwo\r\n# wolfd:end\r\nz\r\n");
        assert_eq!(take_out(&second, &markers), "a\r\nz\r\n");
    }
}
