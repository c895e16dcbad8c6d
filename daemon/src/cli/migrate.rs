//! `wolfctl migrate`.

use anyhow::{Context, Result, bail};

use super::changes;
use super::invocation::Invocation;
use crate::anatomy::export::Format;
use crate::error::Error;
use crate::install::outcome::Outcome;
use crate::install::{merge_driver, migration};

#[derive(clap::Args)]
pub struct Options {
    /// Keep or return to OpenWolf's full format, for a team in which some still use it
    #[arg(long)]
    openwolf: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(invocation: &Invocation, options: &Options) -> Result<()> {
    let project = invocation.project()?;
    if project.is_mid_operation() {
        bail!(Error::usage("git is in the middle of a merge, rebase or the like").hint("Finish that first"));
    }
    let format = if options.openwolf {
        Format::Full
    } else {
        Format::Listing
    };
    let mut outcome = Outcome::new(&project.root, options.dry_run);
    let lock = project.lock_files()?;
    let planned = migration::plan(&project, format, &mut outcome.notes).context("nothing was changed")?;
    outcome.carry_out(&invocation.home, &planned)?;
    drop(lock);
    merge_driver::install(&invocation.home, &project.root, &mut outcome)?;
    if !options.dry_run && !planned.is_empty() {
        outcome.scan = Some(invocation.scan_all(&project)?);
    }

    let conclusion = match format {
        _ if planned.is_empty() => "The anatomy files are in that format already.",
        Format::Listing => "anatomy.md is now a listing, with every description that a person wrote. Commit .wolf/.",
        Format::Full => "The anatomy files are in OpenWolf's full format. Commit .wolf/.",
    };
    invocation.show(&outcome, |outcome| changes::describe(outcome, conclusion))
}
