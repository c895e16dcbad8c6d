//! The few questions that only git itself can answer.

use std::path::Path;
use std::process::{Command, Stdio};

/// What git prints, or `None` if it is missing or fails. It takes no lock and starts no monitor.
pub fn output(dir: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(arguments)
        .current_dir(dir)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn is_tracked(dir: &Path, relative: &str) -> bool {
    output(dir, &["ls-files", "--error-unmatch", "--", relative]).is_some()
}
