//! `wolfctl init` and `wolfctl uninstall`. Both plan every change before they make any.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wolf_protocol::launch;
use wolf_protocol::project::{GitDirs, WOLF_DIR, find_root};

use super::{Invocation, code, everywhere, takeover};
use crate::anatomy::scan;
use crate::app::reports::Request;
use crate::harness::managed::{self, Change};
use crate::harness::{self, Agent, Setup};
use crate::install::takeover::Plan;
use crate::install::takeover::backup::{self, Backup};
use crate::memory::{buglog, cerebrum, journal, status};
use crate::project::{Project, config, files, user_home};

/// Written only where they are missing.
const STARTER_FILES: [(&str, &str); 7] = [
    (
        ".wolf/.gitignore",
        include_str!("../../../packaging/templates/gitignore"),
    ),
    (".wolf/config.json", config::TEMPLATE),
    (".wolf/OPENWOLF.md", crate::install::takeover::PROTOCOL),
    (cerebrum::FILE, cerebrum::TEMPLATE),
    (status::FILE, status::TEMPLATE),
    (journal::FILE, journal::TEMPLATE),
    (buglog::FILE, buglog::TEMPLATE),
];

#[derive(Default, clap::Args)]
#[command(after_help = "Examples:\n  wolfctl init\n  wolfctl init --agent claude codex --shared")]
pub struct Options {
    /// The project [default: the one around this folder]
    folder: Option<PathBuf>,
    /// The agents to set up [default: claude, and those that are installed]
    #[arg(long, num_args = 1.., value_delimiter = ',', ignore_case = true, value_parser = agent_names())]
    agent: Vec<String>,
    /// Register in files that are committed, for the whole team
    #[arg(long)]
    shared: bool,
    /// Also register `wolfctl mcp` as an MCP server
    #[arg(long)]
    mcp: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take over every project in OpenWolf's registry
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
pub struct Outcome {
    project: PathBuf,
    dry_run: bool,
    changes: Vec<Changed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scan: Option<scan::Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    takeover: Option<takeover::Report>,
}

#[derive(Serialize)]
struct Changed {
    action: &'static str,
    file: PathBuf,
}

fn agent_names() -> clap::builder::PossibleValuesParser {
    harness::AGENTS
        .iter()
        .map(|agent| agent.name())
        .chain(["all"])
        .collect::<Vec<_>>()
        .into()
}

impl Options {
    fn chosen_agents(&self) -> Vec<Agent> {
        let mut agents = Vec::new();
        for name in &self.agent {
            match harness::agent_named(&name.to_lowercase()) {
                Some(agent) => agents.push(agent),
                None => agents.extend(harness::AGENTS),
            }
        }
        agents
    }

    pub fn again(agent: Vec<String>, shared: bool, dry_run: bool) -> Self {
        Self {
            agent,
            shared,
            dry_run,
            ..Self::default()
        }
    }
}

pub fn init(invocation: &Invocation, options: &Options) -> Result<()> {
    if options.all {
        return everywhere::for_each(invocation, crate::install::takeover::registry()?, |there| {
            enrol(there, options)
        });
    }
    let cwd = options.folder.as_ref().map_or(Ok(invocation.cwd.clone()), |folder| {
        folder
            .canonicalize()
            .ok()
            .filter(|path| path.is_dir())
            .with_context(|| format!("{} is not a folder", folder.display()))
    })?;
    let (outcome, text) = enrol(&invocation.at(cwd), options)?;
    invocation.show(&outcome, |_| text)
}

fn plan_install(setup: &Setup, agents: &[Agent]) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (name, text) in STARTER_FILES {
        let path = files::confine(setup.root, name)?;
        changes.extend((!path.exists()).then(|| Change::exact(path, None, Some(text.to_owned()))));
    }
    for file in managed::merged(agents.iter().flat_map(|agent| agent.files(setup))) {
        changes.extend(file.plan_install().context("no hooks were installed")?);
    }
    Ok(changes)
}

