//! An agent's own path-scoped rules and nested instruction files, which it drops at compaction.

use indexmap::IndexMap;

use super::{front_matter, rules};
use crate::project::{Project, files};

const MOST_RULE_FILES: usize = 200;

#[derive(Debug)]
pub struct Layout {
    /// Files of these names apply to everything below their folder.
    pub nested: &'static [&'static str],
    /// Files in here apply to the `paths` in their front matter.
    pub scoped_folder: Option<&'static str>,
    /// The agent brings back this many items by itself, source files among them.
    pub kept_at_compaction: usize,
}

/// By path, the latest first: what was loaded for these files, and is gone now. `touched` is oldest first.
pub fn dropped(project: &Project, layout: &Layout, touched: &[String]) -> Vec<(String, String)> {
    let read = |name: &str| project.read(name).ok().flatten();
    let folder = layout
        .scoped_folder
        .and_then(|folder| files::confine(&project.root, folder).ok());
    let entries = folder
        .into_iter()
        .flat_map(|folder| ignore::WalkBuilder::new(folder).standard_filters(false).build())
        .flatten();
    let names = entries.filter_map(|entry| {
        Some(
            entry
                .path()
                .strip_prefix(&project.root)
                .ok()?
                .to_str()?
                .replace('\\', "/"),
        )
    });
    let scoped = |name: String| {
        let text = read(&name)?;
        let (fields, body) = front_matter::split(&text);
        let listed = fields["paths"]
            .as_vec()
            .into_iter()
            .flatten()
            .filter_map(|glob| glob.as_str());
        let inline = fields["paths"].as_str().into_iter().flat_map(|list| list.split(", "));
        Some((
            rules::globs(&listed.chain(inline).map(str::to_owned).collect::<Vec<_>>()),
            body.to_owned(),
            name,
        ))
    };
    let scoped: Vec<_> = names
        .filter(|name| name.ends_with(".md"))
        .take(MOST_RULE_FILES)
        .filter_map(scoped)
        .collect();

    let mut loaded: IndexMap<String, Option<String>> = IndexMap::new();
    for path in touched {
        loaded.entry(path.clone()).or_default();
        let nested = path
            .match_indices('/')
            .flat_map(|(at, _)| layout.nested.iter().map(move |name| format!("{}/{name}", &path[..at])));
        let nested: Vec<_> = nested
            .filter(|name| !loaded.contains_key(name))
            .filter_map(|name| Some((read(&name)?, name)))
            .collect();
        let matching = scoped
            .iter()
            .filter(|(globs, ..)| globs.is_match(path))
            .map(|(_, body, name)| (body.clone(), name.clone()));
        nested
            .into_iter()
            .chain(matching)
            .for_each(|(body, name)| _ = loaded.entry(name).or_insert(Some(body)));
    }
    // Where it has to choose, not even the latest is sure to be chosen. A lost rule is worse than a repeated one.
    let kept = if loaded.len() <= layout.kept_at_compaction {
        loaded.len()
    } else {
        0
    };
    loaded
        .into_iter()
        .rev()
        .skip(kept)
        .filter_map(|(name, body)| Some((name, body?.trim().to_owned())))
        .collect()
}
