//! Starting this very program again, although another may now stand at its path. A release that has yet to be
//! verified must touch no data.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, io};

use same_file::Handle;
use wolf_protocol::{Home, launch};

/// Linux keeps every running program within reach here.
const RUNNING: &str = "/proc/self/exe";

static KEPT: OnceLock<KeptProgram> = OnceLock::new();

/// A second name for a program, which outlasts its replacement.
struct KeptProgram {
    path: PathBuf,
    file: Handle,
    second_name: PathBuf,
}

impl KeptProgram {
    fn new(path: PathBuf, second_name: PathBuf) -> io::Result<Self> {
        let file = Handle::from_path(&path)?;
        Ok(Self {
            path,
            file,
            second_name,
        })
    }

    fn place_to_start_from(&self) -> &Path {
        let is_in_place = Handle::from_path(&self.path).is_ok_and(|found| found == self.file);
        if is_in_place { &self.path } else { &self.second_name }
    }
}

/// For the daemon, once it holds the lock.
pub fn keep_own_program(home: &Home) -> io::Result<()> {
    if is_replaced() {
        return Ok(());
    }
    let path = installed()?;
    let second_name = if cfg!(target_os = "linux") {
        RUNNING.into()
    } else {
        second_name_in(&home.dir().join("program"), &path)?
    };
    let kept = KeptProgram::new(path, second_name)?;
    KEPT.get_or_init(|| kept);
    Ok(())
}

fn second_name_in(folder: &Path, program: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with("wolfd-") {
            // Windows does not let go of one that a scan of the last daemon still runs, so each has its own number.
            let _ = fs::remove_file(entry.path());
        }
    }
    let second_name = launch::binary(folder, &format!("wolfd-{}", std::process::id()));
    if fs::hard_link(program, &second_name).is_err() {
        // It is on another volume.
        fs::copy(program, &second_name)?;
    }
    Ok(second_name)
}

/// Whether this is a daemon whose file is no longer at its path. Only Linux says.
pub fn is_replaced() -> bool {
    std::env::current_exe().is_ok_and(|path| path.ends_with("wolfd (deleted)"))
}

fn installed() -> io::Result<PathBuf> {
    Ok(launch::binary(&launch::bin_dir()?, "wolfd"))
}

/// The wolfd that does a child's work.
pub fn wolfd() -> io::Result<Command> {
    match KEPT.get() {
        Some(kept) => Ok(Command::new(kept.place_to_start_from())),
        None => next_daemon(),
    }
}

/// The wolfd that goes on after this one. It never starts from a second name, where it would find no other program.
pub fn next_daemon() -> io::Result<Command> {
    Ok(Command::new(if is_replaced() { RUNNING.into() } else { installed()? }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_program_starts_from_its_second_name() {
        let dir = tempfile::tempdir().unwrap();
        let (program, candidate) = (dir.path().join("wolfd"), dir.path().join("candidate"));
        fs::write(&program, "running").unwrap();
        fs::write(&candidate, "unverified").unwrap();
        let second_name = second_name_in(&dir.path().join("running"), &program).unwrap();
        let kept = KeptProgram::new(program.clone(), second_name).unwrap();
        assert_eq!(kept.place_to_start_from(), program);
        fs::rename(&program, dir.path().join("wolfd.old")).unwrap();
        fs::rename(&candidate, &program).unwrap();
        assert_eq!(fs::read_to_string(kept.place_to_start_from()).unwrap(), "running");
    }
}
