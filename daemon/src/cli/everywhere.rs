//! `wolfctl update` and `wolfctl uninstall --all`, which go through every project that has our hooks.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::invocation::Invocation;
use super::{changes, each_project, global, init};
use crate::app::reports::projects;
use crate::error::Error;
use crate::install::{self, renew};

fn registered_roots(invocation: &Invocation) -> Result<Vec<PathBuf>> {
    invocation.sync(false);
    let mut roots = Vec::new();
    for project in projects::enrolled(&invocation.home)? {
        if renew::is_set_up(&project.root) {
            roots.push(project.root);
        }
    }
    Ok(roots)
}

pub fn update(invocation: &Invocation, name: Option<&str>, dry_run: bool, only_list: bool) -> Result<()> {
    let mut roots = registered_roots(invocation)?;
    if let Some(name) = name {
        roots.retain(|root| projects::name(root) == name);
        if roots.is_empty() {
            bail!(Error::usage("no project of that name has wolfd's hooks").hint("`wolfctl update --list` shows them"));
        }
    }
    if only_list {
        let lines = roots.iter().map(|root| format!("{}\n", root.display()));
        return invocation.show(&roots, |_| lines.collect());
    }
    let mut results = each_project::Results::default();
    if name.is_none() && install::global::is_registered(&invocation.home) {
        match global::renew(invocation, dry_run) {
            Ok((outcome, text)) => results.add(vec![outcome], text),
            Err(error) => results.failures.push(format!("{error:#}")),
        }
    }
    results.gather(invocation, roots, |there| {
        let outcomes = renew::renew(&there.home, &there.cwd, dry_run, there)?;
        let texts: Vec<String> = outcomes
            .iter()
            .map(|outcome| changes::describe(outcome, "Up to date."))
            .collect();
        Ok((outcomes, texts.join("\n")))
    });
    results.show(invocation)
}

pub fn uninstall(invocation: &Invocation, dry_run: bool) -> Result<()> {
    let roots = registered_roots(invocation)?;
    each_project::run(invocation, roots, |there| init::uninstall(there, dry_run))
}
