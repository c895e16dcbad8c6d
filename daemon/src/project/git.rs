//! The few questions that only git itself can answer.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::patience::Patience;
use crate::error::{Error, OrWarn};
use crate::platform::process_group;
use crate::platform::separators::with_forward_slashes;

/// Enough for a large repository on a cold disk.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// For a hook. Its worktree's other events wait meanwhile, and its own answer is long overdue by then.
const HOOK_TIME_LIMIT: Duration = Duration::from_secs(2);

/// What git prints, or `None` if it is missing or says no. An error if it gave no answer, which is not a no.
/// It takes no lock and starts no monitor.
pub fn ask(dir: &Path, arguments: &[&str]) -> Result<Option<String>> {
    ask_within(dir, arguments, TIME_LIMIT)
}

fn ask_within(dir: &Path, arguments: &[&str], limit: Duration) -> Result<Option<String>> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(arguments)
        .current_dir(dir);
    run(&mut git, limit).with_context(|| {
        let command = arguments.first().unwrap_or(&"");
        Error::environment(format!("`git {command}` gave no answer in {}", dir.display()))
    })
}

/// As [`ask`], for a hook, to which no answer is as good as a no.
pub fn output(dir: &Path, arguments: &[&str]) -> Option<String> {
    ask_within(dir, arguments, HOOK_TIME_LIMIT).or_warn("going on without git")?
}

/// A file's text in the latest commit. `None` if it is not there.
pub fn committed(dir: &Path, relative: &str) -> Option<String> {
    committed_if_answered(dir, relative).or_warn("going on without git")?
}

/// As [`committed`], with an error if git gave no answer in the time that a hook allows.
pub fn committed_if_answered(dir: &Path, relative: &str) -> Result<Option<String>> {
    ask_within(
        dir,
        &["cat-file", "blob", &format!("HEAD:./{relative}")],
        HOOK_TIME_LIMIT,
    )
}

/// Without an answer the file counts as tracked, so that nothing private is written to it.
pub fn is_tracked(dir: &Path, relative: &str) -> bool {
    let answer = ask(dir, &["ls-files", "--error-unmatch", "--", relative]);
    match answer.or_warn("a file is taken to be tracked") {
        Some(listed) => listed.is_some(),
        None => true,
    }
}

pub enum Tracking {
    Tracked,
    Untracked,
    /// Git is missing, refuses the repository, or gave no answer.
    Unknown,
}

/// Of this very path, and not of what lies below it. Any letter case counts, since the file system may not tell.
pub fn tracking_of(work_tree: &Path, relative: &str) -> Tracking {
    let relative = with_forward_slashes(relative);
    let answer = ask(
        work_tree,
        &["ls-files", "-z", "--", &format!(":(literal,icase){relative}")],
    );
    match answer.or_warn("cannot tell whether a file is tracked").flatten() {
        Some(listed) if listed.split('\0').any(|path| path.eq_ignore_ascii_case(&relative)) => Tracking::Tracked,
        Some(_) => Tracking::Untracked,
        None => Tracking::Unknown,
    }
}

fn run(command: &mut Command, limit: Duration) -> io::Result<Option<String>> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = match process_group::spawn(command) {
        Ok(child) => child,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error),
    };
    let answer = await_answer(&mut child, limit);
    if answer.is_err() {
        process_group::end(&mut child).or_warn("git could not be ended");
    }
    answer
}

/// The child has been reaped, unless this fails.
fn await_answer(child: &mut Child, limit: Duration) -> io::Result<Option<String>> {
    let too_slow = || io::Error::new(ErrorKind::TimedOut, format!("it was ended after {} s", limit.as_secs()));
    let mut patience = Patience::of(limit);

    // A read from a pipe takes no time limit, so it gets a thread, which ends when the pipe closes.
    let mut stdout = child.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
    let (sender, printed) = mpsc::channel();
    std::thread::Builder::new().name("git".to_owned()).spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
    })?;
    let printed = printed.recv_timeout(patience.time_left()).map_err(|_| too_slow())??;

    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(Some(String::from_utf8_lossy(&printed).into_owned())),
            Some(_) => return Ok(None),
            None if patience.pause() => {}
            None => return Err(too_slow()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> io::Result<Option<String>> {
        run(Command::new("sh").args(["-c", script]), limit)
    }

    #[test]
    fn a_failure_or_a_missing_program_is_a_no() {
        assert_eq!(shell("echo yes", TIME_LIMIT).unwrap().as_deref(), Some("yes\n"));
        assert_eq!(shell("echo no; exit 1", TIME_LIMIT).unwrap(), None);
        assert_eq!(run(&mut Command::new("no-such-program"), TIME_LIMIT).unwrap(), None);
    }

    #[test]
    fn a_program_that_hangs_is_an_error_even_after_closing_its_output() {
        for script in ["sleep 600", "exec >&-; sleep 600"] {
            let error = shell(script, Duration::from_millis(50)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::TimedOut);
        }
    }
}
