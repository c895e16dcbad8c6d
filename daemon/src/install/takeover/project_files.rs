//! Reading OpenWolf's files. It is not followed out of the project.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::Value;

use crate::error::{Error, OrWarn};
use crate::harness::disk;
use crate::project::files;
use crate::text::logfile;

pub fn read(root: &Path, name: &str) -> Result<Option<String>> {
    let Ok(path) = files::confine(root, name) else {
        return Ok(None);
    };
    files::read(&path).with_context(|| Error::environment(format!("{name} cannot be read")))
}

/// Empty if it is missing or cannot be read.
pub fn text_or_empty(root: &Path, name: &str) -> String {
    let text = read(root, name).or_warn("a file of OpenWolf's was passed over");
    text.flatten().unwrap_or_default()
}

/// It has no keys if it is missing or broken.
pub fn read_json(root: &Path, name: &str) -> Value {
    disk::parse_or_null(&text_or_empty(root, name), Path::new(name))
}

/// The files below a folder, relative to the project.
pub fn names_in(root: &Path, folder: &str) -> BTreeSet<String> {
    let folder = match files::confine(root, folder) {
        Ok(folder) if folder.is_dir() => folder,
        _ => return BTreeSet::new(),
    };
    let mut names = BTreeSet::new();
    for path in logfile::files_under(&folder) {
        if let Ok(name) = path.strip_prefix(root) {
            names.extend(name.to_str().map(str::to_owned));
        }
    }
    names
}

/// One of OpenWolf's times. Zero where a record has none.
pub fn micros(time: &str) -> i64 {
    time.parse().map_or(0, Timestamp::as_microsecond)
}
