//! Enrolling a project, and taking it over from OpenWolf on the way. Every change is planned before any is made.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use wolf_protocol::Home;
use wolf_protocol::global::Proof;

use super::outcome::Outcome;
use super::takeover::backup::{self, Backup};
use super::takeover::config::FILE as CONFIG_FILE;
use super::takeover::records::Taken;
use super::takeover::{PROTOCOL, Plan, Report};
use super::{locations, merge_driver, migration, private, proofs};
use crate::anatomy::export::{Format, JSON_FILE, MARKDOWN_FILE};
use crate::anatomy::scan;
use crate::error::OrWarn;
use crate::harness::managed::{self, Change, ManagedFile};
use crate::harness::{self, Agent, Scope, Setup};
use crate::memory::{buglog, cerebrum, journal, status};
use crate::project::config::{self, Config};
use crate::project::{Project, files, git, privacy, repository_around};

const GITIGNORE: &str = include_str!("../../../packaging/templates/gitignore");
/// Each name with its text. They are written only where they are missing.
const STARTER_FILES: [(&str, &str); 7] = [
    (migration::IGNORE_FILE, GITIGNORE),
    (CONFIG_FILE, config::TEMPLATE),
    (".wolf/OPENWOLF.md", PROTOCOL),
    (cerebrum::FILE, cerebrum::TEMPLATE),
    (status::FILE, status::TEMPLATE),
    (journal::FILE, journal::TEMPLATE),
    (buglog::FILE, buglog::TEMPLATE),
];

pub struct Choices {
    /// With none, those that are detected.
    pub agents: Vec<Agent>,
    pub scope: Scope,
    pub with_mcp: bool,
    /// A project that is private already stays so without it.
    pub is_private: bool,
    pub dry_run: bool,
}

/// What enrolling needs of the daemon, which only the caller can reach.
pub trait Daemon {
    fn start(&self) -> Result<()>;
    fn take_in_records(&self) -> Result<Taken>;
    fn scan(&self, job: scan::Job) -> Result<scan::Outcome>;
    /// It does not wait for the import.
    fn start_import(&self);
}

pub struct Enrolled {
    pub outcome: Outcome,
    /// What a person has yet to do in their agents.
    pub next_steps: Vec<String>,
}

/// An enrolment that is under way.
struct Enrolment<'a> {
    home: &'a Home,
    root: &'a Path,
    outcome: Outcome,
    /// Only in a takeover that is not a dry run.
    backup: Option<Backup>,
    is_private: bool,
}

pub fn enrol(home: &Home, cwd: &Path, choices: &Choices, daemon: &dyn Daemon) -> Result<Enrolled> {
    let root = locations::root_for(cwd)?;
    let client = locations::existing_client()?;
    let takeover = Plan::of(&root, !backup::was_taken_over(home, &root)).context("nothing was changed")?;
    let mut agents = agents_to_set_up(choices, takeover.as_ref());
    if choices.agents.is_empty() {
        add_missing(&mut agents, &harness::set_up_without_hooks(&root));
    }
    let setup = Setup {
        root: &root,
        client: &client,
        scope: choices.scope,
        with_mcp: choices.with_mcp,
    };
    let is_private = choices.is_private || privacy::is_private(&root);
    let plan = if is_private { plan_private_install } else { plan_install };
    let mut changes = plan(&setup, &agents)?;

    let mut enrolment = Enrolment {
        home,
        root: &root,
        outcome: Outcome::new(&root, choices.dry_run),
        backup: None,
        is_private,
    };
    if let Some(takeover) = takeover {
        enrolment.take_over(takeover)?;
        // OpenWolf's status line and blocks are out of the way only now.
        changes = plan(&setup, &agents)?;
    }
    enrolment.carry_out(changes)?;
    merge_driver::install(home, &root, &mut enrolment.outcome)?;
    if !choices.dry_run {
        proofs::give(home, &root, Proof::Init)?;
        enrolment.start_serving(daemon)?;
    }
    Ok(Enrolled {
        outcome: enrolment.finish()?,
        next_steps: agents.iter().filter_map(|agent| agent.next_step(&setup)).collect(),
    })
}

fn agents_to_set_up(choices: &Choices, takeover: Option<&Plan>) -> Vec<Agent> {
    let mut agents = choices.agents.clone();
    if agents.is_empty() {
        agents = harness::detected_agents();
    }
    if let Some(takeover) = takeover {
        add_missing(&mut agents, &takeover.agents);
    }
    agents
}

fn add_missing(agents: &mut Vec<Agent>, more: &[Agent]) {
    for &another in more {
        if agents.iter().all(|agent| agent.name() != another.name()) {
            agents.push(another);
        }
    }
}

fn plan_install(setup: &Setup, agents: &[Agent]) -> Result<Vec<Change>> {
    plan_with(setup, agents, Vec::new())
}

fn plan_private_install(setup: &Setup, agents: &[Agent]) -> Result<Vec<Change>> {
    let changes = plan_install(setup, agents)?;
    let created = changes.iter().filter(|change| change.before.is_none());
    let mut exclusions = private::exclusions(setup.root, created);
    exclusions.extend(managed::kept_out_of_git(setup.root, privacy::PRIVATE_FOLDER));
    plan_with(setup, agents, exclusions)
}

