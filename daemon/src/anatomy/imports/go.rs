//! Go: a module's name, then a folder inside it.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::sources::Sources;
use crate::anatomy::paths::{ancestors, folder_of, join, name_of};
use crate::text::regex;

#[derive(Default)]
pub struct Modules {
    folders_by_name: OnceCell<HashMap<String, String>>,
}

impl Modules {
    pub fn resolve(&self, sources: &Sources, from: &str, import: &str) -> Vec<usize> {
        let Some(folder) = self.folder_of(sources, import) else {
            return Vec::new();
        };
        // The path is exact, so the search starts from inside it, and no folder that merely ends so will do.
        let mut files = sources.package(&join(&folder, name_of(from)), &folder);
        files.retain(|&file| folder_of(sources.path(file)) == folder);
        files
    }

    pub fn folder_of(&self, sources: &Sources, import: &str) -> Option<String> {
        let modules = self.folders_by_name.get_or_init(|| read_modules(sources));
        let (name, folder) = ancestors(import).find_map(|name| modules.get_key_value(name))?;
        Some(join(folder, import[name.len()..].trim_start_matches('/')))
    }
}

fn read_modules(sources: &Sources) -> HashMap<String, String> {
    let mut modules = HashMap::default();
    for manifest in sources.manifests("go.mod") {
        if let Some(name) = regex!(r"(?m)^module\s+(\S+)").captures(&manifest.text) {
            modules.insert(name[1].to_owned(), manifest.folder.to_owned());
        }
    }
    modules
}
