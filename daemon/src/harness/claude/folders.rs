//! Where Claude Code keeps a user's files.

use std::path::{Path, PathBuf};

use wolf_protocol::Envelope;

use crate::project::user_home;

pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
pub const SHARED_SETTINGS: &str = ".claude/settings.json";
pub const LONGEST_FOLDER_NAME: usize = 200;
pub const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

/// `chosen` is the value of `CLAUDE_CONFIG_DIR`.
pub fn config_dir(chosen: Option<&str>) -> PathBuf {
    match chosen {
        None | Some("") => user_home().join(".claude"),
        Some(dir) => PathBuf::from(dir),
    }
}

pub fn config_dir_of_hook(envelope: &Envelope) -> PathBuf {
    config_dir(envelope.var(CONFIG_VARIABLE))
}

pub fn config_dir_of_this_process() -> PathBuf {
    config_dir(std::env::var(CONFIG_VARIABLE).ok().as_deref())
}

/// The name of a project's folder under `projects/`. Claude Code counts and hashes UTF-16 units.
pub fn folder_name(path: &Path) -> String {
    let units: Vec<u16> = path.to_string_lossy().encode_utf16().collect();
    let name: String = units
        .iter()
        .take(LONGEST_FOLDER_NAME)
        .map(|&unit| plain(unit))
        .collect();
    if units.len() <= LONGEST_FOLDER_NAME {
        return name;
    }
    format!("{name}-{}", base_36(string_hash(&units)))
}

fn plain(unit: u16) -> char {
    match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    }
}

fn string_hash(units: &[u16]) -> u32 {
    let mut hash = 0i32;
    for &unit in units {
        hash = hash.wrapping_mul(31).wrapping_add(unit.into());
    }
    hash.unsigned_abs()
}

fn base_36(number: u32) -> String {
    let mut digits = if number < 36 {
        String::new()
    } else {
        base_36(number / 36)
    };
    digits.extend(char::from_digit(number % 36, 36));
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_name_has_a_dash_for_each_utf16_unit_that_is_not_a_letter_or_digit() {
        assert_eq!(folder_name(Path::new("/my app/🐺2")), "-my-app---2");
        assert_eq!([0, 35, 36, 1295].map(base_36), ["0", "z", "10", "zz"]);
    }
}
