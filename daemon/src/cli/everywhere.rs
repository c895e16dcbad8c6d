//! Commands that go through many projects: `update`, `init --all` and `uninstall --all`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use wolf_protocol::project::WOLF_DIR;

use super::Invocation;
use super::init::{self, Options};
use crate::app::reports::projects;
use crate::harness::{self, Registration};
use crate::project::Project;

/// The folder's own, and not those of its main checkout.
fn registrations(root: &Path) -> Vec<Registration> {
    let found = Project::open(root)
        .map(|project| harness::inspect(&project, &mut Vec::new()))
        .unwrap_or_default();
    found
        .into_iter()
        .filter(|one| Path::new(&one.file).is_relative())
        .collect()
}

fn registered_roots(invocation: &Invocation) -> Result<Vec<PathBuf>> {
    invocation.sync(false);
    let roots = projects::enrolled(&invocation.home)?
        .into_iter()
        .map(|known| known.root);
    Ok(roots.filter(|root| !registrations(root).is_empty()).collect())
}

/// Renews each registration in the form that it has, local or shared.
pub fn update(invocation: &Invocation, name: Option<&str>, dry_run: bool, only_list: bool) -> Result<()> {
    let mut roots = registered_roots(invocation)?;
    roots.retain(|root| name.is_none_or(|name| projects::name(root) == name));
    ensure!(
        name.is_none() || !roots.is_empty(),
        "no project of that name has wolfd's hooks. `wolfctl update --list` shows them"
    );
    if only_list {
        return invocation.show(&roots, |roots| {
            roots.iter().map(|root| format!("{}\n", root.display())).collect()
        });
    }
    for_each(invocation, roots, |there| {
        let (found, mut outcomes) = (registrations(&there.cwd), Vec::new());
        for scope in [harness::Scope::Local, harness::Scope::Shared] {
            let names = found.iter().filter(|one| one.is_shared == (scope == harness::Scope::Shared)).map(|one| one.agent);
            let agents: Vec<_> = names.flat_map(|name| Some(name.to_owned())).collect();
            if !agents.is_empty() {
                outcomes.push(init::enrol(there, &Options::again(agents, scope == harness::Scope::Shared, dry_run))?.0);
            }
        }
        let text = outcomes
            .iter()
            .map(|outcome| outcome.describe("Up to date."))
            .collect::<Vec<_>>()
            .join("\n");
        Ok((outcomes, text))
    })
}

pub fn uninstall(invocation: &Invocation, dry_run: bool) -> Result<()> {
    for_each(invocation, registered_roots(invocation)?, |there| {
        init::uninstall(there, dry_run)
    })
}

/// One project's failure does not stop the others.
pub fn for_each<T: Serialize>(
    invocation: &Invocation,
    roots: Vec<PathBuf>,
    work: impl Fn(&Invocation) -> Result<(T, String)>,
) -> Result<()> {
    let (mut done, mut failures) = (Vec::new(), Vec::new());
    let mut texts = Vec::from_iter(
        roots
            .is_empty()
            .then(|| "There is no project to do that in.".to_owned()),
    );
    for root in roots {
        match root.join(WOLF_DIR).is_dir().then(|| work(&invocation.at(root.clone()))) {
            None => texts.push(format!("{} is gone, and was skipped.", root.display())),
            Some(Err(error)) => failures.push(format!("{}: {error:#}", root.display())),
            Some(Ok((outcome, text))) => {
                texts.push(format!("{}\n{text}", root.display()));
                done.push(outcome);
            }
        }
    }
    invocation.show(&serde_json::json!({ "projects": done, "failures": failures }), |_| {
        texts.join("\n\n")
    })?;
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
