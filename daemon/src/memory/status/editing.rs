//! `STATUS.md` as a whole, for a person to edit in a text box.

use anyhow::{Result, bail};
use serde::Serialize;

use super::{FILE, TEMPLATE};
use crate::error::Error;
use crate::memory::input::checked_if_any;
use crate::project::Project;
use crate::text;

#[derive(Serialize, ts_rs::TS)]
pub struct StatusFile {
    /// As a text box holds it, with plain newlines and no byte order mark.
    pub text: String,
    /// It changes whenever the file does.
    pub version: String,
    pub has_conflict: bool,
}

pub fn read(project: &Project) -> Result<StatusFile> {
    project.ensure_memory()?;
    let stored = project.read(FILE)?.unwrap_or_else(|| TEMPLATE.to_owned());
    Ok(StatusFile {
        text: as_shown(&stored),
        version: text::short_hash(&stored),
        has_conflict: text::has_conflict_markers(&stored),
    })
}

/// It refuses to overwrite any version but the one that the person has seen.
pub fn replace(project: &Project, seen_version: &str, typed: &str) -> Result<()> {
    project.edit(FILE, TEMPLATE, |stored| {
        if text::short_hash(stored) != seen_version {
            bail!(Error::usage("it has just been changed elsewhere").hint("Look at that change, and save again."));
        }
        let is_new = |line: &&str| !stored.lines().any(|known| known == *line);
        for line in typed.lines().filter(is_new) {
            checked_if_any("a line", line)?;
        }
        Ok((as_stored(stored, typed), ()))
    })
}

fn as_shown(stored: &str) -> String {
    text::without_lone_returns(text::without_bom(stored)).replace("\r\n", "\n")
}

/// With the byte order mark and the line endings that the file has.
fn as_stored(stored: &str, typed: &str) -> String {
    let typed = as_shown(typed);
    if typed == as_shown(stored) {
        return stored.to_owned();
    }
    let mark = stored.strip_suffix(text::without_bom(stored)).unwrap_or_default();
    format!("{mark}{}", text::with_line_endings_of(Some(stored), &typed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_the_mark_and_the_line_endings_of_the_file() {
        let stored = "\u{feff}## Next\r\n- One\r\n";
        assert_eq!(as_shown(stored), "## Next\n- One\n");
        assert_eq!(as_stored(stored, "## Next\n- Two\n"), "\u{feff}## Next\r\n- Two\r\n");
        assert_eq!(as_stored("a\n", "b\r\n"), "b\n");
    }

    #[test]
    fn saving_what_was_shown_changes_nothing() {
        let mixed = "## Next\r\n- One\n- Two";
        assert_eq!(as_stored(mixed, &as_shown(mixed)), mixed);
    }

    #[test]
    fn a_new_line_with_a_credential_is_refused() {
        let (_dir, project) = crate::project::throwaway();
        let seen = read(&project).unwrap();
        assert!(replace(&project, &seen.version, "- Run mysql -phunter22 shop\n").is_err());
        assert_eq!(read(&project).unwrap().text, seen.text);
    }
}
