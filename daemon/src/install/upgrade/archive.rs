//! Installing the three programs from a release archive.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use wolf_protocol::{Home, Release, launch};

use super::{PROGRAMS, Stage, Update, candidate};
use crate::{platform, text};

const LARGEST_UNPACKED: u64 = 256 << 20;
const CHECKSUMS: &str = "SHA256SUMS";

/// Only plain files with the names that we expect, and never by the archive's own paths.
fn unpack(archive: &Path, into: &Path) -> Result<()> {
    let wanted = PROGRAMS.map(|program| launch::binary(into, program));
    let mut entries = tar::Archive::new(flate2::read::GzDecoder::new(File::open(archive)?).take(LARGEST_UNPACKED));
    let mut sums = String::new();
    for entry in entries.entries()? {
        let mut entry = entry?;
        ensure!(
            entry.raw_file_position().saturating_add(entry.size()) <= LARGEST_UNPACKED,
            "it unpacks to over 256 MiB"
        );
        let path = entry.path()?.into_owned();
        let target = into.join(path.file_name().unwrap_or_default());
        if path.ends_with(CHECKSUMS) {
            entry.take(64 << 10).read_to_string(&mut sums)?;
        } else if entry.header().entry_type().is_file()
            && path.parent().is_some_and(|dir| dir.ends_with("bin"))
            && wanted.contains(&target)
        {
            entry.unpack(&target)?;
        }
    }
    for program in wanted {
        let name = format!("bin/{}", program.file_name().unwrap_or_default().display());
        let hash = text::sha256(std::fs::read(&program).with_context(|| format!("it has no {name}"))?);
        let is_listed = sums
            .lines()
            .any(|line| line.starts_with(&hash) && line.trim_end().ends_with(&name));
        ensure!(is_listed, "{name} does not match {CHECKSUMS}. Fetch the archive again");
        File::options().write(true).open(program)?.sync_all()?;
    }
    Ok(())
}

/// Nothing in `bin_dir` changes unless the candidate is whole, no older, and verified.
pub fn install(archive: &Path, bin_dir: &Path, home: &Home) -> Result<Release> {
    home.create()?;
    ensure!(archive.is_file(), "there is no file {}", archive.display());
    let staging = tempfile::Builder::new().prefix(".wolfd-").tempdir_in(bin_dir);
    let staging = staging.with_context(|| format!("cannot write in {}", bin_dir.display()))?;
    unpack(archive, staging.path())
        .with_context(|| format!("{} is not a whole wolfd release archive", archive.display()))?;
    let failed = |release, error: anyhow::Error| {
        Update::record(home, release, Stage::Failed, format!("{error:#}"));
        error.context("the candidate failed its self-test")
    };
    let release = candidate::release(staging.path(), "wolfd", home).map_err(|error| failed(None, error))?;
    ensure!(
        release >= Release::current(),
        "the archive holds {release}, which is older than {}",
        Release::current()
    );
    candidate::verify(staging.path(), home).map_err(|error| failed(Some(release), error))?;
    for program in PROGRAMS {
        platform::replace_program(
            &launch::binary(staging.path(), program),
            &launch::binary(bin_dir, program),
        )?;
    }
    Ok(release)
}
