//! `wolfctl init` and `wolfctl uninstall`. Both plan every change before they make any.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wolf_protocol::launch;
use wolf_protocol::project::{GitDirs, WOLF_DIR, find_root};

use super::{Invocation, code};
use crate::anatomy::scan;
use crate::harness::managed::{self, Change};
use crate::harness::{self, Agent, Setup};
use crate::memory::{buglog, cerebrum, journal, status};
use crate::project::{Project, config, files, user_home};

/// Written only where they are missing.
const STARTER_FILES: [(&str, &str); 7] = [
    (".wolf/.gitignore", include_str!("../../../packaging/templates/gitignore")),
    (".wolf/config.json", config::TEMPLATE),
    (".wolf/OPENWOLF.md", include_str!("../../../packaging/templates/OPENWOLF.md")),
    (cerebrum::FILE, cerebrum::TEMPLATE),
    (status::FILE, status::TEMPLATE),
    (journal::FILE, journal::TEMPLATE),
    (buglog::FILE, buglog::TEMPLATE),
];

#[derive(clap::Args)]
pub struct Options {
    /// The agents to set up [default: claude, and those that are installed]
    #[arg(long, num_args = 1.., value_delimiter = ',', ignore_case = true)]
    agent: Vec<Agent>,
    /// Register in files that are committed, for the whole team
    #[arg(long)]
    shared: bool,
    /// Also register `wolfctl mcp` as an MCP server
    #[arg(long)]
    mcp: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Outcome {
    project: PathBuf,
    dry_run: bool,
    changes: Vec<Changed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scan: Option<scan::Outcome>,
}

#[derive(Serialize)]
struct Changed {
    action: &'static str,
    file: PathBuf,
}

pub fn init(invocation: &Invocation, options: &Options) -> Result<()> {
    let root = root_for(&invocation.cwd)?;
    let client = client()?;
    ensure!(client.exists(), "{} is missing. Install the three wolfd binaries side by side.", client.display());
    let mut changes = Vec::new();
    for (name, text) in STARTER_FILES {
        let path = files::confine(&root, name)?;
        changes.extend((!path.exists()).then(|| Change::whole(path, text)));
    }
    let setup = Setup { root: &root, client: &client, is_shared: options.shared, with_mcp: options.mcp };
    let agents = if options.agent.is_empty() { Agent::detected() } else { options.agent.clone() };
    for file in managed::merged(agents.iter().flat_map(|agent| agent.files(&setup))) {
        changes.extend(file.plan_install().context("no hooks were installed")?);
    }
    let mut outcome = carry_out(invocation, root, changes, options.dry_run)?;
    if !options.dry_run {
        let project = Project::open(&outcome.project)?;
        invocation.start_daemon().context("the hooks are registered, but the daemon is not running")?;
        outcome.scan =
            Some(invocation.scan_all(&project).context("the hooks are registered, but the first scan failed")?);
    }
    invocation.show(&outcome, |outcome| {
        let next = "is enrolled. Start your agent there; `wolfctl status` shows its events arriving.";
        let scanned = outcome.scan.as_ref().map(code::describe).unwrap_or_default();
        let steps: String = agents
            .iter()
            .flat_map(|agent| agent.next_steps(&outcome.project))
            .map(|step| format!("\n\n{step}"))
            .collect();
        outcome.describe(&format!("{scanned}\n{} {next}{steps}", outcome.project.display()))
    })
}

pub fn uninstall(invocation: &Invocation, dry_run: bool) -> Result<()> {
    let root = root_for(&invocation.cwd)?;
    let mut changes = Vec::new();
    for file in managed::merged(harness::all_files(&root, &client()?)) {
        changes.extend(file.plan_removal(&invocation.home).context("nothing was removed")?);
    }
    let outcome = carry_out(invocation, root, changes, dry_run)?;
    invocation.show(&outcome, |outcome| {
        let main = GitDirs::around(&outcome.project).and_then(|git| git.main_checkout());
        let elsewhere = main.map(|main| format!("\nHooks that are registered in {} still run here.", main.display()));
        outcome.describe(&format!(
            "This folder registers no wolfd hooks. The files in .wolf/ were kept.{}",
            elsewhere.unwrap_or_default()
        ))
    })
}

fn client() -> Result<PathBuf> {
    Ok(launch::binary(&launch::bin_dir()?, "wolf-hook"))
}

/// The enrolled project around `cwd`, else the repository, else `cwd` itself. A home folder that is
/// a repository of dotfiles does not adopt the folders below it.
fn root_for(cwd: &Path) -> Result<PathBuf> {
    let home = user_home().canonicalize().ok();
    let around = [find_root(cwd).map(Path::to_owned), GitDirs::around(cwd).map(|git| git.work_tree)];
    let root = around.into_iter().flatten().find(|root| !home.as_ref().is_some_and(|home| home.starts_with(root)));
    let root = root.unwrap_or_else(|| cwd.to_owned()).canonicalize()?;
    ensure!(Some(&root) != home.as_ref(), "this is your home folder. Run the command inside a project.");
    ensure!(!root.join(WOLF_DIR).is_symlink(), "{WOLF_DIR} is a link. Make it a real folder in the project.");
    Ok(root)
}

fn carry_out(invocation: &Invocation, project: PathBuf, planned: Vec<Change>, dry_run: bool) -> Result<Outcome> {
    let mut changes: Vec<Changed> = Vec::new();
    for change in planned {
        let file = change.path.strip_prefix(&project).unwrap_or(&change.path).to_owned();

        if !dry_run {
            change.apply(&invocation.home)?;
        }
        let action = match (&change.before, &change.after) {
            (None, _) => "create",
            (_, None) => "remove",
            _ => "update",
        };
        changes.push(Changed { action, file });
    }
    Ok(Outcome { project, dry_run, changes, scan: None })
}

impl Outcome {
    fn describe(&self, conclusion: &str) -> String {
        let line = |Changed { action, file }: &Changed| match self.dry_run {
            true => format!("would {action} {}\n", file.display()),
            false => format!("{action}d {}\n", file.display()),
        };
        let changes: String = self.changes.iter().map(line).collect();
        format!("{changes}{}", if self.dry_run { "Nothing was changed." } else { conclusion })
    }
}
