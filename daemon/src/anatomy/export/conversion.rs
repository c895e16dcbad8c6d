//! From OpenWolf's full format to the listing, with every word that a person wrote.

use anyhow::Result;

use super::claim;
use super::document::{Document, Fields};
use super::line::Line;
use super::listing::Listing;
use super::load::Loaded;
use super::selection::Tracked;
use crate::project::Project;
use crate::text::{self, secrets};

pub struct Converted {
    /// The text of `anatomy.md`.
    pub markdown: String,
    /// Files that git does not track, whose descriptions nobody is known to have written.
    pub left_out: Vec<String>,
}

pub fn as_listing(project: &Project, loaded: &Loaded) -> Result<Converted> {
    let tracked = Tracked::in_project(project)?;
    let mut left_out = Vec::new();
    let listing = listing_of(&loaded.edited(), |path, fields| {
        let is_generated = !claim::may_be_a_persons(&project.root, path, fields);
        let is_known_as_a_persons = !is_generated && fields.is_described_by_hand();
        if !tracked.has(path) && !is_known_as_a_persons {
            left_out.push(path.to_owned());
            return None;
        }
        let mut description = text::one_line(fields.description());
        if !is_known_as_a_persons || !tracked.has(path) {
            description = secrets::mask_quotation(&description);
        }
        Some(Line {
            path: path.to_owned(),
            description,
            is_generated,
        })
    });
    Ok(Converted {
        markdown: text::with_line_endings_of(loaded.markdown.as_deref(), &listing.render()),
        left_out,
    })
}

/// The notes above the first section stay on top, and those of the sections follow the list.
pub fn listing_of(document: &Document, mut line_of: impl FnMut(&str, &Fields) -> Option<Line>) -> Listing {
    let mut text = Listing::new().render();
    if !document.preamble.is_empty() {
        text += &format!("\n{}\n", document.preamble.join("\n"));
    }
    let mut lines = String::new();
    for (path, fields) in &document.files {
        if let Some(line) = line_of(path, fields) {
            lines += &format!("{}\n", line.render());
        }
    }
    if !lines.is_empty() {
        text += &format!("\n{lines}");
    }
    for (title, notes) in &document.raw_lines {
        text += &format!("\n## {title}\n\n{}\n", notes.join("\n"));
    }
    Listing::parse(&text)
}
