//! `wolfctl restore`.

use anyhow::Result;

use super::changes;
use super::invocation::Invocation;
use crate::install::restore::{self, NewerFiles, Restored};

pub fn restore(invocation: &Invocation, name: Option<&str>) -> Result<()> {
    let Restored { outcome, kept } = restore::restore(&invocation.home, &invocation.cwd, name)?;
    let mut conclusion = "The project is OpenWolf's again.".to_owned();
    for NewerFiles { names, earlier_copies } in kept {
        conclusion += &format!(
            "\nChanged since, so what is newer stays in: {}. The earlier copies are in {}.",
            names.join(", "),
            earlier_copies.display()
        );
    }
    invocation.show(&outcome, |outcome| changes::describe(outcome, &conclusion))
}
