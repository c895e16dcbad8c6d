//! Windows: a named pipe that only its user can open.

mod detaching;
mod pipe;
mod user;

use std::fs::OpenOptions;
use std::io;
use std::path::{Path, PathBuf};

pub use detaching::spawn_detached;
pub use pipe::{Stream, connect, limit_waiting, pipe_name};
pub use user::own_user;

pub const HOME_VAR: &str = "USERPROFILE";
pub const DATA_DIR: &str = r"AppData\Local\wolfd";
/// All that the daemon inherits. A hook's environment holds credentials and one-off settings.
/// The system's own libraries, git and SQLite need those after the first two.
pub const INHERITED_VARS: &[&str] = &[
    HOME_VAR,
    "PATH",
    "APPDATA",
    "HOME",
    "LOCALAPPDATA",
    "PATHEXT",
    "ProgramData",
    "SystemDrive",
    "SystemRoot",
    "TEMP",
    "TMP",
];

/// A folder in the profile inherits an access list that keeps other users out.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

/// Every user may create folders at the root of a drive. Owners are not compared here.
pub fn is_open_to_strangers(folder: &Path, _inside: &Path) -> bool {
    folder.parent().is_none()
}

/// No file is made there. The path only gives the pipe its name.
pub fn socket_place(wanted: PathBuf) -> PathBuf {
    wanted
}
