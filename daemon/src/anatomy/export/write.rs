//! When the committed files are written, and in which format.

use anyhow::Result;
use jiff::Timestamp;

use super::listing::Listing;
use super::load::{self, Format, JSON_FILE, Loaded, MARKDOWN_FILE};
use super::{full, relisting};
use crate::anatomy::index::Index;
use crate::project::Project;
use crate::project::unstaged::{self, Work};
use crate::text;

/// For a person who has asked for it.
pub fn write(index: &Index, project: &Project, now: Timestamp) -> Result<()> {
    let _lock = project.lock_files()?;
    let loaded = Loaded::read(project)?;
    match loaded.format {
        Format::Listing => edit_listing(project, &loaded, |listing| relisting::list_all(listing, index, project)),
        Format::Full => full::write(index, project, &loaded, &[], now),
    }
}

/// Only beside those of an agent's edits that git has yet to be given.
pub fn write_after_turn(index: &Index, project: &Project, edited: &[String], now: Timestamp) -> Result<()> {
    let mut paths = Vec::new();
    for path in edited {
        if index.entry(path)?.is_some() || !project.root.join(path).exists() {
            paths.push(path.clone());
        }
    }
    if paths.is_empty() {
        return Ok(());
    }
    let _lock = project.lock_files()?;
    let loaded = Loaded::read(project)?;
    let write = |work: &[Work]| match loaded.format {
        // A branch from before `init` gets no listing unasked.
        Format::Listing if loaded.markdown.is_none() => Ok(()),
        Format::Listing => edit_listing(project, &loaded, |listing| {
            relisting::list_work(listing, index, project, work)
        }),
        Format::Full => full::write(index, project, &loaded, work, now),
    };
    unstaged::beside_work(project, &paths, &[MARKDOWN_FILE, JSON_FILE], write)?;
    Ok(())
}

pub(super) fn edit_listing(
    project: &Project,
    loaded: &Loaded,
    change: impl FnOnce(&mut Listing) -> Result<()>,
) -> Result<()> {
    let before = loaded.markdown.as_deref();
    let written = before.filter(|text| !text.trim().is_empty());
    let mut listing = written.map_or_else(Listing::new, Listing::parse);
    let unchanged = listing.render();
    change(&mut listing)?;
    let after = listing.render();
    if written.is_some() && after == unchanged {
        return Ok(());
    }
    load::replace(
        project,
        MARKDOWN_FILE,
        before,
        &text::with_line_endings_of(before, &after),
    )
}
