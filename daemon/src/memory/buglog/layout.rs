//! The bug log as pieces of text, so that entries can be put together without rewriting them.

use std::ops::Range;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::text::merging::conflict;
use crate::text::without_bom;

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

/// `after` is `before` with an entry more or fewer. The editor of JSON spreads a list over lines to add to it, and
/// leaves it spread, so here the list gets back the spacing that it had.
pub fn laid_out_like(before: &str, after: String) -> String {
    let body = without_bom(&after);
    let bom = &after[..after.len() - body.len()];
    match respaced(without_bom(before), body) {
        Ok(Some(body)) => format!("{bom}{body}"),
        // A file that had no list has no spacing to keep.
        Ok(None) | Err(_) => after,
    }
}

/// `None` if the editor's own spacing is right.
fn respaced(before: &str, after: &str) -> Result<Option<String>> {
    let (old_list, new_list) = (list_in(before)?, list_in(after)?);
    let (old, new) = (entries_in(before, &old_list)?, entries_in(after, &new_list)?);
    let is_same = |(one, other): &(&Range<usize>, &Range<usize>)| {
        let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
        value(&before[(*one).clone()]) == value(&after[(*other).clone()])
    };
    let mut list = before[..old_list.end].to_owned();
    let at = old.iter().zip(&new).take_while(is_same).count();
    if new.is_empty() && !old.is_empty() {
        list.replace_range(old_list.clone(), "[]");
    } else if new.len() == old.len() + 1 && !old.is_empty() {
        let added = &after[new[at].clone()];
        let opening = &before[old_list.start + 1..old[0].start];
        let separator = format!(",{}", if opening.is_empty() { " " } else { opening });
        match old.get(at) {
            Some(next) => list.insert_str(next.start, &format!("{added}{separator}")),
            None => list.insert_str(old[at - 1].end, &format!("{separator}{added}")),
        }
    } else if new.len() + 1 == old.len() {
        match old.get(at + 1) {
            Some(next) => list.replace_range(old[at].start..next.start, ""),
            None => list.replace_range(old[at - 1].end..old[at].end, ""),
        }
    } else {
        return Ok(None);
    }
    let (head, tail) = (&after[..new_list.start], &after[new_list.end..]);
    Ok(Some(format!("{head}{}{tail}", &list[old_list.start..])))
}

/// The bytes of each entry.
fn entries_in(text: &str, list: &Range<usize>) -> Result<Vec<Range<usize>>> {
    let entries: Vec<&RawValue> = serde_json::from_str(&text[list.clone()])?;
    Ok(entries.into_iter().map(|entry| bytes_of(entry, text)).collect())
}

fn bytes_of(value: &RawValue, text: &str) -> Range<usize> {
    let start = value.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + value.get().len()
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
    Ok(bytes_of(list, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_that_differ_only_by_a_space_in_their_text_are_told_apart() {
        let before = r#"[{"fix": "git add ."}, {"fix": "git add."}]"#;
        let after = "[\n  {\"fix\": \"git add.\"}\n]".to_owned();
        assert_eq!(laid_out_like(before, after), r#"[{"fix": "git add."}]"#);
    }
}
