//! From what git says has changed to the source files that are compared, and on to the answer.

use std::path::Path;

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::answer::Impact;
use super::changes::{ChangedFile, Changes};
use super::survey::survey;
use super::version::{Version, Versions};
use crate::anatomy::index::Index;
use crate::anatomy::references::{Resolver, with_resolver};
use crate::error::Error;
use crate::syntax::Language;

const MOST_SOURCE_FILES: usize = 500;

pub fn impact(index: &Index, root: &Path, revision: Option<&str>) -> Result<Impact> {
    let changes = Changes::since(root, revision)?;
    let _one_snapshot = index.db.unchecked_transaction()?;
    let left_out_folders = left_out_folders(index)?;
    with_resolver(index, root, |resolver| {
        let mut sources = Vec::new();
        let mut other_files = Vec::new();
        for file in &changes.files {
            if let Some(folder) = folder_among(&left_out_folders, &file.path) {
                other_files.push(folder.to_owned());
            } else if is_a_source(file, index, root, resolver)? {
                sources.push(file);
            } else {
                other_files.push(file.path.clone());
            }
        }
        if sources.len() > MOST_SOURCE_FILES {
            let too_many = format!(
                "{} source files have changed, and `impact` takes {MOST_SOURCE_FILES}",
                sources.len()
            );
            bail!(Error::usage(too_many).hint("Give a later commit, or run all the tests"));
        }
        let mut files = Vec::new();
        for file in sources {
            files.push(Versions {
                path: file.path.clone(),
                earlier: Version::in_commit(&changes, root, file)?,
                now: Version::in_index(index, root, resolver, &file.path)?,
            });
        }
        let mut impact = survey(resolver, root, &files)?;
        impact.since.clone_from(&changes.commit);
        impact.other_files.extend(other_files);
        impact.other_files.sort();
        impact.other_files.dedup();
        Ok(impact)
    })
}

/// Each with a slash at its end.
fn left_out_folders(index: &Index) -> Result<HashSet<String>> {
    let mut select = index.db.prepare("SELECT path FROM left_out WHERE path LIKE '%/'")?;
    Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn folder_among<'p>(folders: &HashSet<String>, path: &'p str) -> Option<&'p str> {
    let mut around = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
    around.find(|folder| folders.contains(*folder))
}

/// Whether it may have had definitions or has some now, and the index knows which.
fn is_a_source(file: &ChangedFile, index: &Index, root: &Path, resolver: &Resolver) -> Result<bool> {
    let is_code = |language: Option<&Language>| language.is_some_and(|language| language.name != "markdown");
    let Some(entry) = index.entry(&file.path)? else {
        let is_deleted = root.join(&file.path).symlink_metadata().is_err();
        return Ok(is_deleted && is_code(Language::of_indexed(&file.path)));
    };
    let is_named_as_code = |path: &String| is_code(Language::of(path));
    let is_a_script = || {
        let parsed = resolver.file(entry.id).filter(|parsed| is_code(Some(parsed.language)));
        parsed.is_some_and(|parsed| !parsed.symbols.is_empty() || !parsed.facts.uses.is_empty())
    };
    Ok(entry.unparsed.is_none()
        && (file.earlier_path.iter().chain([&file.path]).any(is_named_as_code) || is_a_script()))
}
