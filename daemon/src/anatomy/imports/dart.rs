//! Dart: a path beside the importer, or `package:name/path` under that package's `lib`.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::sources::Sources;
use crate::anatomy::paths::{folder_of, join};
use crate::text::{self, regex};

#[derive(Default)]
pub struct Packages {
    folders_by_name: OnceCell<HashMap<String, String>>,
}

impl Packages {
    pub fn resolve(&self, sources: &Sources, from: &str, import: &str) -> Option<usize> {
        let Some(in_package) = import.strip_prefix("package:") else {
            return sources.at(&join(folder_of(from), import));
        };
        let (name, path) = in_package.split_once('/')?;
        let folder = self.folders_by_name.get_or_init(|| read_packages(sources)).get(name)?;
        sources.at(&join(folder, &format!("lib/{path}")))
    }
}

fn read_packages(sources: &Sources) -> HashMap<String, String> {
    let mut packages = HashMap::default();
    for manifest in sources.manifests("pubspec.yaml") {
        if let Some(name) = regex!(r#"(?m)^name:\s*["']?(\w+)"#).captures(text::without_bom(&manifest.text)) {
            packages.insert(name[1].to_owned(), manifest.folder.to_owned());
        }
    }
    packages
}
