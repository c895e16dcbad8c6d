//! Reading OpenWolf's files. Only a link that the user made is followed out of the project.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::Value;

use crate::error::{Error, OrWarn};
use crate::harness::disk;
use crate::harness::managed::Change;
use crate::project::files::{self, verbatim};
use crate::text::logfile;

/// With every byte, UTF-8 or not, for a file that is to be changed.
pub fn read(root: &Path, name: &str) -> Result<Option<String>> {
    read_with(verbatim::read, root, name)
}

fn read_with(read: fn(&Path) -> io::Result<Option<String>>, root: &Path, name: &str) -> Result<Option<String>> {
    let Ok(location) = files::follow(root, name) else {
        return Ok(None);
    };
    read(&location.path).with_context(|| Error::environment(format!("{name} cannot be read")))
}

/// `before` is what [`read`] gave.
pub fn change_of(root: &Path, name: &str, before: Option<String>, after: Option<String>) -> Result<Change> {
    let location = files::follow(root, name).with_context(|| Error::config(format!("{name} was left as it is")))?;
    Ok(Change::at(root.join(name), location, before, after))
}

/// Empty if it is missing, or if the daemon could not read it either.
pub fn text_or_empty(root: &Path, name: &str) -> String {
    let text = read_with(files::read, root, name).or_warn("a file of OpenWolf's was passed over");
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
