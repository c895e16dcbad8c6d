//! Java, Kotlin, PHP and C#: a class in a namespace, a member of one, or a whole namespace.

use std::cell::OnceCell;

use foldhash::HashMap;
use serde_json::Value;

use super::included;
use super::sources::Sources;
use crate::anatomy::paths::{ancestors, endings, extension_of, folder_of, folders_above, join};
use crate::error::OrWarn;

#[derive(Default)]
pub struct Namespaces {
    /// PHP's, from the PSR-4 tables of composer.json.
    folders_by_prefix: OnceCell<HashMap<String, String>>,
}

impl Namespaces {
    pub fn resolve(&self, sources: &Sources, from: &str, import: &str) -> Vec<usize> {
        if import.ends_with(".php") {
            return Vec::from_iter(included::resolve(sources, from, import));
        }
        let extension = extension_of(from).unwrap_or("");
        let path = import.trim_start_matches('\\').replace(['.', '\\'], "/");
        if let Some(file) = class_file(sources, from, &path, extension) {
            return vec![file];
        }
        if extension == "php"
            && let Some(file) = self.autoloaded(sources, &path)
        {
            return vec![file];
        }
        // A C# project's root namespace is rarely a folder, and `System` is never the project's.
        if extension == "cs" && !path.starts_with("System") && !path.starts_with("Microsoft") {
            let mut packages = endings(&path).map(|ending| sources.package(from, ending));
            return packages.find(|files| !files.is_empty()).unwrap_or_default();
        }
        let files = sources.package(from, &path);
        // Kotlin imports functions too, and no file need be named after what it defines.
        if files.is_empty() && extension == "kt" && folder_of(&path).contains('/') {
            return sources.package(from, folder_of(&path));
        }
        files
    }

    fn autoloaded(&self, sources: &Sources, class: &str) -> Option<usize> {
        let folders = self.folders_by_prefix.get_or_init(|| read_psr4(sources));
        folders_above(class).find_map(|prefix| {
            let inside = class[prefix.len()..].trim_start_matches('/');
            sources.at(&join(folders.get(prefix)?, &format!("{inside}.php")))
        })
    }
}

/// The file of the class that `path` names, or whose member it names.
fn class_file(sources: &Sources, from: &str, path: &str, extension: &str) -> Option<usize> {
    let mut classes = ancestors(path).take(2).filter(|class| class.contains('/'));
    let extensions: &[&str] = match extension {
        "java" | "kt" | "kts" => &["java", "kt"],
        _ => &[extension],
    };
    classes.find_map(|class| {
        let mut endings = extensions.iter().map(|extension| format!("{class}.{extension}"));
        endings.find_map(|ending| sources.ending_in(from, &ending))
    })
}

fn read_psr4(sources: &Sources) -> HashMap<String, String> {
    let mut folders = HashMap::default();
    for manifest in sources.manifests("composer.json") {
        let what_failed = format!("cannot read {}", join(manifest.folder, "composer.json"));
        let Some(settings) = serde_json::from_str::<Value>(&manifest.text).or_warn(&what_failed) else {
            continue;
        };
        for section in ["autoload", "autoload-dev"] {
            let Some(table) = settings[section]["psr-4"].as_object() else {
                continue;
            };
            for (prefix, target) in table {
                // A list of folders counts as its first.
                let folder = target.as_str().or(target[0].as_str()).unwrap_or("");
                folders.insert(
                    prefix.trim_end_matches('\\').replace('\\', "/"),
                    join(manifest.folder, folder),
                );
            }
        }
    }
    folders
}
