//! What each file held before our first edit, so that uninstalling gives back the same bytes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wolf_protocol::Home;
use wolf_protocol::project::find_root;

use crate::error::OrWarn;
use crate::harness::disk;
use crate::project::{files, former_roots};
use crate::text;

pub enum Original {
    Text(String),
    /// We created the file.
    Absent,
    /// It was edited on another machine, or the record is lost.
    Unknown,
}

fn record_of(home: &Home, path: &Path) -> PathBuf {
    let name = text::short_hash(path.as_os_str().as_encoded_bytes());
    home.dir().join("originals").join(format!("{name}.json"))
}

pub fn remember(home: &Home, path: &Path, original: Option<&str>) -> Result<()> {
    home.create()?;
    files::replace(&record_of(home, path), &serde_json::to_string(&original)?)?;
    Ok(())
}

fn paths_before_moves(path: &Path) -> Vec<PathBuf> {
    let Some(root) = find_root(path) else { return Vec::new() };
    let name = path.strip_prefix(root).unwrap_or(path);
    former_roots(root).iter().map(|former| former.join(name)).collect()
}

/// Whether an `init` of this user has written to the file.
pub fn was_edited_by_us(home: &Home, path: &Path) -> bool {
    !matches!(recall(home, path), Original::Unknown)
}

pub fn recall(home: &Home, path: &Path) -> Original {
    let mut paths = std::iter::once(path.to_owned()).chain(paths_before_moves(path));
    let Some(record) = paths.find_map(|path| disk::text(&record_of(home, &path))) else {
        return Original::Unknown;
    };
    match serde_json::from_str(&record).or_warn("the record of a file's original is damaged") {
        Some(Some(text)) => Original::Text(text),
        Some(None) => Original::Absent,
        None => Original::Unknown,
    }
}
