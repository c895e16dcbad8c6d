//! Deleting a program that may be running.

use std::io;
use std::path::{Path, PathBuf};

/// Returns what is left of it, if anything. Windows lets a running program be renamed but not deleted, so there it
/// loses its name, and a command that outlives this process deletes it.
pub fn remove_program(path: &Path) -> io::Result<Option<PathBuf>> {
    if !cfg!(windows) {
        return std::fs::remove_file(path).map(|()| None);
    }
    // First, since it also clears away what upgrades have left.
    let aside = super::name_to_move_aside_to(path);
    if std::fs::remove_file(path).is_ok() {
        return Ok(None);
    }
    let aside = aside?;
    std::fs::rename(path, &aside)?;
    #[cfg(windows)]
    delete_soon(&aside);
    Ok(Some(aside))
}

/// If it fails, the file stays under the name that the user is told.
#[cfg(windows)]
fn delete_soon(file: &Path) {
    use std::os::windows::process::CommandExt;
    use std::process::{Command, Stdio};

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    // The path travels in a variable, so that none of its characters means anything to the shell.
    let _ = Command::new("cmd")
        .raw_arg(r#"/d /c ping -n 4 127.0.0.1 >nul & del /f /q "%WOLF_LEFTOVER%""#)
        .env("WOLF_LEFTOVER", file)
        .creation_flags(CREATE_NO_WINDOW)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
}
