//! `wolfctl uninstall --self`. A step that fails is named, and the others go on, unless hooks are left.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use wolf_protocol::launch;
use wolf_protocol::project::{WOLF_DIR, proof};

use super::invocation::Invocation;
use super::{changes, global, guards, manual};
use crate::app::reports::projects;
use crate::error::Error;
use crate::harness;
use crate::install::outcome::{Action, ChangedFile, Outcome};
use crate::install::removal::data;
use crate::install::removal::installed::{Installed, Origin};
use crate::install::service;
use crate::install::uninstall::{self, Tracked};
use crate::platform::removal::remove_program;
use crate::project::{Project, standing, user_home};

const PACKAGES: [&str; 2] = ["wolfd", "wolf-hook"];
const HOOKS_ARE_LEFT: &str = "Some hooks cannot be removed, so the programs, the service and your data stay. Mend the file \
                              that is named below, and run this command again.";
const WHAT_IS_LOST: &str = "This would delete for good: the ledger of your usage and costs, checkpoints and the history of \
                            sessions, your approvals of rules, the backups that `restore` needs, and your own settings.";

#[derive(Default, Serialize)]
struct Removal {
    dry_run: bool,
    projects: Vec<Outcome>,
    global: Option<Outcome>,
    /// The service's definition, the installed files, and any data.
    removed: Vec<PathBuf>,
    /// The folder of the user's data, if it stays.
    kept_data: Option<PathBuf>,
    notes: Vec<String>,
    failures: Vec<String>,
}

pub fn run(invocation: &Invocation, wolfctl: clap::Command, deletes_data: bool, dry_run: bool) -> Result<()> {
    if deletes_data && !dry_run && harness::is_agent_shell() {
        bail!(Error::usage("your data cannot be deleted from an agent's shell").hint("Use your own terminal"));
    }
    let bin_dir = launch::bin_dir()?;
    let installed = Installed::find(&user_home(), &bin_dir, &manual::man_page_names(wolfctl));
    let roots = set_up_roots(invocation).context("nothing was removed, because the projects cannot be listed")?;
    if !dry_run {
        guards::before_removing_wolfd(invocation)?;
    }
    let was_stopped = invocation.home.stopped_marker().exists();

    let mut removal = Removal {
        dry_run,
        ..Removal::default()
    };
    removal.clear_projects(invocation, roots);
    removal.global = removal.attempt(
        "The global hooks",
        global::uninstall(invocation, dry_run).map(|done| done.0),
    );
    if !removal.failures.is_empty() {
        // Those hooks still run the programs, and removing them later takes the programs and the data too.
        removal.notes.push(HOOKS_ARE_LEFT.to_owned());
        removal.kept_data = Some(invocation.home.dir().to_owned()).filter(|folder| folder.exists());
        return removal.report(invocation);
    }
    removal.remove_service(invocation);
    let has_stopped = removal.stop_daemon(invocation);
    removal.remove_programs(&installed, &bin_dir);
    removal.remove_other_files(&installed);
    if !dry_run && !was_stopped && !launch::binary(&bin_dir, "wolfd").exists() {
        // It would keep a later installation's hooks from starting their daemon.
        let _ = std::fs::remove_file(invocation.home.stopped_marker());
    }
    if deletes_data && has_stopped {
        removal.delete_data(invocation);
    } else if invocation.home.dir().exists() {
        removal.kept_data = Some(invocation.home.dir().to_owned());
    }
    removal.report(invocation)
}

/// Also those whose settings cannot be read, and those whose `.wolf/` has been deleted.
fn set_up_roots(invocation: &Invocation) -> Result<Vec<PathBuf>> {
    invocation.sync(false);
    let mut roots = Vec::new();
    for known in projects::recorded(&invocation.home)? {
        let root = known.root;
        let is_proven = proof(&invocation.home, &root).is_some();
        // What a present or former guest registers came with the clone.
        let is_enrolled = root.join(WOLF_DIR).is_dir() && !standing::is_unproven(&root);
        let has_own_hooks = || {
            let mut problems = Vec::new();
            let found = harness::own_registrations(&Project::stand_in(&root, String::new()), &mut problems);
            !found.is_empty() || !problems.is_empty()
        };
        if root.is_dir() && (is_proven || is_enrolled && has_own_hooks()) {
            roots.push(root);
        }
    }
    Ok(roots)
}

