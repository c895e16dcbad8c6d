//! An agent's own path-scoped rules and nested instruction files, which it drops at compaction.

use std::path::Path;

use globset::GlobSet;
use indexmap::IndexMap;
use yaml_rust2::Yaml;

use super::{front_matter, rules};
use crate::error::OrWarn;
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

/// A file of rules that applies to some paths only.
struct ScopedFile {
    name: String,
    paths: GlobSet,
    body: String,
}

/// The names and texts, the latest first, of what was loaded for these files and is gone now.
/// `touched` is oldest first.
pub fn dropped(project: &Project, layout: &Layout, touched: &[String]) -> Vec<(String, String)> {
    let loaded = loaded_for(project, layout, touched);
    // Where the agent has to choose, not even the latest is sure to be chosen. A lost rule is worse than a
    // repeated one.
    if loaded.len() <= layout.kept_at_compaction {
        return Vec::new();
    }
    let mut dropped = Vec::new();
    for (name, body) in loaded.into_iter().rev() {
        if let Some(body) = body {
            dropped.push((name, body.trim().to_owned()));
        }
    }
    dropped
}

/// By name, in the order of loading. The touched files themselves count too, but have no text here.
fn loaded_for(project: &Project, layout: &Layout, touched: &[String]) -> IndexMap<String, Option<String>> {
    let scoped = match layout.scoped_folder {
        Some(folder) => scoped_files(project, folder),
        None => Vec::new(),
    };
    let mut loaded = IndexMap::new();
    for path in touched {
        loaded.entry(path.clone()).or_insert(None);
        for name in nested_names(layout, path) {
            if !loaded.contains_key(&name)
                && let Some(body) = read(project, &name)
            {
                loaded.insert(name, Some(body));
            }
        }
        for file in scoped.iter().filter(|file| file.paths.is_match(path)) {
            loaded
                .entry(file.name.clone())
                .or_insert_with(|| Some(file.body.clone()));
        }
    }
    loaded
}

/// The instruction files that the folders above `path` may have, other than the project's root.
fn nested_names(layout: &Layout, path: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (slash, _) in path.match_indices('/') {
        for name in layout.nested {
            names.push(format!("{}/{name}", &path[..slash]));
        }
    }
    names
}

fn scoped_files(project: &Project, folder: &str) -> Vec<ScopedFile> {
    let folder = files::confine(&project.root, folder).or_warn("scoped rules are not restored");
    let Some(folder) = folder.filter(|folder| folder.exists()) else {
        return Vec::new();
    };
    let mut scoped = Vec::new();
    for name in markdown_names(&project.root, &folder) {
        let Some(text) = read(project, &name) else { continue };
        let (fields, body) = front_matter::split(&text);
        scoped.push(ScopedFile {
            name,
            paths: rules::globs(&stated_paths(&fields["paths"])),
            body: body.to_owned(),
        });
    }
    scoped
}

/// Below `folder`, as paths from `root`.
fn markdown_names(root: &Path, folder: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        if let Some(entry) = entry.or_warn("some scoped rules are not restored")
            && let Ok(relative) = entry.path().strip_prefix(root)
            && let Some(name) = relative.to_str()
            && name.ends_with(".md")
        {
            names.push(name.replace('\\', "/"));
        }
        if names.len() == MOST_RULE_FILES {
            break;
        }
    }
    names
}

fn stated_paths(field: &Yaml) -> Vec<String> {
    match field {
        Yaml::Array(globs) => globs.iter().filter_map(Yaml::as_str).map(str::to_owned).collect(),
        Yaml::String(list) => list.split(", ").map(str::to_owned).collect(),
        _ => Vec::new(),
    }
}

fn read(project: &Project, name: &str) -> Option<String> {
    project.read(name).or_warn("an instruction file is not restored")?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_for_the_touched_files_return_unless_the_agent_keeps_them_all() {
        let (_dir, project) = crate::project::throwaway();
        for (name, text) in [
            ("web/NOTES.md", "Nested\n"),
            ("rules/ts.md", "---\npaths: '*.ts, *.tsx'\n---\nScoped\n"),
            ("rules/go.md", "---\npaths: ['*.go']\n---\nOther\n"),
        ] {
            files::replace(&project.root.join(name), text).unwrap();
        }
        let texts_when_keeping = |kept_at_compaction| -> Vec<String> {
            let layout = Layout {
                nested: &["NOTES.md"],
                scoped_folder: Some("rules"),
                kept_at_compaction,
            };
            let dropped = dropped(&project, &layout, &["web/a.ts".to_owned()]);
            dropped.into_iter().map(|(_, text)| text).collect()
        };
        assert_eq!(texts_when_keeping(2), ["Scoped", "Nested"]);
        assert_eq!(texts_when_keeping(3), [""; 0]);
    }
}
