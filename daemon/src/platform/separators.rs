//! What separates the parts of a path, and the many ways in which Windows spells one.

use std::path::{Path, PathBuf};

use regex::{NoExpand, Regex};
use wolf_protocol::platform::real_path;

/// What the system tries behind a program's name.
pub const PROGRAM_ENDINGS: &[&str] = if cfg!(windows) { &["", ".exe", ".cmd"] } else { &[""] };

/// On Unix a backslash is part of a name, and stays.
pub fn with_forward_slashes(path: &str) -> String {
    if cfg!(windows) {
        path.replace('\\', "/")
    } else {
        path.to_owned()
    }
}

/// A path as a shell's command has it. Git Bash writes `C:\app` as `/c/app`.
pub fn from_shell(path: &str) -> PathBuf {
    let on_drive = cfg!(windows).then(|| with_drive(path)).flatten();
    on_drive.as_deref().unwrap_or(path).into()
}

fn with_drive(path: &str) -> Option<String> {
    let rest = path.strip_prefix('/')?;
    let (letter, rest) = rest.split_once('/').unwrap_or((rest, ""));
    matches!(letter.as_bytes(), [byte] if byte.is_ascii_alphabetic()).then(|| format!("{letter}:/{rest}"))
}

/// Where the file system ignores letter case, gives a path the spelling that the disk has. It follows no link.
pub fn respell(path: &mut PathBuf) {
    if cfg!(any(windows, target_os = "macos"))
        && let Some(real) = path.ancestors().find_map(|folder| with_real_start(path, folder))
        && is_same_but_for_spelling(&path.to_string_lossy(), &real.to_string_lossy())
    {
        *path = real;
    }
}

fn with_real_start(path: &Path, start: &Path) -> Option<PathBuf> {
    let mut real = real_path(start).ok()?;
    real.extend(path.strip_prefix(start).ok()?);
    Some(real)
}

fn is_same_but_for_spelling(one: &str, other: &str) -> bool {
    let plain = |path: &str| {
        path.trim_start_matches(r"\\?\")
            .replace('\\', "/")
            .replace("/./", "/")
            .to_lowercase()
    };
    plain(one) == plain(other)
}

/// Replaces each mention of `folder`, with the separator behind it.
pub fn replace_folder(text: &str, folder: &Path, replacement: &str) -> String {
    // Joining nothing adds the separator at the end.
    let folder = folder.join("").to_string_lossy().into_owned();
    match cfg!(windows).then(|| windows_spellings(&folder)).flatten() {
        Some(spellings) => spellings.replace_all(text, NoExpand(replacement)).into_owned(),
        None => text.replace(&folder, replacement),
    }
}

/// In any letter case, with either separator, doubled as in JSON, and with the drive as Git Bash has it.
fn windows_spellings(folder: &str) -> Option<Regex> {
    let spellings_of = |part: &str| match part.strip_suffix(':') {
        Some(drive) => format!("(?:{drive}:|/{drive})"),
        None => regex::escape(part),
    };
    let parts: Vec<String> = folder.split('\\').map(spellings_of).collect();
    Regex::new(&format!("(?i){}", parts.join(r"[\\/]+"))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_of_one_letter_at_the_root_is_a_drive() {
        assert_eq!(with_drive("/c/Code/app").as_deref(), Some("c:/Code/app"));
        assert_eq!(with_drive("/d").as_deref(), Some("d:/"));
        assert_eq!(["/tmp/app", "c/app", "/"].map(with_drive), [None, None, None]);
    }

    #[test]
    fn letter_case_and_separators_are_spelling_but_a_links_target_is_not() {
        assert!(is_same_but_for_spelling(r"\\?\c:\CAFÉ\.\a.rs", "C:/Café/A.rs"));
        assert!(!is_same_but_for_spelling("/app/AGENTS.md", "/app/docs/guide.md"));
    }

    #[test]
    fn a_windows_folder_is_found_in_every_spelling() {
        let spellings = windows_spellings(r"C:\Code\My App (2)\").unwrap();
        let text = r"C:\Code\My App (2)\a c:/code/my app (2)/b /c/Code/My App (2)/c C:\\Code\\My App (2)\\d D:\Code\My App (2)\e";
        assert_eq!(spellings.replace_all(text, ""), r"a b c d D:\Code\My App (2)\e");
    }
}
