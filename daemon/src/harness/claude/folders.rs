//! Where Claude Code keeps a user's files.

use std::path::{Path, PathBuf};

use wolf_protocol::Envelope;
use wolf_protocol::project::GitDirs;

use super::registration::{LOCAL, read_settings};
use crate::project::{Project, user_home};

pub const LONGEST_FOLDER_NAME: usize = 200;

/// `chosen` is the value of `CLAUDE_CONFIG_DIR`.
pub fn config_dir(chosen: Option<&str>) -> PathBuf {
    chosen
        .filter(|dir| !dir.is_empty())
        .map_or_else(|| user_home().join(".claude"), PathBuf::from)
}

pub fn config_dir_of_hook(envelope: &Envelope) -> PathBuf {
    config_dir(envelope.var("CLAUDE_CONFIG_DIR"))
}

/// Claude Code counts and hashes UTF-16 units.
pub fn folder_name(path: &Path) -> String {
    let units: Vec<u16> = path.to_string_lossy().encode_utf16().collect();
    let plain = |&unit: &u16| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii_alphanumeric)
            .map_or('-', char::from)
    };
    let name: String = units.iter().take(LONGEST_FOLDER_NAME).map(plain).collect();
    if units.len() <= LONGEST_FOLDER_NAME {
        return name;
    }
    let hash = units
        .iter()
        .fold(0i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
        .unsigned_abs();
    let digits: Vec<char> = std::iter::successors(Some(hash), |rest| Some(rest / 36).filter(|&rest| rest > 0))
        .filter_map(|rest| char::from_digit(rest % 36, 36))
        .collect();
    format!("{name}-{}", digits.iter().rev().collect::<String>())
}

/// `None` where auto-memory is switched off. Committed settings have no say in where we write.
pub fn auto_memory(config_dir: &Path, project: &Project) -> Option<PathBuf> {
    let own = read_settings(&config_dir.join("settings.json"))
        .ok()
        .flatten()
        .unwrap_or_default();
    let local = read_settings(&project.root.join(LOCAL))
        .ok()
        .flatten()
        .unwrap_or_default();
    if own["autoMemoryEnabled"] == false || local["autoMemoryEnabled"] == false {
        return None;
    }
    let moved = own["autoMemoryDirectory"]
        .as_str()
        .map(|dir| user_home().join(dir.trim_start_matches("~/")));
    let root = project
        .git
        .as_ref()
        .map(|git| GitDirs::main_checkout(git).unwrap_or_else(|| git.work_tree.clone()));
    moved.or_else(|| {
        Some(
            config_dir
                .join("projects")
                .join(folder_name(root.as_ref().unwrap_or(&project.root)))
                .join("memory"),
        )
    })
}
