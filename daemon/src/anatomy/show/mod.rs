//! The text of the definitions that a person names, from the files as they are now.

mod choice;
mod lookup;
mod report;
#[cfg(test)]
mod tests;
mod wording;

use std::path::Path;

use anyhow::Result;

use super::index::Index;
use super::role::may_hold_secrets;
use super::target::{Definition, Target};
use crate::error::{self, Error, Kind};
use crate::project::Project;
use lookup::Lookup;
pub use report::Shown;
use report::{Alternative, Ambiguity, Excerpt, Failure};

const MOST_TARGETS: usize = 50;

/// One target that fails does not lose the others. `may_be_stale` says that the index could not be refreshed.
pub fn show(index: &Index, project: &Project, cwd: &Path, targets: &[String], may_be_stale: bool) -> Result<Shown> {
    if !(1..=MOST_TARGETS).contains(&targets.len()) {
        let refusal = Error::usage(format!("from 1 to {MOST_TARGETS} definitions can be shown at once"));
        return Err(refusal.hint("Give each as NAME, Type.method or PATH:LINE").into());
    }
    let _one_snapshot = index.db.unchecked_transaction()?;
    let mut lookup = Lookup::new(index, project, may_be_stale);
    let mut shown = Shown::default();
    for typed in targets {
        let outcome =
            Target::parse(index, project, cwd, typed).and_then(|target| add(&mut shown, &mut lookup, typed, &target));
        match outcome {
            Ok(()) => {}
            Err(error) if error.is::<rusqlite::Error>() || error::kind_of(&error) == Kind::Internal => {
                return Err(error);
            }
            Err(error) => shown.failed.push(Failure {
                target: typed.clone(),
                error: format!("{error:#}"),
            }),
        }
    }
    Ok(shown)
}

fn add(shown: &mut Shown, lookup: &mut Lookup, typed: &str, target: &Target) -> Result<()> {
    let choice = choice::choose(lookup.definitions(target)?);
    let secret = choice.meant.iter().find(|one| may_hold_secrets(&one.path));
    if let (Some(Definition { path, symbol, .. }), None) = (secret, target.path()) {
        let refusal = Error::usage(format!("{typed} is defined in {path}, which may hold secrets"));
        return Err(refusal.hint(format!("To print it, give {path}:{}", symbol.name)).into());
    }
    for definition in &choice.meant {
        if shown
            .definitions
            .iter()
            .all(|earlier| earlier.place.id != definition.symbol.id)
        {
            let file = lookup.file(&definition.path)?;
            shown
                .definitions
                .push(Excerpt::new(definition, &file.text, &file.symbols));
        }
    }
    if !choice.others.is_empty() {
        let list = if choice.meant.is_empty() {
            &mut shown.ambiguous
        } else {
            &mut shown.passed_over
        };
        list.push(Ambiguity {
            target: typed.to_owned(),
            candidates: choice.others.iter().map(|parts| Alternative::new(parts)).collect(),
        });
    }
    Ok(())
}