/// What was done, and that in words.
pub fn enrol(invocation: &Invocation, options: &Options) -> Result<(Outcome, String)> {
    let (home, root, client) = (&invocation.home, root_for(&invocation.cwd)?, client()?);
    ensure!(
        client.exists(),
        "{} is missing. Install the three wolfd binaries side by side.",
        client.display()
    );
    let plan = Plan::of(&root, !backup::was_taken_over(home, &root)).context("nothing was changed")?;
    let mut agents = if options.agent.is_empty() {
        harness::detected_agents()
    } else {
        options.chosen_agents()
    };
    for agent in plan.iter().flat_map(|plan| &plan.agents) {
        if agents.iter().all(|known| known.name() != agent.name()) {
            agents.push(*agent);
        }
    }
    let setup = Setup {
        root: &root,
        client: &client,
        scope: if options.shared {
            harness::Scope::Shared
        } else {
            harness::Scope::Local
        },
        with_mcp: options.mcp,
    };
    let (mut changes, mut outcome) = (plan_install(&setup, &agents)?, Outcome::new(&root, options.dry_run));
    let mut backup = (plan.is_some() && !options.dry_run)
        .then(|| Backup::start(home, &root, jiff::Timestamp::now()))
        .transpose()?;
    let mut record = |changes: &[Change]| backup.iter_mut().try_for_each(|backup| backup.record(changes));
    if let Some(plan) = &plan {
        outcome.takeover = Some(takeover::Report::of(&root, plan));
        record(&takeover::anatomy_files(&root)).and_then(|()| record(&plan.changes))?;
        outcome.carry_out(home, &plan.changes)?;
        // OpenWolf's status line and blocks are out of the way only now.
        changes = plan_install(&setup, &agents)?;
    }
    record(&changes)?;
    outcome.carry_out(home, &changes)?;
    if !options.dry_run {
        let project = Project::open(&root)?;
        invocation
            .start_daemon()
            .context("the hooks are registered, but the daemon is not running")?;
        if let Some(report) = &mut outcome.takeover {
            report.taken = invocation
                .require(&Request::Inherit)
                .context("the hooks are registered, but OpenWolf's records were not taken in")?;
        }
        outcome.scan = Some(
            invocation
                .scan_all(&project)
                .context("the hooks are registered, but the first scan failed")?,
        );
        record(&takeover::anatomy_files(&root))?;
    }
    backup.iter().try_for_each(|backup| backup.mark(backup::DONE))?;
    outcome
        .takeover
        .iter_mut()
        .for_each(|report| report.backup = backup.take().map(|backup| backup.folder));
    let next = "is enrolled. Start your agent there; `wolfctl status` shows its events arriving.";
    let scanned = outcome.scan.as_ref().map(code::describe).unwrap_or_default();
    let steps: String = agents
        .iter()
        .flat_map(|agent| agent.next_step(&root))
        .map(|step| format!("\n\n{step}"))
        .collect();
    let text = outcome.describe(&format!("{scanned}\n{} {next}{steps}", root.display()));
    Ok((outcome, text))
}

pub fn plan_removal(invocation: &Invocation, root: &Path) -> Result<Vec<Change>> {
    let files = managed::merged(harness::all_files(root, &client()?));
    files
        .iter()
        .filter_map(|file| {
            file.plan_removal(&invocation.home)
                .context("nothing was removed")
                .transpose()
        })
        .collect()
}

pub fn uninstall(invocation: &Invocation, dry_run: bool) -> Result<(Outcome, String)> {
    let root = root_for(&invocation.cwd)?;
    let (mut outcome, is_enrolled) = (Outcome::new(&root, dry_run), root.join(WOLF_DIR).is_dir());
    outcome.carry_out(&invocation.home, &plan_removal(invocation, &root)?)?;
    if is_enrolled && !dry_run {
        invocation.with_native(&Project::open(&root)?, |native| native.export(&[]))?;
    }
    let main = GitDirs::around(&root).and_then(|git| git.main_checkout());
    let elsewhere = main.map(|main| format!("\nHooks that are registered in {} still run here.", main.display()));
    let kept = if is_enrolled {
        " The files in .wolf/ were kept."
    } else {
        ""
    };
    let text = outcome.describe(&format!(
        "This folder registers no wolfd hooks.{kept}{}",
        elsewhere.unwrap_or_default()
    ));
    Ok((outcome, text))
}

fn client() -> Result<PathBuf> {
    Ok(launch::binary(&launch::bin_dir()?, "wolf-hook"))
}

/// The enrolled project around `cwd`, else the repository, else `cwd` itself. A home folder that is
/// a repository of dotfiles does not adopt the folders below it.
pub fn root_for(cwd: &Path) -> Result<PathBuf> {
    let home = user_home().canonicalize().ok();
    let around = [
        find_root(cwd).map(Path::to_owned),
        GitDirs::around(cwd).map(|git| git.work_tree),
    ];
    let root = around
        .into_iter()
        .flatten()
        .find(|root| !home.as_ref().is_some_and(|home| home.starts_with(root)));
    let root = root.unwrap_or_else(|| cwd.to_owned()).canonicalize()?;
    ensure!(
        Some(&root) != home.as_ref(),
        "this is your home folder. Run the command inside a project."
    );
    ensure!(
        !root.join(WOLF_DIR).is_symlink(),
        "{WOLF_DIR} is a link. Make it a real folder in the project."
    );
    Ok(root)
}

impl Outcome {
    pub fn new(project: &Path, dry_run: bool) -> Self {
        Self {
            project: project.to_owned(),
            dry_run,
            changes: Vec::new(),
            scan: None,
            takeover: None,
        }
    }

    pub fn carry_out(&mut self, home: &wolf_protocol::Home, planned: &[Change]) -> Result<()> {
        for change in planned {
            let file = change
                .path
                .strip_prefix(&self.project)
                .unwrap_or(&change.path)
                .to_owned();
            if !self.dry_run {
                change.apply(home)?;
            }
            let action = match (&change.before, &change.after) {
                (None, _) => "create",
                (_, None) => "remove",
                _ => "update",
            };
            if self.changes.iter().all(|known| known.file != file) {
                self.changes.push(Changed { action, file });
            }
        }
        Ok(())
    }

    pub fn describe(&self, conclusion: &str) -> String {
        let taken = self.takeover.as_ref().map(takeover::Report::text).unwrap_or_default();
        let line = |Changed { action, file }: &Changed| match self.dry_run {
            true => format!("would {action} {}\n", file.display()),
            false => format!("{action}d {}\n", file.display()),
        };
        let changes: String = self.changes.iter().map(line).collect();
        format!(
            "{changes}{taken}{}",
            if self.dry_run {
                "Nothing was changed."
            } else {
                conclusion
            }
        )
    }
}
