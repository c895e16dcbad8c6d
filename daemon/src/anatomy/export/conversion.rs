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

/// The text of `anatomy.md`.
pub fn as_listing(project: &Project, loaded: &Loaded) -> Result<String> {
    let tracked = Tracked::in_project(project)?;
    let listing = listing_of(&loaded.edited(), |path, fields| {
        let description = text::one_line(fields.description());
        if claim::may_be_a_persons(&project.root, path, fields) {
            return Some(Line {
                path: path.to_owned(),
                description,
                is_generated: false,
            });
        }
        tracked.has(path).then(|| Line {
            path: path.to_owned(),
            description: secrets::mask_quotation(&description),
            is_generated: true,
        })
    });
    Ok(text::with_line_endings_of(
        loaded.markdown.as_deref(),
        &listing.render(),
    ))
}

/// The notes above the first section stay on top, and those of the sections follow the list.
pub fn listing_of(document: &Document, line_of: impl Fn(&str, &Fields) -> Option<Line>) -> Listing {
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
