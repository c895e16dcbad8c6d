//! One file's line in `anatomy.md`.

use crate::anatomy::describe;
use crate::text::{self, regex};

const MARK_DIGITS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub path: String,
    pub description: String,
    /// Any other is a person's, and is never rewritten or removed.
    pub is_generated: bool,
}

impl Line {
    /// `folder` is that of the section which the line stands in, with its slash, or empty.
    pub fn parse(text: &str, folder: &str) -> Option<Self> {
        if !text.starts_with(['-', '*', '+', '•']) {
            return None;
        }
        Self::parse_untouched(text, folder).or_else(|| Self::parse_any(text, folder))
    }

    /// Nearly every line is as it was rendered, and is read ten times as fast without patterns.
    fn parse_untouched(text: &str, folder: &str) -> Option<Self> {
        let (entry, mark) = text.strip_prefix("- `")?.strip_suffix("-->")?.rsplit_once(" <!--")?;
        let (name, description) = entry.split_once("` — ")?;
        let is_plain = !name.is_empty()
            && !name.contains('`')
            && !entry.contains("<!--")
            && !description.ends_with(" tok)")
            && text::one_line(description) == description;
        (is_plain && mark == mark_of(description)).then(|| Self {
            path: format!("{folder}{}", name.trim_start_matches("./")),
            description: description.to_owned(),
            is_generated: true,
        })
    }

    fn parse_any(text: &str, folder: &str) -> Option<Self> {
        let mark = regex!(r" ?<!-- ?([0-9a-f]{6}) ?-->");
        let stated_mark = mark.captures(text).map(|found| found[1].to_owned());
        let text = mark.replace(text, "");
        let entry =
            regex!(r"^[-*+•] +`(?<name>.+?)`(?: *(?:—|–|--?|:) *(?<description>.*?))?(?<size> \(~\d+ tok\))?\s*$");
        let parts = entry.captures(&text)?;
        let description = text::one_line(parts.name("description").map_or("", |found| found.as_str()));
        let is_generated = match stated_mark {
            Some(stated) => description.is_empty() || stated == mark_of(&description),
            // The full format marks nothing here.
            None if parts.name("size").is_some() => description.is_empty() || describe::is_formula(&description),
            // A bare name is part of someone's note.
            None if description.is_empty() => return None,
            None => false,
        };
        Some(Self {
            path: format!("{folder}{}", parts["name"].trim_start_matches("./")),
            is_generated,
            description,
        })
    }

    /// The mark stops matching once anyone edits the description, which tells every clone that it is a person's.
    pub fn render(&self) -> String {
        let Self { path, description, .. } = self;
        if self.is_generated {
            format!("- `{path}` — {description} <!--{}-->", mark_of(description))
        } else {
            format!("- `{path}` — {description}")
        }
    }
}

fn mark_of(description: &str) -> String {
    text::short_hash(description)[..MARK_DIGITS].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_reading_of_a_line_never_differs_from_the_thorough_one() {
        let parts = [
            "a",
            "./b c",
            "",
            " x",
            "x` — y",
            "`",
            "x (~3 tok)",
            "<!--abcdef-->",
            "— x",
            "x  y",
        ];
        let mut quick = 0;
        for (path, description) in parts
            .iter()
            .flat_map(|path| parts.map(|description| (path, description)))
        {
            let text = format!("- `{path}` — {description} <!--{}-->", mark_of(description));
            if let Some(line) = Line::parse_untouched(&text, "src/") {
                assert_eq!(Some(line), Line::parse_any(&text, "src/"), "{text}");
                quick += 1;
            }
        }
        assert!(quick > 0);
    }

    #[test]
    fn a_description_is_a_persons_wherever_the_line_is_edited() {
        let line = Line {
            path: "src/a `b`.rs".to_owned(),
            description: "Splits `bills` - evenly".to_owned(),
            is_generated: true,
        };
        let text = line.render();
        assert_eq!(Line::parse(&text, ""), Some(line));
        for edited in [text.replace("evenly", "fairly"), format!("{text} and fairly")] {
            let read = Line::parse(&edited, "").unwrap();
            assert!(!read.is_generated && read.description.ends_with("fairly"), "{edited}");
        }
    }

    #[test]
    fn a_line_is_read_as_people_write_it() {
        for text in ["* `./a.rs`: Splits bills\r", "- `a.rs` - Splits  bills (~3 tok)"] {
            assert_eq!(
                Line::parse(text, "src/").unwrap().render(),
                "- `src/a.rs` — Splits bills"
            );
        }
        assert_eq!(
            ["- `cents` are whole", "- `vendor/`"].map(|note| Line::parse(note, "")),
            [None, None]
        );
    }
}
