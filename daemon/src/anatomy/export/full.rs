//! Writing OpenWolf's full format. An entry whose hash holds is left exactly as it is.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::document::{Document, Fields};
use super::load::{JSON_FILE, Loaded, MARKDOWN_FILE, replace};
use super::selection::{self, Precedence, Tracked};
use super::{entry, markdown};
use crate::anatomy::index::{self, Index};
use crate::project::Project;
use crate::project::unstaged::Work;
use crate::text;

/// Entries of the document, by path.
type Listed = BTreeMap<String, Fields>;

/// Of the files that git does not track, it adds only those in `work`, and without any work it drops them.
/// The caller holds the project's lock.
pub fn write(index: &Index, project: &Project, loaded: &Loaded, work: &[Work], now: Timestamp) -> Result<()> {
    let now = format!("{now:.3}");
    let mut document = loaded.edited();
    let mut earlier = std::mem::take(&mut document.files);
    let tracked = Tracked::in_project(project)?;
    let drops_untracked = work.is_empty() && !tracked.is_empty();
    let precedence = |path: &str| match earlier.get(path) {
        Some(fields) if fields.is_described_by_hand() => Some(Precedence::DescribedByHand),
        Some(_) if drops_untracked && !tracked.has(path) => None,
        Some(_) => Some(Precedence::Listed),
        None => (tracked.has(path) || work.iter().any(|work| work.path == path)).then_some(Precedence::New),
    };
    let all = index.all_entries()?;
    for entry in selection::choose(&all, project.config().anatomy.most_listed(), precedence) {
        let mut fields = earlier.remove(&entry.path).unwrap_or_default();
        if fields.string("hash") != entry.hash || fields.description().is_empty() || entry::shows_a_secret(&fields) {
            fields = entry::refreshed(index, &project.root, entry, fields, &now)?;
        }
        document.files.insert(entry.path.clone(), fields);
    }
    keep_what_must_not_be_lost(index, earlier, &mut document)?;
    store(project, loaded, document, &now)
}

/// Writes both files, unless they already hold this document.
pub fn store(project: &Project, loaded: &Loaded, mut document: Document, now: &str) -> Result<()> {
    if is_on_disk(&document, loaded) {
        return Ok(());
    }

    update_meta(&mut document, now);
    let markdown = text::with_line_endings_of(loaded.markdown.as_deref(), &markdown::render(&document));
    document.meta.set("renderedHash", text::sha256(&markdown));
    let json = serde_json::to_string_pretty(&document)? + "\n";
    let json = text::with_line_endings_of(loaded.json.as_deref(), &json);
    // The JSON first: it holds everything that was taken in from the Markdown.
    replace(project, JSON_FILE, loaded.json.as_deref(), &json)?;
    replace(project, MARKDOWN_FILE, loaded.markdown.as_deref(), &markdown)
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
