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

fn find(text: &str, markers: &Markers) -> Option<Range<usize>> {
    let start = text.find(&markers.begin)?;
    let body = start + markers.begin.len();
    Some(start..body + text[body..].find(&markers.end)? + markers.end.len())
}

pub fn put_in(text: &str, markers: &Markers, body: &str) -> String {
    let newline = crate::text::newline_of(text);
    let mut block = format!("{}\n{}", markers.begin, body.trim_end());
    if !block.ends_with(&markers.end) {
        block = format!("{block}\n{}", markers.end);
    }
    let block = block.replace('\n', newline);
    match find(text, markers) {
        Some(old) => format!("{}{block}{}", &text[..old.start], &text[old.end..]),
        None if text.is_empty() || text.ends_with('\n') => format!("{text}{block}{newline}"),
        None => format!("{text}{newline}{block}{newline}"),
    }
}

pub fn take_out(text: &str, markers: &Markers) -> String {
    let Some(block) = find(text, markers) else {
        return text.to_owned();
    };
    let rest = &text[block.end..];
    format!(
        "{}{}",
        &text[..block.start],
        rest.strip_prefix("\r\n")
            .or_else(|| rest.strip_prefix('\n'))
            .unwrap_or(rest)
    )
}
