//! The headings that were written only to hold a new entry, and so leave with their last one.
//!
//! The file cannot tell them from a person's own, so each has a mark in the project's cache.

use std::io;
use std::path::PathBuf;

use super::entry::Section;
use crate::error::OrWarn;
use crate::project::{Project, files};

const FOLDER: &str = "made-sections";

fn mark(project: &Project, section: Section) -> io::Result<PathBuf> {
    Ok(project.cache(FOLDER)?.join(section.heading()))
}

pub fn has(project: &Project, section: Section) -> bool {
    mark(project, section).is_ok_and(|mark| mark.exists())
}

pub fn note(project: &Project, section: Section) {
    let noted = mark(project, section).and_then(|mark| files::replace(&mark, ""));
    noted.or_warn("a new heading will outlast its entries");
}

pub fn forget(project: &Project, section: Section) {
    let forgotten = mark(project, section).and_then(std::fs::remove_file);
    forgotten.or_warn("a removed heading is still noted");
}
