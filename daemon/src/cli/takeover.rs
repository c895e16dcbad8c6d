//! The part of `wolfctl init` that takes over from OpenWolf, and `wolfctl restore`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::Invocation;
use super::init::{self, Outcome};
use crate::anatomy::export::{JSON_FILE, MARKDOWN_FILE};
use crate::harness::managed::Change;
use crate::install::takeover::backup::Backup;
use crate::install::takeover::records::{self, Taken};
use crate::install::takeover::{Plan, config};
use crate::project::files;
use crate::text::count;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub taken: Taken,
    descriptions: usize,
    unused_config_keys: Vec<String>,
    notes: Vec<String>,
    /// `None` in a dry run.
    pub backup: Option<PathBuf>,
}

impl Report {
    pub fn of(root: &Path, plan: &Plan) -> Self {
        let (taken, unused_config_keys) = (records::survey(root), config::unused_keys(root));
        Self {
            taken,
            descriptions: plan.descriptions,
            unused_config_keys,
            notes: plan.notes.clone(),
            backup: None,
        }
    }

    pub fn text(&self) -> String {
        let Taken {
            rules,
            fixes,
            journal_blocks,
            archives,
            packets,
            checkpoints,
            receipts,
            measured_sessions,
        } = self.taken;
        let kinds = [
            (rules, "cerebrum entry"),
            (fixes, "bug"),
            (journal_blocks, "journal block"),
            (archives, "archived block"),
            (self.descriptions, "possibly hand-edited description"),
            (checkpoints, "checkpoint"),
            (packets, "packet"),
            (receipts as usize, "receipt"),
            (measured_sessions, "measured session"),
        ];
        let verb = if self.backup.is_some() { "Took" } else { "Would take" };
        let mut lines = vec![format!(
            "{verb} from OpenWolf: {}.",
            kinds.map(|(number, kind)| count(number, kind)).join(", ")
        )];
        if !self.unused_config_keys.is_empty() {
            lines.push(format!(
                "Not used in {}: {}.",
                config::FILE,
                self.unused_config_keys.join(", ")
            ));
        }
        lines.extend(self.notes.clone());
        lines.extend(self.backup.iter().map(|folder| {
            format!(
                "The backup is in {}. `wolfctl restore` undoes the takeover.",
                folder.display()
            )
        }));
        lines.join("\n") + "\n"
    }
}

/// The two anatomy files as they stand, which the first scan will rewrite.
pub fn anatomy_files(root: &Path) -> Vec<Change> {
    let paths = [JSON_FILE, MARKDOWN_FILE]
        .into_iter()
        .flat_map(|name| files::confine(root, name));
    paths
        .filter_map(|path| {
            files::read(&path)
                .ok()
                .map(|text| Change::exact(path, text.clone(), text))
        })
        .collect()
}

pub fn restore(invocation: &Invocation, name: Option<&str>) -> Result<()> {
    let (home, root) = (&invocation.home, init::root_for(&invocation.cwd)?);
    let (backups, mut outcome, mut kept) = (
        Backup::back_to(home, &root, name)?,
        Outcome::new(&root, false),
        String::new(),
    );
    // Whatever cannot be done is found before anything is.
    init::plan_removal(invocation, &root)?;
    backups.iter().try_for_each(|backup| backup.plan_entries().map(drop))?;
    for backup in &backups {
        let (unchanged, newer) = backup.plan_restore()?;
        outcome.carry_out(home, &unchanged)?;
        if !newer.is_empty() {
            let copies = backup.folder.join("before");
            kept += &format!(
                "\nChanged since, so what is newer stays in: {}. The earlier copies are in {}.",
                newer.join(", "),
                copies.display()
            );
        }
    }
    outcome.carry_out(home, &init::plan_removal(invocation, &root)?)?;
    for backup in &backups {
        outcome.carry_out(home, &backup.plan_entries()?)?;
        backup.mark(crate::install::takeover::backup::UNDONE)?;
    }
    invocation.show(&outcome, |outcome| {
        outcome.describe(&format!("The project is OpenWolf's again.{kept}"))
    })
}
