//! Writing a person's description of one file, just as if they had edited its line.

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::document::BY_HAND;
use super::line::Line;
use super::listing::Listing;
use super::load::{Format, Loaded, MARKDOWN_FILE};
use super::{entry, full, write};
use crate::anatomy::index::{Entry, Index};
use crate::error::Error;
use crate::project::privacy::is_private;
use crate::project::{Project, git};
use crate::text;

/// An empty text brings the generated description back.
pub fn describe(index: &Index, project: &Project, entry: &Entry, typed: &str, now: Timestamp) -> Result<()> {
    project.ensure_memory()?;
    ensure!(
        !(is_private(&project.root) && git::is_tracked(&project.root, MARKDOWN_FILE)),
        Error::usage(format!(
            "wolfd is private here, so it leaves the tracked {MARKDOWN_FILE} alone"
        ))
        .hint("Edit the description in that file")
    );
    let written = text::one_line(typed);
    let line = Line {
        path: entry.path.clone(),
        is_generated: written.is_empty(),
        description: if written.is_empty() {
            index.generated_description(entry)?
        } else {
            written
        },
    };
    ensure!(
        line.is_generated || Line::parse(&line.render(), "").as_ref() == Some(&line),
        Error::usage(format!(
            "that would not be read back from {MARKDOWN_FILE} as it was typed"
        ))
        .hint("Leave out any `<!--…-->`, and any `(~N tok)` at its end")
    );

    let _lock = project.lock_files()?;
    let loaded = Loaded::read(project)?;
    match loaded.format {
        Format::Listing if line.is_generated && loaded.markdown.is_none() => Ok(()),
        Format::Listing => write::edit_listing(project, &loaded, |listing| {
            put_in_listing(listing, project, line);
            Ok(())
        }),
        Format::Full => put_in_full_format(index, project, &loaded, entry, &line, now),
    }
}

fn put_in_listing(listing: &mut Listing, project: &Project, line: Line) {
    if !line.is_generated {
        return listing.describe_by_hand(line);
    }
    let was_described = listing.give_back(&line);
    // A file that git lacks was listed only for the sake of its description.
    if was_described && !git::is_tracked(&project.root, &line.path) {
        listing.retain_generated(|other| other.path != line.path);
    }
}

fn put_in_full_format(
    index: &Index,
    project: &Project,
    loaded: &Loaded,
    entry: &Entry,
    line: &Line,
    now: Timestamp,
) -> Result<()> {
    let now = format!("{now:.3}");
    let mut document = loaded.edited();
    let mut fields = document.files.remove(&entry.path).unwrap_or_default();
    if line.is_generated && !fields.is_described_by_hand() {
        return Ok(());
    }
    if !fields.has("hash") {
        fields = entry::refreshed(index, &project.root, entry, fields, &now)?;
    }
    if line.is_generated {
        fields.set_generated_description(&line.description);
    } else {
        fields.set("description", line.description.as_str());
        fields.set("source", BY_HAND);
    }
    document.files.insert(entry.path.clone(), fields);
    full::store(project, loaded, document, &now)
}

#[cfg(test)]
mod tests {
    use super::super::hand_descriptions;
    use super::*;
    use crate::anatomy::testing::Scanned;

    const SOURCE: (&str, &str) = ("src/pay.py", "\"\"\"Pays bills.\"\"\"\n");

    /// Returns the description that the index then has.
    fn describe_as(scanned: &Scanned, typed: &str) -> Result<String> {
        let entry = || scanned.index().entry(SOURCE.0).unwrap().unwrap();
        describe(&scanned.index(), &scanned.project, &entry(), typed, Timestamp::now())?;
        scanned.scan();
        Ok(entry().description)
    }

    #[test]
    fn a_description_is_a_persons_in_either_format_until_it_is_cleared() {
        for config in ["{}", r#"{"openwolf": {"anatomy": {"openwolf_format": true}}}"#] {
            let scanned = Scanned::of(&[SOURCE, (".wolf/config.json", config)]);
            let generated = describe_as(&scanned, "").unwrap();
            assert_eq!(describe_as(&scanned, " Splits\n `bills` ").unwrap(), "Splits `bills`");
            assert!(scanned.read(MARKDOWN_FILE).contains("pay.py` — Splits `bills`"));
            assert_eq!(describe_as(&scanned, &generated).unwrap(), generated);
            assert_eq!(hand_descriptions(&scanned.project).unwrap().len(), 1, "{config}");
            assert_eq!(describe_as(&scanned, " ").unwrap(), generated);
            assert!(hand_descriptions(&scanned.project).unwrap().is_empty(), "{config}");
        }
    }

    #[test]
    fn only_the_files_own_line_changes_even_under_a_heading() {
        let before =
            "\u{feff}<!-- wolfd:listing -->\r\n\r\n## src/\r\n* `pay.py`: Old\r\n  Careful.\r\n* `x.py`: Mine\r\n";
        let scanned = Scanned::of(&[SOURCE, (MARKDOWN_FILE, before)]);
        assert_eq!(describe_as(&scanned, "New").unwrap(), "New");
        let on_disk = std::fs::read_to_string(scanned.project.root.join(MARKDOWN_FILE)).unwrap();
        assert_eq!(on_disk, before.replace("* `pay.py`: Old", "- `pay.py` — New"));
    }

    #[test]
    fn what_would_not_be_read_back_and_a_file_in_conflict_are_refused() {
        let scanned = Scanned::of(&[SOURCE]);
        assert!(describe_as(&scanned, "Small (~3 tok)").is_err());
        let conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
        scanned.write(MARKDOWN_FILE, conflict);
        assert!(describe_as(&scanned, "New").is_err());
        assert_eq!(scanned.read(MARKDOWN_FILE), conflict);
    }
}
