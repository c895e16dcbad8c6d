//! A release's self-test, and running it from an older one.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wolf_protocol::{Home, Release, launch};

use crate::store::database;
use crate::syntax::Language;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(120);
const PASSED: &str = "The self-test passed.";

/// What it printed. An error unless it ends well and in time.
fn run(dir: &Path, program: &str, argument: &str, home: &Home) -> Result<String> {
    let (mut printed, started) = (tempfile::tempfile_in(home.dir())?, Instant::now());
    let mut child = Command::new(launch::binary(dir, program))
        .arg(argument)
        .env("WOLF_HOME", home.dir())
        .current_dir(home.dir())
        .stdin(Stdio::null())
        .stdout(printed.try_clone()?)
        .stderr(printed.try_clone()?)
        .spawn()
        .with_context(|| format!("its {program} cannot be run"))?;
    while child.try_wait()?.is_none() {
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait())?;
            bail!("its {program} did not finish in {} s", PATIENCE.as_secs());
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    let (status, mut bytes) = (child.wait()?, Vec::new());
    printed
        .rewind()
        .and_then(|()| printed.take(400).read_to_end(&mut bytes))?;
    let printed = text::one_line(&String::from_utf8_lossy(&bytes));
    ensure!(status.success(), "its {program} ended with {status}. {printed}");
    Ok(printed)
}

pub fn release(dir: &Path, program: &str, home: &Home) -> Result<Release> {
    let printed = run(dir, program, "--version", home)?;
    printed
        .strip_prefix(program)
        .and_then(|rest| rest.parse().ok())
        .with_context(|| format!("its {program} gives no version"))
}

pub fn verify(dir: &Path, home: &Home) -> Result<()> {
    ensure!(
        run(dir, "wolfd", "--self-test", home)?.ends_with(PASSED),
        "its wolfd ran no self-test"
    );
    Ok(())
}

/// It reads the user's databases and writes only to copies of them.
pub fn self_test(home: &Home) -> Result<&'static str> {
    home.create()?;
    let (folder, dir) = (
        tempfile::Builder::new().prefix("self-test").tempdir_in(home.dir())?,
        launch::bin_dir()?,
    );
    let scratch = Home::at(folder.path());
    database::ALL
        .iter()
        .try_for_each(|database| database.rehearse(home, &scratch))?;
    ensure!(
        release(&dir, "wolfctl", &scratch)? == Release::current(),
        "its wolfctl is of another release"
    );
    // Should the scratch folder lie in a project, the client must still start no daemon.
    std::fs::write(scratch.stopped_marker(), "")?;
    ensure!(
        run(&dir, "wolf-hook", "", &scratch)?.is_empty(),
        "its wolf-hook is not silent"
    );
    let grammar = Language::of("main.rs").context("it has no grammars")?.grammar();
    tree_sitter::Parser::new()
        .set_language(&grammar)
        .context("its grammars do not load")?;
    Ok(PASSED)
}
