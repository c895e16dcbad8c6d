//! A release's self-test, and running it from an older one.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wolf_protocol::{Home, Release, launch};

use crate::store::database;
use crate::syntax::Language;
use crate::text;

pub const PROGRAMS: [&str; 3] = ["wolfd", "wolfctl", "wolf-hook"];
const TIME_LIMIT: Duration = Duration::from_secs(120);
const MOST_BYTES_READ: u64 = 400;
const PASSED: &str = "The self-test passed.";

/// What it printed. An error unless it ends well and in time.
fn run(dir: &Path, program: &str, argument: &str, home: &Home) -> Result<String> {
    let mut output = tempfile::tempfile_in(home.dir())?;
    let child = Command::new(launch::binary(dir, program))
        .arg(argument)
        .env("WOLF_HOME", home.dir())
        .current_dir(home.dir())
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .spawn()
        .with_context(|| format!("its {program} cannot be run"))?;
    let Some(status) = wait_or_kill(child)? else {
        bail!("its {program} did not finish in {} s", TIME_LIMIT.as_secs());
    };
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(MOST_BYTES_READ).read_to_end(&mut bytes)?;
    let printed = text::one_line(&String::from_utf8_lossy(&bytes));
    ensure!(status.success(), "its {program} ended with {status}. {printed}");
    Ok(printed)
}

/// `None` if it had to be killed.
fn wait_or_kill(mut child: Child) -> Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() <= TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}

pub fn release(dir: &Path, program: &str, home: &Home) -> Result<Release> {
    let printed = run(dir, program, "--version", home)?;
    match printed.strip_prefix(program).map(str::parse) {
        Some(Ok(release)) => Ok(release),
        _ => bail!("its {program} gives no version"),
    }
}

pub fn verify(dir: &Path, home: &Home) -> Result<()> {
    let printed = run(dir, "wolfd", "--self-test", home)?;
    ensure!(printed.ends_with(PASSED), "its wolfd ran no self-test");
    Ok(())
}

/// It reads the user's databases and writes only to copies of them.
pub fn self_test(home: &Home) -> Result<&'static str> {
    home.create()?;
    let folder = tempfile::Builder::new().prefix("self-test").tempdir_in(home.dir())?;
    let scratch = Home::at(folder.path());
    for database in database::ALL {
        database.rehearse(home, &scratch)?;
    }
    check_other_programs(&launch::bin_dir()?, &scratch)?;
    check_grammars()?;
    Ok(PASSED)
}

fn check_other_programs(dir: &Path, scratch: &Home) -> Result<()> {
    let wolfctl = release(dir, "wolfctl", scratch)?;
    ensure!(wolfctl == Release::current(), "its wolfctl is of another release");
    // Should the scratch folder lie in a project, the client must still start no daemon.
    std::fs::write(scratch.stopped_marker(), "")?;
    let printed = run(dir, "wolf-hook", "", scratch)?;
    ensure!(printed.is_empty(), "its wolf-hook is not silent");
    Ok(())
}

fn check_grammars() -> Result<()> {
    let grammar = Language::of("main.rs").context("it has no grammars")?.grammar();
    tree_sitter::Parser::new()
        .set_language(&grammar)
        .context("its grammars do not load")
}
