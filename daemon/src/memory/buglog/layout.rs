//! The bug log as pieces of text, so that a merge can put entries together without rewriting them.

use std::ops::Range;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::text::merging::conflict;

const EMPTY_LOG: &str = "{\n  \"version\": 1,\n  \"bugs\": []\n}\n";
const USUAL_INDENT: &str = "    ";

pub struct Layout<'a> {
    /// The whole file, with an empty list.
    pub frame: String,
    pub entries: Vec<&'a str>,
    /// Before an entry, and before the list's closing bracket. `None` unless each entry starts a line.
    indents: Option<[&'a str; 2]>,
}

/// One place in a merged list.
pub enum Slot {
    Entry(String),
    /// `None` on a side that has removed the entry.
    Conflict {
        ours: Option<String>,
        theirs: Option<String>,
    },
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let text = if matches!(text.trim(), "" | "{}") {
            EMPTY_LOG
        } else {
            text
        };
        let list = list_in(text)?;
        let entries: Vec<&RawValue> = serde_json::from_str(&text[list.clone()])?;
        let inside = &text[list.start + 1..list.end - 1];
        let opening = &inside[..inside.len() - inside.trim_start().len()];
        let closing = &inside[inside.trim_end().len()..];
        let indents = match [opening, closing].map(|space| space.rsplit_once('\n')) {
            [Some((_, entry)), Some((_, bracket))] if !entries.is_empty() => Some([entry, bracket]),
            _ => None,
        };
        Ok(Self {
            frame: format!("{}[]{}", &text[..list.start], &text[list.end..]),
            entries: entries.into_iter().map(RawValue::get).collect(),
            indents,
        })
    }

    /// `frame` with these entries, indented as here or else as in `other`.
    pub fn assemble(&self, other: &Self, frame: &str, slots: &[Slot]) -> Result<String> {
        if slots.is_empty() {
            return Ok(frame.to_owned());
        }
        let [indent, bracket_indent] = self.indents.or(other.indents).unwrap_or([USUAL_INDENT, "  "]);
        let mut lines = String::new();
        for (at, slot) in slots.iter().enumerate() {
            let comma = if at + 1 < slots.len() { "," } else { "" };
            let line = |entry: &String| format!("{indent}{entry}{comma}\n");
            let side = |entry: &Option<String>| entry.as_ref().map(line).unwrap_or_default();
            lines += &match slot {
                Slot::Entry(entry) => line(entry),
                Slot::Conflict { ours, theirs } => conflict(&side(ours), &side(theirs)),
            };
        }
        let list = list_in(frame)?;
        let (head, tail) = (&frame[..list.start], &frame[list.end..]);
        Ok(format!("{head}[\n{lines}{bracket_indent}]{tail}"))
    }
}

/// The bytes of the list of bugs, with its brackets.
fn list_in(text: &str) -> Result<Range<usize>> {
    #[derive(Deserialize)]
    struct File<'a> {
        #[serde(borrow)]
        bugs: &'a RawValue,
    }
    let list = if text.trim_start().starts_with('[') {
        serde_json::from_str::<&RawValue>(text)?
    } else {
        serde_json::from_str::<File>(text)?.bugs
    };
    let start = list.get().as_ptr().addr() - text.as_ptr().addr();
    Ok(start..start + list.get().len())
}