impl Removal {
    fn report(&self, invocation: &Invocation) -> Result<()> {
        invocation.show(self, Self::as_text)?;
        ensure!(self.failures.is_empty(), "{}", self.failures.join("\n"));
        Ok(())
    }

    fn attempt<T>(&mut self, subject: impl std::fmt::Display, outcome: Result<T>) -> Option<T> {
        outcome
            .map_err(|error| self.failures.push(format!("{subject}: {error:#}")))
            .ok()
    }

    fn clear_projects(&mut self, invocation: &Invocation, roots: Vec<PathBuf>) {
        for root in roots {
            let done = uninstall::uninstall(&invocation.home, &root, Tracked::Stay, self.dry_run);
            if let Some(done) = self.attempt(root.display(), done) {
                let refusals = harness::refused_links(&root);
                self.notes
                    .extend(refusals.iter().map(|refusal| format!("{}: {refusal}", root.display())));
                if !done.spared.is_empty() {
                    let names = Vec::from_iter(done.spared.iter().map(|name| name.to_string_lossy()));
                    self.notes.push(format!(
                        "In {}, the files that git tracks stay, and their hooks do nothing without wolfd: {}.",
                        root.display(),
                        names.join(", ")
                    ));
                }
                self.projects.push(done.outcome);
            }
        }
    }

    fn remove_service(&mut self, invocation: &Invocation) {
        let file = service::file(&invocation.home);
        let was_installed = if self.dry_run {
            Ok(file.exists())
        } else {
            service::uninstall(&invocation.home)
        };
        if self.attempt("The service", was_installed) == Some(true) {
            self.removed.push(file);
        }
    }

    /// Says whether none runs afterwards.
    fn stop_daemon(&mut self, invocation: &Invocation) -> bool {
        let is_running = invocation.home.daemon_is_alive();
        // Stopping would create the folder. Where it is there, the stop also keeps open sessions from starting another.
        if !self.dry_run
            && invocation.home.dir().exists()
            && self.attempt("The daemon", invocation.stop_daemon()).is_none()
        {
            return false;
        }
        if is_running {
            let note = if self.dry_run {
                "The daemon would be stopped."
            } else {
                "The daemon was stopped."
            };
            self.notes.push(note.to_owned());
        }
        true
    }

    /// `remove` does not run in a dry run.
    fn remove<T: Default>(&mut self, path: &Path, remove: impl FnOnce(&Path) -> io::Result<T>) -> Option<T> {
        let outcome = if self.dry_run { Ok(T::default()) } else { remove(path) };
        let rest = self.attempt(path.display(), outcome.context("it cannot be removed"))?;
        self.removed.push(path.to_owned());
        Some(rest)
    }

    fn remove_programs(&mut self, installed: &Installed, bin_dir: &Path) {
        for program in &installed.programs {
            if let Some(Some(rest)) = self.remove(program, remove_program) {
                self.notes.push(format!(
                    "A running program cannot be deleted, so it was renamed. If {} is still there in a minute, delete it.",
                    rest.display()
                ));
            }
        }
        if let Some(other) = &installed.other_installation {
            self.notes.push(format!(
                "The installation in {} stays, since this wolfctl is not part of it. Run its own `wolfctl uninstall --self`.",
                other.display()
            ));
        }
        let folder = bin_dir.display();
        match &installed.origin {
            Origin::Installer => {}
            Origin::Cargo { root } => self.uninstall_with_cargo(root),
            Origin::Build => self.notes.push(format!("The programs in {folder} stay, since that is a build folder.")),
            Origin::Unknown => self.notes.push(format!(
                "The programs in {folder} stay, since nothing shows that the installer placed them. Remove wolfd, wolfctl \
                 and wolf-hook the way they came."
            )),
        }
    }

