//! `wolfctl merge-driver`, which git runs.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::output;
use crate::install::merge_driver::{self, CONFLICT_CODE};
use crate::project::files;
use crate::text::merging::Versions;

#[derive(clap::Args)]
pub struct Files {
    base: PathBuf,
    /// It takes the result
    ours: PathBuf,
    theirs: PathBuf,
    /// The merged file's path in the repository
    path: String,
}

pub fn run(files: &Files) -> Result<ExitCode> {
    let Files {
        base,
        ours,
        theirs,
        path,
    } = files;
    let read = |file: &PathBuf| fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()));
    let texts = Versions { base, ours, theirs }.try_map(read)?;
    let merged = merge_driver::merge(path, texts.as_ref().map(String::as_str))?;
    files::replace(&std::path::absolute(ours)?, &merged.text)?;
    for note in &merged.notes {
        // The merge is done, so this must not fail it.
        let _ = output::print(format!("wolfd: {note}"));
    }
    Ok(if merged.conflicts == 0 {
        ExitCode::SUCCESS
    } else {
        CONFLICT_CODE.into()
    })
}
