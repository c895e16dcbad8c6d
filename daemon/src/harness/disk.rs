//! Looking through an agent's folders. Most of what is looked for is not there, and only another failure is logged.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::error::OrWarn;
use crate::project::files::verbatim;
use crate::text::{commented_json, json};

/// `None` if `path` is not there, and also, with a warning, after any other failure.
pub fn if_present<T>(outcome: io::Result<T>, path: &Path) -> Option<T> {
    match outcome {
        Ok(found) => Some(found),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
        Err(error) => Err(error).or_warn(&format!("{} cannot be read", path.display())),
    }
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
    let Some(entries) = if_present(std::fs::read_dir(folder), folder) else {
        return Vec::new();
    };
    entries
        .filter_map(|entry| if_present(entry, folder))
        .map(|entry| entry.path())
        .collect()
}

pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut found = children(folder);
    found.retain(|child| child.is_dir());
    found
}

pub fn text(path: &Path) -> Option<String> {
    match verbatim::read(path) {
        Err(_) if path.is_dir() => None,
        outcome => if_present(outcome, path)?,
    }
}

/// `None` if there is no such file. For a caller that reports a broken one itself.
pub fn settings(path: &Path) -> Result<Option<Value>> {
    verbatim::read(path)?.map(|text| json::parse(&text)).transpose()
}

/// As [`settings`], for an agent that allows comments.
pub fn commented_settings(path: &Path) -> Result<Option<Value>> {
    verbatim::read(path)?
        .map(|text| commented_json::parse(&text))
        .transpose()
}

/// As [`json_or_null`], for an agent that allows comments.
pub fn commented_json_or_null(path: &Path) -> Value {
    let document = commented_settings(path).or_warn(&format!("{} was passed over", path.display()));
    document.flatten().unwrap_or_default()
}

/// Null if it is missing or broken. The agent then takes nothing from it either.
pub fn json_or_null(path: &Path) -> Value {
    match text(path) {
        Some(text) => parse_or_null(&text, path),
        None => Value::Null,
    }
}

pub fn parse_or_null(text: &str, path: &Path) -> Value {
    json::parse(text)
        .or_warn(&format!("{} was passed over", path.display()))
        .unwrap_or_default()
}
