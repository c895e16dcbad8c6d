//! Reading the two files, with what people wrote in them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::document::Document;
use super::markdown;
use crate::error::{Error, OrWarn};
use crate::project::Project;
use crate::text;

pub const JSON_FILE: &str = ".wolf/anatomy-index.json";
pub const MARKDOWN_FILE: &str = ".wolf/anatomy.md";

pub struct Loaded {
    /// The texts of the two files, where they exist.
    pub json: Option<String>,
    pub markdown: Option<String>,
    /// As the JSON file has it.
    pub stored: Document,
}

impl Loaded {
    pub fn read(project: &Project) -> Result<Self> {
        let json = read_unless_in_conflict(project, JSON_FILE)?;
        let markdown = read_unless_in_conflict(project, MARKDOWN_FILE)?;
        let content = json.as_deref().map_or("", text::without_bom);
        let stored = if content.trim().is_empty() {
            Document::default()
        } else {
            serde_json::from_str(content).with_context(|| Error::config(format!("{JSON_FILE} is not valid")))?
        };
        Ok(Self { json, markdown, stored })
    }

    /// With the hand edits of the Markdown file taken in.
    pub fn edited(&self) -> Document {
        let mut document = self.stored.clone();
        if let Some(markdown) = &self.markdown
            && text::sha256(markdown) != self.stored.meta.string("renderedHash")
        {
            markdown::take_in(markdown, &mut document);
        }
        document
    }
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
