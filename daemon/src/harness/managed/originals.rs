//! What each file held before our first edit, so that uninstalling gives back the same bytes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wolf_protocol::Home;

use crate::error::OrWarn;
use crate::harness::disk;
use crate::project::files;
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

pub fn recall(home: &Home, path: &Path) -> Original {
    let Some(record) = disk::text(&record_of(home, path)) else {
        return Original::Unknown;
    };
    match serde_json::from_str(&record).or_warn("the record of a file's original is damaged") {
        Some(Some(text)) => Original::Text(text),
        Some(None) => Original::Absent,
        None => Original::Unknown,
    }
}
