//! The folders that macOS keeps from a program until its user allows them. A service is never asked.

use std::io;
use std::path::Path;

const GUARDED_IN_HOME: [&str; 5] = [
    "Desktop",
    "Documents",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
];
/// `EPERM`. Ordinary permissions give `EACCES`.
const NOT_PERMITTED: i32 = 1;

/// What the user has to do, if that is why this process cannot read `folder`.
pub fn lacking_for(folder: &Path) -> Option<String> {
    if !cfg!(target_os = "macos") {
        return None;
    }
    let error = folder.read_dir().err()?;
    advice(folder, &error, &std::env::home_dir()?, &std::env::current_exe().ok()?)
}

fn advice(folder: &Path, error: &io::Error, home: &Path, program: &Path) -> Option<String> {
    let is_guarded =
        folder.starts_with("/Volumes") || GUARDED_IN_HOME.iter().any(|name| folder.starts_with(home.join(name)));
    (is_guarded && error.raw_os_error() == Some(NOT_PERMITTED)).then(|| {
        format!(
            "macOS does not let the daemon read {}, so wolfd does nothing there. In System Settings, under Privacy & \
             Security, give {} Full Disk Access, or else run `wolfctl service uninstall`. Then run `wolfctl daemon restart`.",
            folder.display(),
            program.display()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_systems_own_refusal_of_a_guarded_folder_gets_the_advice() {
        let advice_for = |folder: &str, code| {
            let error = io::Error::from_raw_os_error(code);
            advice(
                Path::new(folder),
                &error,
                Path::new("/Users/dev"),
                Path::new("/opt/wolfd"),
            )
        };
        let given = advice_for("/Users/dev/Documents/app", 1).unwrap();
        assert!(given.contains("read /Users/dev/Documents/app") && given.contains("give /opt/wolfd Full Disk Access"));
        assert!(advice_for("/Volumes/Work/app", 1).is_some());
        assert_eq!(advice_for("/Users/dev/Documents/app", 13), None);
        assert_eq!(advice_for("/Users/dev/code/app", 1), None);
    }
}
