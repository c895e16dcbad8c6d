//! A person's changes to one session's block of `memory.md`.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, bail};

use super::input::checked_if_any;
use super::journal::{self, FILE, TEMPLATE, heading};
use crate::error::Error;
use crate::project::Project;
use crate::text;

pub struct KeyedBlock {
    /// It changes with the block's text, so that no edit overwrites lines that its author has not seen.
    pub key: String,
    /// It lasts while the block grows: its heading, and which of those with that heading it is.
    pub name: String,
    pub bytes: Range<usize>,
}

/// In the order of the file.
pub fn keyed_blocks(text: &str) -> Vec<KeyedBlock> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut blocks = Vec::new();
    for bytes in journal::blocks(text) {
        let block = &text[bytes.clone()];
        let count = counts.entry(heading(block)).or_default();
        *count += 1;
        let name = text::short_hash(format!("{}\n{count}", heading(block)));
        let key = text::short_hash(format!("{name}\n{}", block.trim_end()));
        blocks.push(KeyedBlock { key, name, bytes });
    }
    blocks
}

fn find(text: &str, key: &str) -> Result<Range<usize>> {
    match keyed_blocks(text).into_iter().find(|block| block.key == key) {
        Some(block) => Ok(block.bytes),
        None => Err(Error::usage("that session's block has changed or gone meanwhile").into()),
    }
}

/// Replaces what stands under the heading, and keeps the blank lines around that.
pub fn replace_body(project: &Project, key: &str, body: &str) -> Result<()> {
    project.edit(FILE, TEMPLATE, |text| {
        let block = find(text, key)?;
        let under_heading = block.start + heading(&text[block.clone()]).len()..block.end;
        let old = text[under_heading.clone()].trim();
        if old.lines().eq(body.trim().lines()) {
            return Ok((text.to_owned(), ()));
        }
        let new = text::with_line_endings_of(Some(text), &publishable(project, old, body)?);
        let after = if old.is_empty() {
            text::insert_lines(text, block.end, &format!("\n{}", new.replace('\r', "")))
        } else {
            let start = under_heading.end - text[under_heading].trim_start().len();
            format!("{}{new}{}", &text[..start], &text[start + old.len()..])
        };
        if journal::blocks(&after).len() != journal::blocks(text).len() {
            let refusal = Error::usage("that would change where the sessions begin");
            bail!(refusal.hint("Close each code block, and write no session's heading in the text"));
        }
        Ok((after, ()))
    })
}

/// Only the lines that are new are checked.
fn publishable(project: &Project, old: &str, new: &str) -> Result<String> {
    let mut lines = Vec::new();
    for line in new.trim().lines() {
        if old.lines().any(|known| known == line) {
            lines.push(line.to_owned());
        } else {
            checked_if_any("a line", line)?;
            lines.push(project.with_portable_paths(line));
        }
    }
    Ok(lines.join("\n"))
}

pub fn remove(project: &Project, key: &str) -> Result<()> {
    project.edit(FILE, TEMPLATE, |text| {
        let block = find(text, key)?;
        let (mut head, tail) = (&text[..block.start], &text[block.end..]);
        // The last block takes with it the blank line that set it off.
        if tail.is_empty()
            && let Some(shorter) = head.strip_suffix(text::newline_of(text))
            && shorter.ends_with('\n')
        {
            head = shorter;
        }
        Ok((format!("{head}{tail}"), ()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_changed_only_as_it_was_seen_and_apart_from_its_twin() {
        let (_dir, project) = crate::project::throwaway();
        let twin = "## Session: a\r\n\r\none\r\n";
        std::fs::write(project.root.join(FILE), format!("{twin}\r\n{twin}")).unwrap();
        let written = || project.read(FILE).unwrap().unwrap();
        let second_key = || keyed_blocks(&written()).remove(1).key;

        let seen = second_key();
        replace_body(&project, &seen, "one\ntwo\n").unwrap();
        assert_eq!(written(), format!("{twin}\r\n{twin}two\r\n"));
        assert!(replace_body(&project, &seen, "three").is_err());
        remove(&project, &second_key()).unwrap();
        assert_eq!(written(), twin);
    }

    #[test]
    fn an_open_code_block_may_not_swallow_the_later_sessions() {
        let (_dir, project) = crate::project::throwaway();
        let journal = "## Session: a\n\none\n\n## Session: b\n\ntwo\n";
        std::fs::write(project.root.join(FILE), journal).unwrap();
        let first = keyed_blocks(journal).remove(0).key;
        assert!(replace_body(&project, &first, "```\none").is_err());
        assert_eq!(project.read(FILE).unwrap().unwrap(), journal);
        replace_body(&project, &first, "```\none\n```").unwrap();
    }
}
