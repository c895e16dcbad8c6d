//! What each file held before our first edit, so that uninstalling gives back the same bytes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wolf_protocol::Home;

use crate::project::files;
use crate::text;

fn record(home: &Home, path: &Path) -> PathBuf {
    home.dir().join("originals").join(format!(
        "{}.json",
        text::short_hash(path.as_os_str().as_encoded_bytes())
    ))
}

pub fn remember(home: &Home, path: &Path, original: &Option<String>) -> Result<()> {
    home.create()?;
    Ok(files::replace(&record(home, path), &serde_json::to_string(original)?)?)
}

/// `Some(None)` if we created the file.
pub fn recall(home: &Home, path: &Path) -> Option<Option<String>> {
    serde_json::from_str(&files::read(&record(home, path)).ok()??).ok()
}
