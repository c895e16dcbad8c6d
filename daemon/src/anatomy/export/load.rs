//! The two files as they stand, with what people wrote in them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::document::{BY_HAND, Document};
use super::listing::{self, Listing};
use super::markdown;
use crate::error::{Error, OrWarn};
use crate::project::{Project, files};
use crate::text;

pub const JSON_FILE: &str = ".wolf/anatomy-index.json";
pub const MARKDOWN_FILE: &str = ".wolf/anatomy.md";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// `anatomy.md` alone, with a path and a description on each line.
    Listing,
    /// OpenWolf's two files, with hashes, sizes and symbols.
    Full,
}

pub struct Loaded {
    /// The one to write. Without a setting it is the one that the files have, so it follows a checkout.
    pub format: Format,
    /// The texts of the two files, where they exist.
    pub json: Option<String>,
    pub markdown: Option<String>,
    /// As the JSON file has it.
    pub(super) stored: Document,
}

impl Loaded {
    pub fn read(project: &Project) -> Result<Self> {
        let markdown = read_unless_in_conflict(project, MARKDOWN_FILE)?;
        let is_listing = markdown.as_deref().is_some_and(listing::is_listing);
        let wants_full = project.config().anatomy.openwolf_format;
        // An earlier release writes one beside a listing, where it means nothing.
        let json = if is_listing && !wants_full {
            None
        } else {
            read_unless_in_conflict(project, JSON_FILE)?
        };
        let has_content = [&json, &markdown]
            .into_iter()
            .flatten()
            .any(|text| !text.trim().is_empty());
        let format = if wants_full || (has_content && !is_listing) {
            Format::Full
        } else {
            Format::Listing
        };
        let content = json.as_deref().map_or("", text::without_bom);
        let stored = if content.trim().is_empty() {
            Document::default()
        } else {
            serde_json::from_str(content).with_context(|| Error::config(format!("{JSON_FILE} is not valid")))?
        };
        Ok(Self {
            format,
            json,
            markdown,
            stored,
        })
    }

    /// With the hand edits of the Markdown file taken in.
    pub(super) fn edited(&self) -> Document {
        if let Some(markdown) = self.markdown.as_deref().filter(|text| listing::is_listing(text)) {
            return document_of(&Listing::parse(markdown));
        }
        let mut document = self.stored.clone();
        if let Some(markdown) = &self.markdown
            && text::sha256(markdown) != self.stored.meta.string("renderedHash")
        {
            markdown::take_in(markdown, &mut document);
        }
        document
    }
}

fn document_of(listing: &Listing) -> Document {
    let mut document = Document::default();
    let is_note = |row: &&listing::Row| row.line.is_none() && !listing::is_header(&row.text);
    let notes: Vec<&str> = listing
        .rows
        .iter()
        .filter(is_note)
        .map(|row| row.text.as_str())
        .collect();
    markdown::take_in(&notes.join("\n"), &mut document);
    for line in listing.lines() {
        let fields = document.files.entry(line.path.clone()).or_default();
        if !line.is_generated {
            fields.set("description", line.description.as_str());
            fields.set("source", BY_HAND);
        }
    }
    document
}

pub(super) fn replace(project: &Project, name: &str, before: Option<&str>, after: &str) -> Result<()> {
    let path = files::confine(&project.root, name)?;
    if !files::replace_if_still(&path, before, after)? {
        bail!(Error::environment(format!("{name} was being edited")));
    }
    Ok(())
}

fn read_unless_in_conflict(project: &Project, name: &str) -> Result<Option<String>> {
    let text = project.read(name)?;
    if text.as_deref().is_some_and(text::has_conflict_markers) {
        bail!(Error::config(format!("{name} has a merge conflict")));
    }
    Ok(text)
}

/// Why the two files are not being kept up to date, if they are not.
pub fn problem(project: &Project) -> Option<String> {
    let error = Loaded::read(project).err()?;
    Some(format!("{error:#}. Mend or delete it, then run `wolfctl scan`."))
}

/// The paths that a person has described, and that name nothing.
pub fn described_and_gone(project: &Project) -> Vec<String> {
    let described = hand_descriptions(project).unwrap_or_default().into_keys();
    described.filter(|path| !project.root.join(path).exists()).collect()
}

/// By path. `None` while the files cannot be read.
pub fn hand_descriptions(project: &Project) -> Option<BTreeMap<String, String>> {
    let loaded = Loaded::read(project).or_warn("cannot read the hand-written descriptions")?;
    let mut descriptions = BTreeMap::new();
    for (path, entry) in loaded.edited().files {
        if entry.is_described_by_hand() {
            descriptions.insert(path, text::one_line(entry.description()));
        }
    }
    Some(descriptions)
}
