//! Bringing the listing up to date. A line is written once, so that editing a file never changes it.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::line::Line;
use super::listing::Listing;
use super::load::MARKDOWN_FILE;
use super::selection::{self, Precedence, Tracked};
use crate::anatomy::current::Content;
use crate::anatomy::describe;
use crate::anatomy::index::{Entry, Index};
use crate::error::OrWarn;
use crate::project::unstaged::{Unstaged, Work};
use crate::project::{Project, git};
use crate::syntax::Language;

/// The languages that earlier releases do not parse.
const READ_SINCE: [&str; 7] = ["kotlin", "swift", "dart", "vue", "svelte", "shell", "sql"];

/// For `wolfctl scan`.
pub fn list_all(listing: &mut Listing, index: &Index, project: &Project) -> Result<()> {
    let tracked = Tracked::in_project(project)?;
    let listed: HashMap<String, Precedence> = precedences(listing);
    let committed = LazyCell::new(|| committed_paths(project));
    let precedence = |path: &str| match listed.get(path) {
        // Someone has taken the file out of git. Any other that git lacks is one that an agent has just written.
        Some(Precedence::Listed) if !tracked.has(path) && committed.contains(path) => None,
        Some(&precedence) => Some(precedence),
        None => tracked.has(path).then_some(Precedence::New),
    };
    let all = index.all_entries()?;
    let indexed: HashSet<&str> = all.iter().map(|entry| entry.path.as_str()).collect();
    let chosen = selection::choose(&all, project.config().anatomy.most_listed(), precedence);
    let mut due: HashMap<&str, &Entry> = chosen.into_iter().map(|entry| (entry.path.as_str(), entry)).collect();

    let mut renewed = HashMap::new();
    for line in listing.lines().filter(|line| line.is_generated) {
        if let Some(entry) = due.get(line.path.as_str())
            && is_outdated(line, entry, index)?
            && !is_what_earlier_releases_write(line, project)
        {
            renewed.insert(line.path.clone(), entry.description.clone());
        }
    }
    listing.renew(&renewed);
    let is_partial = index.state()?.partial.is_some();
    listing.retain_generated(|line| {
        let path = line.path.as_str();
        let is_out_of_sight = !indexed.contains(path) && (is_partial || tracked.is_not_checked_out(path));
        is_out_of_sight || due.contains_key(path)
    });
    for line in listing.lines() {
        due.remove(line.path.as_str());
    }
    add(listing, due.into_values().collect());
    Ok(())
}

/// After a turn, for the files that an agent has created or deleted in it.
pub fn list_work(listing: &mut Listing, index: &Index, project: &Project, work: &[Work]) -> Result<()> {
    let listed = precedences(listing);
    let mut created = Vec::new();
    let mut has_deletion = false;
    for Work { path, state } in work {
        match state {
            Unstaged::New if !listed.contains_key(path) => created.extend(index.entry(path)?),
            Unstaged::Deleted => has_deletion |= listed.contains_key(path),
            Unstaged::New | Unstaged::Modified => {}
        }
    }
    created.truncate(project.config().anatomy.most_listed().saturating_sub(listed.len()));
    let is_gone = |path: &str| matches!(project.root.join(path).try_exists(), Ok(false));
    let has_scratch_line = || {
        let committed = committed_paths(project);
        let mut generated = listing.lines().filter(|line| line.is_generated);
        generated.any(|line| !committed.contains(&line.path) && is_gone(&line.path))
    };
    if created.is_empty() && !has_deletion && !has_scratch_line() {
        return Ok(());
    }
    // The file changes anyway, so the lines of files that went in other ways go too.
    let tracked = Tracked::in_project(project)?;
    listing.retain_generated(|line| !is_gone(&line.path) || tracked.is_not_checked_out(&line.path));
    add(listing, created.iter().collect());
    Ok(())
}

fn committed_paths(project: &Project) -> HashSet<String> {
    let listing = Listing::parse(&git::committed(&project.root, MARKDOWN_FILE).unwrap_or_default());
    listing.lines().map(|line| line.path.clone()).collect()
}

fn precedences(listing: &Listing) -> HashMap<String, Precedence> {
    let mut precedences = HashMap::new();
    for line in listing.lines() {
        let precedence = precedences.entry(line.path.clone()).or_insert(Precedence::Listed);
        if !line.is_generated {
            *precedence = Precedence::DescribedByHand;
        }
    }
    precedences
}

/// A list of definitions shifts with every edit, so it stays for as long as any name in it is still true.
fn is_outdated(line: &Line, entry: &Entry, index: &Index) -> Result<bool> {
    if line.description == entry.description {
        return Ok(false);
    }
    let listed_names = describe::defined_names(&line.description);
    if listed_names.is_empty() || describe::defined_names(&entry.description).is_empty() {
        return Ok(true);
    }
    let symbols = index.symbols(entry)?;
    Ok(symbols
        .iter()
        .all(|symbol| !listed_names.contains(&symbol.name.as_str())))
}

/// They read no symbols in these languages, and would turn a line such as "Defines Cart" back into "KT file".
fn is_what_earlier_releases_write(line: &Line, project: &Project) -> bool {
    let path = line.path.as_str();
    let is_read_since = Language::of_indexed(path).is_some_and(|language| READ_SINCE.contains(&language.name));
    if !is_read_since || line.description != describe::by_name(path) {
        return false;
    }
    let content = Content::read(&project.root, path).or_warn("cannot look into a listed file");
    content
        .flatten()
        .is_some_and(|content| describe::describe(path, &content.text, &[]) == line.description)
}

fn add(listing: &mut Listing, mut entries: Vec<&Entry>) {
    entries.sort_unstable_by_key(|entry| &entry.path);
    for entry in entries {
        listing.insert(Line {
            path: entry.path.clone(),
            description: entry.description.clone(),
            is_generated: true,
        });
    }
}
