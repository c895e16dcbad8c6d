//! Bringing the two files up to date with the index.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::document::{Document, Fields};
use super::load::{JSON_FILE, Loaded, MARKDOWN_FILE};
use super::{entry, markdown};
use crate::anatomy::index::{self, Entry, Index};
use crate::error::Error;
use crate::project::{Project, files};
use crate::text;

/// Entries of the document, by path.
type Listed = BTreeMap<String, Fields>;

/// Which files get the room. Those that are listed stay listed, so that a shift in importance causes no churn.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    DescribedByHand,
    Listed,
    New,
}

pub fn write(index: &Index, project: &Project, now: Timestamp) -> Result<()> {
    let _lock = project.lock_files()?;
    let now = format!("{now:.3}");
    let loaded = Loaded::read(project)?;
    let mut document = loaded.edited();
    let mut earlier = std::mem::take(&mut document.files);
    for entry in entries_to_list(index, &earlier, project.config().anatomy.max_files)? {
        let mut fields = earlier.remove(&entry.path).unwrap_or_default();
        if fields.string("hash") != entry.hash || fields.description().is_empty() {
            fields = entry::refreshed(index, &project.root, &entry, fields, &now)?;
        }
        document.files.insert(entry.path, fields);
    }
    keep_what_must_not_be_lost(index, earlier, &mut document)?;
    if is_on_disk(&document, &loaded) {
        return Ok(());
    }

    update_meta(&mut document, &now);
    let markdown = text::with_line_endings_of(loaded.markdown.as_deref(), &markdown::render(&document));
    document.meta.set("renderedHash", text::sha256(&markdown));
    let json = serde_json::to_string_pretty(&document)? + "\n";
    let json = text::with_line_endings_of(loaded.json.as_deref(), &json);
    // The JSON first: it holds everything that was taken in from the Markdown.
    replace(project, JSON_FILE, loaded.json.as_deref(), &json)?;
    replace(project, MARKDOWN_FILE, loaded.markdown.as_deref(), &markdown)
}

/// At most `most`, unless more than that are described by hand.
fn entries_to_list(index: &Index, earlier: &Listed, most: usize) -> Result<Vec<Entry>> {
    let precedence = |entry: &Entry| match earlier.get(&entry.path) {
        Some(fields) if fields.is_described_by_hand() => Precedence::DescribedByHand,
        Some(_) => Precedence::Listed,
        None => Precedence::New,
    };
    let mut entries = index.all_entries()?;
    entries.sort_by_cached_key(|entry| {
        let importance = (entry.importance * 1e9) as u64;
        (precedence(entry), Reverse(importance), entry.path.clone())
    });
    let described_by_hand = entries.partition_point(|entry| precedence(entry) == Precedence::DescribedByHand);
    entries.truncate(most.max(described_by_hand));
    Ok(entries)
}

/// A partial index proves no file gone, and a person's words outlive their file as a note.
fn keep_what_must_not_be_lost(index: &Index, unlisted: Listed, document: &mut Document) -> Result<()> {
    let is_partial = index.state()?.partial.is_some();
    for (path, fields) in unlisted {
        if is_partial && index.entry(&path)?.is_none() {
            document.files.insert(path, fields);
        } else if fields.is_described_by_hand() {
            let place = markdown::Place::of(&path);
            let note = format!("`{}` (no longer indexed): {}", place.name, fields.description());
            document.raw_lines.entry(place.section).or_default().push(note);
        }
    }
    Ok(())
}

fn is_on_disk(document: &Document, loaded: &Loaded) -> bool {
    let (Some(_), Some(markdown)) = (&loaded.json, &loaded.markdown) else {
        return false;
    };
    *document == loaded.stored && markdown.lines().eq(markdown::render(document).lines())
}

fn update_meta(document: &mut Document, now: &str) {
    document.version = document.version.max(1);
    let hashes = document
        .files
        .iter()
        .map(|(path, fields)| (path.as_str(), fields.string("hash")));
    let meta = &mut document.meta;
    meta.set("lastScanned", now);
    meta.set("fileCount", document.files.len());
    for counter in ["hits", "misses"] {
        if !meta.has(counter) {
            meta.set(counter, 0);
        }
    }
    meta.set("storeUpdatedAt", now);
    meta.set("rootHash", index::root_hash(hashes));
}

fn replace(project: &Project, name: &str, before: Option<&str>, after: &str) -> Result<()> {
    let path = files::confine(&project.root, name)?;
    if !files::replace_if_still(&path, before, after)? {
        bail!(Error::environment(format!("{name} was being edited")));
    }
    Ok(())
}
