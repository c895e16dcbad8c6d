//! What `init`, `update`, `uninstall` and `restore` changed, in words.

use std::path::Path;

use crate::install::outcome::{Action, ChangedFile, Outcome};
use crate::install::takeover::{Report, config};
use crate::text::count;

/// A dry run has a conclusion of its own.
pub fn describe(outcome: &Outcome, conclusion: &str) -> String {
    let mut lines = Vec::new();
    for ChangedFile { action, file } in &outcome.changes {
        lines.push(line(*action, file, outcome.dry_run));
    }
    lines.extend_from_slice(&outcome.notes);
    if let Some(report) = &outcome.takeover {
        lines.extend(describe_takeover(report));
    }
    lines.push(
        if outcome.dry_run {
            "Nothing was changed."
        } else {
            conclusion
        }
        .to_owned(),
    );
    lines.join("\n")
}

pub fn line(action: Action, file: &Path, dry_run: bool) -> String {
    let verb = match action {
        Action::Create => "create",
        Action::Update => "update",
        Action::Remove => "remove",
    };
    if dry_run {
        format!("would {verb} {}", file.display())
    } else {
        format!("{verb}d {}", file.display())
    }
}

fn describe_takeover(report: &Report) -> Vec<String> {
    let taken = &report.taken;
    let counts = [
        count(taken.rules, "cerebrum entry"),
        count(taken.fixes, "bug"),
        count(taken.journal_blocks, "journal block"),
        count(taken.archives, "archived block"),
        count(report.descriptions, "possibly hand-edited description"),
        count(taken.checkpoints, "checkpoint"),
        count(taken.packets, "packet"),
        count(taken.receipts as usize, "receipt"),
        count(taken.measured_sessions, "measured session"),
    ];
    let verb = if report.backup.is_some() { "Took" } else { "Would take" };
    let mut lines = vec![format!("{verb} from OpenWolf: {}.", counts.join(", "))];
    if !report.unused_config_keys.is_empty() {
        let keys = report.unused_config_keys.join(", ");
        lines.push(format!("Not used in {}: {keys}.", config::FILE));
    }
    lines.extend_from_slice(&report.notes);
    if let Some(folder) = &report.backup {
        let folder = folder.display();
        lines.push(format!(
            "The backup is in {folder}. `wolfctl restore` undoes the takeover."
        ));
    }
    lines
}