fn plan_with(setup: &Setup, agents: &[Agent], more: Vec<ManagedFile>) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    let can_borrow_rules =
        repository_around(setup.root).is_some_and(|git| cerebrum::lender_for(setup.root, &git).is_some());
    for (name, text) in STARTER_FILES {
        let path = files::confine(setup.root, name)?;
        // An empty file would take the borrowed rules out of force.
        let is_borrowed = name == cerebrum::FILE && can_borrow_rules;
        if !path.exists() && !is_borrowed {
            changes.push(Change::exact(path, None, Some(starter_text(setup.root, name, text))));
        }
    }
    for file in managed::merged(agents.iter().flat_map(|agent| agent.files(setup)).chain(more)) {
        changes.extend(file.plan_install().context("no hooks were installed")?);
    }
    Ok(changes)
}

/// A project that has the full format, or has asked for it, goes on committing it.
fn starter_text(root: &Path, name: &str, template: &str) -> String {
    let wants_full = || {
        Config::from_file(files::read(&root.join(CONFIG_FILE)))
            .anatomy
            .openwolf_format
    };
    if name == migration::IGNORE_FILE && (root.join(JSON_FILE).exists() || wants_full()) {
        return migration::ignore_file_for(Format::Full, template);
    }
    template.to_owned()
}

impl Enrolment<'_> {
    fn take_over(&mut self, plan: Plan) -> Result<()> {
        if !self.outcome.dry_run {
            self.backup = Some(Backup::start(self.home, self.root, Timestamp::now())?);
        }
        self.outcome.takeover = Some(Report::of(self.root, &plan));
        self.back_up_anatomy()?;
        self.carry_out(plan.changes)
    }

    fn carry_out(&mut self, mut changes: Vec<Change>) -> Result<()> {
        if self.is_private {
            for name in private::spare_tracked(self.root, &mut changes) {
                let note = format!(
                    "{} is tracked, so a private project goes without the hooks or lines that wolfd would add to it.",
                    name.display()
                );
                if !self.outcome.notes.contains(&note) {
                    self.outcome.notes.push(note);
                }
            }
        }
        if let Some(backup) = &mut self.backup {
            backup.record(&changes)?;
        }
        self.outcome.carry_out(self.home, &changes)
    }

    /// The first scan rewrites these two files, so the backup notes them before it and after.
    fn back_up_anatomy(&mut self) -> Result<()> {
        let Some(backup) = &mut self.backup else { return Ok(()) };
        let as_it_stands = |name| -> std::io::Result<Change> {
            let path = files::confine(self.root, name)?;
            let text = files::read(&path)?;
            Ok(Change::exact(path, text.clone(), text))
        };
        let mut unchanged = Vec::new();
        for name in [JSON_FILE, MARKDOWN_FILE] {
            unchanged.extend(as_it_stands(name).or_warn(&format!("{name} is not in the backup")));
        }
        backup.record(&unchanged)
    }

    fn start_serving(&mut self, daemon: &dyn Daemon) -> Result<()> {
        let project = Project::open(self.root)?;
        daemon
            .start()
            .context("the hooks are registered, but the daemon is not running")?;
        if let Some(report) = &mut self.outcome.takeover {
            report.taken = daemon
                .take_in_records()
                .context("the hooks are registered, but OpenWolf's records were not taken in")?;
        }
        let mut job = scan::Job::whole(project.root);
        // Whoever joins a team's project is left with a clean tree.
        let is_taking_over = self.backup.is_some() && !self.is_private;
        job.export = is_taking_over || project.git.is_none() || !git::is_tracked(self.root, MARKDOWN_FILE);
        let scan = daemon
            .scan(job)
            .context("the hooks are registered, but the first scan failed")?;
        self.outcome.scan = Some(scan);
        daemon.start_import();
        self.back_up_anatomy()
    }

    fn finish(mut self) -> Result<Outcome> {
        if self.is_private && !self.outcome.dry_run {
            let changed = self.outcome.changes.iter().map(|change| change.file.as_path());
            let names = private::still_showing(self.root, changed)?.join(", ");
            if !names.is_empty() {
                self.outcome.notes.push(format!(
                    "Git shows these all the same, as a .gitignore overrides its own list: {names}."
                ));
            }
        }
        if let (Some(backup), Some(report)) = (self.backup, &mut self.outcome.takeover) {
            backup.mark_done()?;
            report.backup = Some(backup.folder);
        }
        Ok(self.outcome)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn an_agent_that_openwolf_served_is_set_up_too_and_only_once() {
        let named = |names: &[&str]| names.iter().map(|name| harness::agent_named(name).unwrap()).collect();
        let choices = Choices {
            agents: named(&["codex"]),
            scope: Scope::Local,
            with_mcp: false,
            is_private: false,
            dry_run: true,
        };
        let mut plan = Plan::default();
        plan.agents = named(&["gemini", "codex", "gemini"]);
        let agents = agents_to_set_up(&choices, Some(&plan));
        assert_eq!(
            Vec::from_iter(agents.iter().map(|agent| agent.name())),
            ["codex", "gemini"]
        );
    }

    #[test]
    fn a_starter_file_that_is_there_is_not_written_again() {
        let scratch = Scratch::new();
        scratch.write(cerebrum::FILE, "Mine");
        let setup = Setup {
            root: &scratch.project.root,
            client: Path::new("wolf-hook"),
            scope: Scope::Local,
            with_mcp: false,
        };
        let changes = plan_install(&setup, &[]).unwrap();
        assert_eq!(changes.len(), STARTER_FILES.len() - 1);
        assert!(changes.iter().all(|change| !change.path.ends_with(cerebrum::FILE)));
    }
}
