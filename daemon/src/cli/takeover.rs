//! `wolfctl restore`.

use anyhow::Result;

use super::changes;
use super::invocation::Invocation;
use crate::install::restore::{self, NewerFiles, Restored};

pub fn restore(invocation: &Invocation, name: Option<&str>, dry_run: bool) -> Result<()> {
    let Restored { mut outcome, kept } = restore::restore(&invocation.home, &invocation.cwd, name, dry_run)?;
    let mut conclusion = "The project is OpenWolf's again.".to_owned();
    for NewerFiles { names, earlier_copies } in kept {
        let note = format!(
            "Changed since, so what is newer stays in: {}. The earlier copies are in {}.",
            names.join(", "),
            earlier_copies.display()
        );
        if dry_run {
            outcome.notes.push(note);
        } else {
            conclusion += &format!("\n{note}");
        }
    }
    invocation.show(&outcome, |outcome| changes::describe(outcome, &conclusion))
}
