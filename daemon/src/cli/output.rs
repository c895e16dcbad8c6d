//! What a command leaves on its streams, and its exit code.

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

pub fn print(text: impl AsRef<str>) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.as_ref().trim_end()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ReaderGone.into()),
        written => Ok(written?),
    }
}

/// On stderr, so that it never mixes with JSON or CSV.
pub fn warn(text: impl fmt::Display) {
    eprintln!("wolfctl: {text}");
}

/// It shows only on a terminal, and only for a long import.
pub fn import_progress() -> ProgressBar {
    let style = ProgressStyle::with_template("Importing logs {wide_bar} {pos}/{len}").expect("the template is valid");
    ProgressBar::no_length().with_style(style)
}

pub fn failure_if(has_failed: bool) -> ExitCode {
    if has_failed {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}

/// Whoever read the output, such as `head`, has had enough. Unlike a broken pipe to the daemon, that is no failure.
#[derive(Debug)]
pub struct ReaderGone;

impl fmt::Display for ReaderGone {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("the output's reader has gone")
    }
}

impl std::error::Error for ReaderGone {}