    /// Cargo keeps a list of what it has installed, which deleting the programs would leave wrong.
    fn uninstall_with_cargo(&mut self, root: &Path) {
        let line = format!("cargo uninstall --root \"{}\" {}", root.display(), PACKAGES.join(" "));
        let has_run = || {
            let mut cargo = Command::new("cargo");
            cargo
                .args(["uninstall", "--root"])
                .arg(root)
                .args(PACKAGES)
                .stdin(Stdio::null());
            cargo.output().is_ok_and(|output| output.status.success())
        };
        self.notes.push(if self.dry_run {
            format!("Cargo installed the programs, so `{line}` would remove them.")
        } else if has_run() {
            format!("Cargo installed the programs, and `{line}` has removed them.")
        } else {
            format!("Cargo installed the programs, and they are still there. Run `{line}`.")
        });
    }

    fn remove_other_files(&mut self, installed: &Installed) {
        for file in &installed.other_files {
            self.remove(file, |file| std::fs::remove_file(file));
            if !self.dry_run {
                // One that holds anything else refuses.
                let own_folders = file
                    .ancestors()
                    .skip(1)
                    .take_while(|folder| folder.starts_with(&installed.own_folder));
                own_folders.for_each(|folder| _ = std::fs::remove_dir(folder));
            }
        }
    }

    fn delete_data(&mut self, invocation: &Invocation) {
        let folder = invocation.home.dir();
        let known = self.attempt("The list of repositories", projects::recorded(&invocation.home));
        let mut entries = data::in_repositories(known.into_iter().flatten().map(|known| known.root));
        entries.extend(data::entries(&invocation.home, &user_home()));
        for entry in entries {
            self.remove(&entry, |entry| {
                if entry.is_dir() {
                    std::fs::remove_dir_all(entry)
                } else {
                    std::fs::remove_file(entry)
                }
            });
        }
        if self.dry_run {
            self.notes.push(WHAT_IS_LOST.to_owned());
            return;
        }
        for folder in data::folders(&invocation.home) {
            // One that holds anything else refuses.
            let _ = std::fs::remove_dir(folder);
        }
        if folder.exists() {
            self.notes
                .push(format!("{} holds other files, and stays.", folder.display()));
        }
    }

    fn as_text(&self) -> String {
        let mut lines = Vec::new();
        for outcome in self.projects.iter().chain(&self.global) {
            for ChangedFile { action, file } in &outcome.changes {
                lines.push(changes::line(*action, &outcome.project.join(file), self.dry_run));
            }
        }
        let is_man_page = |file: &&PathBuf| file.parent().is_some_and(|folder| folder.ends_with("man/man1"));
        let (man_pages, others): (Vec<_>, Vec<_>) = self.removed.iter().partition(is_man_page);
        lines.extend(
            others
                .iter()
                .map(|file| changes::line(Action::Remove, file, self.dry_run)),
        );
        // There are about a hundred.
        if let [first, more @ ..] = &man_pages[..] {
            let line = changes::line(Action::Remove, first, self.dry_run);
            lines.push(format!(
                "{line} and {}",
                crate::text::count(more.len(), "other man page")
            ));
        }
        lines.extend_from_slice(&self.notes);
        if let Some(folder) = &self.kept_data {
            lines.push(format!(
                "Your data stays in {}: the ledger, checkpoints, approvals, backups and settings. Deleting that folder \
                 deletes it, as `--delete-data` does.",
                folder.display()
            ));
        }
        lines.push("Each project's .wolf/ stays.".to_owned());
        if self.dry_run {
            lines.push("Nothing was changed.".to_owned());
        }
        lines.join("\n")
    }
}
