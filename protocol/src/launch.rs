//! Starting the daemon, detached from whoever needed it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::{Home, platform};

const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

pub fn bin_dir() -> io::Result<PathBuf> {
    let mut dir = std::env::current_exe()?;
    dir.pop();
    Ok(dir)
}

pub fn binary(dir: &Path, name: &str) -> PathBuf {
    dir.join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

/// Starts the `wolfd` in `dir`. It exits by itself if another one runs or the user stopped the daemon.
pub fn spawn(home: &Home, dir: &Path) -> io::Result<Child> {
    let mut command = Command::new(binary(dir, "wolfd"));
    command
        .arg("--on-demand")
        .env_clear()
        .envs(
            platform::INHERITED_VARS
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        )
        .env("WOLF_HOME", home.dir())
        .current_dir(home.dir())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    platform::spawn_detached(&mut command)
}

/// Starts the daemon for a hook, unless it is alive, was stopped on purpose, or was tried too recently.
pub fn on_demand(home: &Home) -> io::Result<bool> {
    home.create()?;
    if home.stopped_marker().exists() || home.daemon_is_alive() || !claim_attempt(home)? {
        return Ok(false);
    }
    spawn(home, &bin_dir()?).map(|_detached| true)
}

fn attempts_file(home: &Home) -> PathBuf {
    home.dir().join("start-attempts")
}

/// Books one start attempt if the back-off allows it. The file's length counts the attempts since the
/// last good start, and the wait doubles with each.
pub fn claim_attempt(home: &Home) -> io::Result<bool> {
    let file = platform::lockable_file().open(attempts_file(home))?;
    if file.try_lock().is_err() {
        return Ok(false);
    }
    let metadata = file.metadata()?;
    let wait = Duration::from_millis(500 << metadata.len().min(8)).min(LONGEST_BACKOFF);
    if metadata.len() > 0 && metadata.modified()?.elapsed().is_ok_and(|since| since < wait) {
        return Ok(false);
    }
    io::Write::write_all(&mut &file, b".")?;
    Ok(true)
}

/// Ends the back-off, once a daemon has come up.
pub fn forget_attempts(home: &Home) {
    let _ = fs::remove_file(attempts_file(home));
}

pub fn is_on_path(name: &str) -> bool {
    std::env::var_os("PATH").is_some_and(|path| std::env::split_paths(&path).any(|dir| binary(&dir, name).exists()))
}
