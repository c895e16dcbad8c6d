//! Installing the three programs from a release archive.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use flate2::read::GzDecoder;
use wolf_protocol::{Home, Release, launch};

use super::candidate::{self, PROGRAMS};
use super::update::{Stage, Update};
use crate::error::Error;
use crate::{platform, text};

const LARGEST_UNPACKED: u64 = 256 << 20;
const CHECKSUMS: &str = "SHA256SUMS";
const LARGEST_CHECKSUMS: u64 = 64 << 10;

/// Nothing in `bin_dir` changes unless the candidate is whole, no older, and verified.
pub fn install(archive: &Path, bin_dir: &Path, home: &Home) -> Result<Release> {
    home.create()?;
    if !archive.is_file() {
        bail!(Error::usage(format!("there is no file {}", archive.display())));
    }
    let staging = tempfile::Builder::new()
        .prefix(".wolfd-")
        .tempdir_in(bin_dir)
        .with_context(|| Error::environment(format!("cannot write in {}", bin_dir.display())))?;
    unpack(archive, staging.path())
        .with_context(|| Error::usage(format!("{} is not a whole wolfd release archive", archive.display())))?;
    let release = verified_release(staging.path(), home)?;
    for program in PROGRAMS {
        let new = launch::binary(staging.path(), program);
        platform::replace_program(&new, &launch::binary(bin_dir, program))?;
    }
    Ok(release)
}

fn verified_release(dir: &Path, home: &Home) -> Result<Release> {
    let record_failure = |release, error: anyhow::Error| {
        Update::record(home, release, Stage::Failed, format!("{error:#}"));
        error.context(Error::environment("the candidate failed its self-test"))
    };
    let release = candidate::release(dir, "wolfd", home).map_err(|error| record_failure(None, error))?;
    let current = Release::current();
    if release < current {
        bail!(Error::usage(format!(
            "the archive holds {release}, which is older than {current}"
        )));
    }
    candidate::verify(dir, home).map_err(|error| record_failure(Some(release), error))?;
    Ok(release)
}

/// Only plain files with the names that we expect, and never by the archive's own paths.
fn unpack(archive: &Path, into: &Path) -> Result<()> {
    let programs = PROGRAMS.map(|program| launch::binary(into, program));
    let mut tar = tar::Archive::new(GzDecoder::new(File::open(archive)?).take(LARGEST_UNPACKED));
    let mut checksums = String::new();
    for entry in tar.entries()? {
        let mut entry = entry?;
        if entry.raw_file_position().saturating_add(entry.size()) > LARGEST_UNPACKED {
            bail!("it unpacks to over 256 MiB");
        }
        let path = entry.path()?.into_owned();
        let target = into.join(path.file_name().unwrap_or_default());
        let is_in_bin = path.parent().is_some_and(|dir| dir.ends_with("bin"));
        if path.ends_with(CHECKSUMS) {
            entry.take(LARGEST_CHECKSUMS).read_to_string(&mut checksums)?;
        } else if entry.header().entry_type().is_file() && is_in_bin && programs.contains(&target) {
            entry.unpack(&target)?;
        }
    }
    for program in programs {
        check_against(&checksums, &program)?;
        File::options().write(true).open(program)?.sync_all()?;
    }
    Ok(())
}

fn check_against(checksums: &str, program: &Path) -> Result<()> {
    let name = format!("bin/{}", program.file_name().unwrap_or_default().display());
    let hash = text::sha256(std::fs::read(program).with_context(|| format!("it has no {name}"))?);
    let is_listed = checksums
        .lines()
        .any(|line| line.starts_with(&hash) && line.trim_end().ends_with(&name));
    if !is_listed {
        bail!(Error::usage(format!("{name} does not match {CHECKSUMS}")).hint("Fetch the archive again"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Unpacks an archive whose programs each hold `content`, and whose checksums are those of "program".
    fn unpacked(content: &str) -> Result<usize> {
        let mut files = vec![("wolfd/bin/stranger".to_owned(), String::new())];
        let mut checksums = String::new();
        for program in PROGRAMS {
            let name = format!("bin/{program}{}", std::env::consts::EXE_SUFFIX);
            checksums += &format!("{}  {name}\n", text::sha256("program"));
            files.push((format!("wolfd/{name}"), content.to_owned()));
        }
        files.push((format!("wolfd/{CHECKSUMS}"), checksums));

        let archive = tempfile::NamedTempFile::new()?;
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(&archive, Default::default()));
        for (name, text) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o755);
            tar.append_data(&mut header, name, text.as_bytes())?;
        }
        tar.into_inner()?.finish()?;

        let folder = tempfile::tempdir()?;
        unpack(archive.path(), folder.path())?;
        Ok(folder.path().read_dir()?.count())
    }

    #[test]
    fn only_the_three_programs_are_unpacked() {
        assert_eq!(unpacked("program").unwrap(), PROGRAMS.len());
    }

    #[test]
    fn a_program_that_does_not_match_its_checksum_is_refused() {
        let error = unpacked("damaged").unwrap_err().to_string();
        assert!(
            error.ends_with("does not match SHA256SUMS. Fetch the archive again"),
            "{error}"
        );
    }
}
