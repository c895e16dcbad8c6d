//! Moving a project's committed index from OpenWolf's full format to the listing, or back. Only a person asks for it.

use anyhow::{Context, Result};
use jsonc_parser::cst::CstObject;

use super::takeover::config;
use crate::anatomy::export::{self, Format, JSON_FILE, Loaded, MARKDOWN_FILE};
use crate::harness::managed::Change;
use crate::project::{Project, files};
use crate::text::{self, json};

pub const IGNORE_FILE: &str = ".wolf/.gitignore";
/// An earlier release writes this file beside a listing too.
const IGNORED_JSON: &str = "anatomy-index.json";

/// What `status` says of a project that has yet to choose.
pub fn offer(project: &Project) -> Option<String> {
    let is_full = Loaded::read(project).is_ok_and(|loaded| loaded.format == Format::Full);
    (is_full && !project.config().anatomy.openwolf_format).then(|| {
        "The anatomy files are in OpenWolf's full format, which changes with every edit. `wolfctl migrate` makes a short \
         listing of them that merges; `wolfctl migrate --openwolf` keeps them for teammates on OpenWolf."
            .to_owned()
    })
}

/// The full format's own two files are left to the scan that follows.
pub fn plan(project: &Project, format: Format, notes: &mut Vec<String>) -> Result<Vec<Change>> {
    let loaded = Loaded::read(project)?;
    let most_listed = project.config().anatomy.most_listed();
    let mut changes = Vec::new();
    let mut rewrite = |name: &str, change: &dyn Fn(&str) -> Result<Option<String>>| -> Result<()> {
        let before = project.read(name)?;
        let after =
            change(before.as_deref().unwrap_or_default()).with_context(|| format!("{name} cannot be changed"))?;
        if after != before {
            changes.push(Change::exact(files::confine(&project.root, name)?, before, after));
        }
        Ok(())
    };
    // The listing first: once it is there, all else can be made up for.
    if format == Format::Listing && loaded.format == Format::Full {
        let converted = export::as_listing(project, &loaded)?;
        if !converted.left_out.is_empty() {
            let names = converted.left_out.join(", ");
            notes.push(format!("No longer listed, because git does not track them: {names}."));
        }
        rewrite(MARKDOWN_FILE, &|_| Ok(Some(converted.markdown.clone())))?;
    }
    if format == Format::Listing {
        rewrite(JSON_FILE, &|_| Ok(None))?;
    }
    rewrite(IGNORE_FILE, &|text| Ok(Some(ignore_file_for(format, text))))?;
    rewrite(config::FILE, &|text| {
        json::edit(text, |file| {
            set_format(file, format, most_listed);
            Ok(())
        })
        .map(Some)
    })?;
    Ok(changes)
}

pub fn ignore_file_for(format: Format, text: &str) -> String {
    let is_the_line = |line: &&str| line.trim() == IGNORED_JSON;
    match format {
        Format::Full => text.split_inclusive('\n').filter(|line| !is_the_line(line)).collect(),
        Format::Listing if text.lines().any(|line| is_the_line(&line)) => text.to_owned(),
        Format::Listing => text::insert_lines(text, text.len(), IGNORED_JSON),
    }
}

fn set_format(file: &CstObject, format: Format, most_listed: usize) {
    let anatomy = file.object_value_or_set("openwolf").object_value_or_set("anatomy");
    json::set(&anatomy, "openwolf_format", &(format == Format::Full).into());
    json::set(&anatomy, "max_listed", &most_listed.into());
    let for_others = if format == Format::Full { most_listed } else { 0 };
    json::set(&anatomy, "max_files", &for_others.into());
}
