//! Registering the hooks once for the user, and taking them out again.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wolf_protocol::Home;
use wolf_protocol::global::{self, Proof};
use wolf_protocol::project::{GitDirs, nearest_wolf, proof};

use super::outcome::Outcome;
use super::{locations, proofs};
use crate::error::{Error, OrWarn};
use crate::harness::global::{GlobalFile, Record};
use crate::harness::managed::{self, Change};
use crate::harness::{self, AGENTS, Agent, disk};
use crate::project::{Project, standing, user_home};

/// A worktree that the daemon has served.
pub struct Served {
    pub root: PathBuf,
    pub has_events: bool,
}

pub struct Registered {
    pub outcome: Outcome,
    pub agents: Vec<&'static str>,
    /// What a person has yet to do in their agents.
    pub next_steps: Vec<&'static str>,
}

pub fn is_registered(home: &Home) -> bool {
    global::record(home).exists()
}

/// The files that hold this client's global hooks, where the home has no record of any.
pub fn unrecorded_files(home: &Home) -> Vec<PathBuf> {
    let Some(client) = locations::client().ok().filter(|_| !is_registered(home)) else {
        return Vec::new();
    };
    let with_our_hooks = |agent: &Agent| {
        let file = GlobalFile::of(*agent, &client)?;
        matches!(file.managed(*agent)?.plan_install(), Ok(None)).then_some(file.path)
    };
    AGENTS.iter().filter_map(with_our_hooks).collect()
}

/// With no agent chosen, it takes those that are installed.
pub fn register(home: &Home, chosen: &[Agent], served: &[Served], dry_run: bool) -> Result<Registered> {
    let client = locations::existing_client()?;
    let mut outcome = outcome_in_home(dry_run);
    let mut wanted = Vec::new();
    for agent in if chosen.is_empty() {
        installed(&client)
    } else {
        chosen.to_vec()
    } {
        match GlobalFile::of(agent, &client) {
            Some(file) => wanted.push((agent, file)),
            None => outcome.notes.push(format!(
                "{} has no hooks for every repository. `wolfctl init` sets it up in a project.",
                agent.name()
            )),
        }
    }
    if wanted.is_empty() {
        bail!(
            Error::usage("none of these agents has hooks for every repository").hint("Run `wolfctl init` in a project")
        );
    }
    let changes = plan_install(&wanted)?;
    if !dry_run {
        if !is_registered(home) {
            vouch_for_earlier_projects(home, served, &mut outcome.notes);
        }
        // First, since it is what keeps the hooks from trusting a stranger's `.wolf/`.
        record(home, wanted.iter().map(|(_, file)| file))?;
    }
    outcome.carry_out(home, &changes)?;
    Ok(Registered {
        outcome,
        agents: wanted.iter().map(|(agent, _)| agent.name()).collect(),
        next_steps: (wanted.iter().filter_map(|(agent, file)| file.hooks(*agent)?.next_step)).collect(),
    })
}

/// Writes the recorded files again, for the client that is beside this program.
pub fn renew(home: &Home, dry_run: bool) -> Result<Outcome> {
    let client = locations::existing_client()?;
    let mut wanted = with_agents(Record::read(home)?.files);
    for (_, file) in &mut wanted {
        file.client = client.clone();
    }
    let mut outcome = outcome_in_home(dry_run);
    outcome.carry_out(home, &plan_install(&wanted)?)?;
    if !dry_run {
        record(home, wanted.iter().map(|(_, file)| file))?;
    }
    Ok(outcome)
}

pub fn unregister(home: &Home, served: &[Served], dry_run: bool) -> Result<Outcome> {
    let mut outcome = outcome_in_home(dry_run);
    let mut failures = Vec::new();
    for (agent, file) in wherever_hooks_may_be(home)? {
        let removed = plan_removal(home, agent, &file).and_then(|change| outcome.carry_out(home, change.as_slice()));
        if let Err(error) = removed {
            failures.push(format!("{error:#}"));
        }
    }
    // The record stays for as long as any of the hooks does.
    ensure!(failures.is_empty(), Error::config(failures.join("\n")));
    if !dry_run && is_registered(home) {
        std::fs::remove_file(global::record(home)).context("the hooks are gone, but their record is not")?;
        for git in served.iter().filter_map(|worktree| GitDirs::around(&worktree.root)) {
            let saved_output = standing::guest_folder(&git);
            disk::if_present(std::fs::remove_dir_all(&saved_output), &saved_output);
        }
    }
    Ok(outcome)
}

/// It names each file by its whole path.
fn outcome_in_home(dry_run: bool) -> Outcome {
    Outcome::new(&user_home(), dry_run).with_whole_paths()
}

/// A variable may have put an agent's settings where its profile does not look.
fn installed(client: &Path) -> Vec<Agent> {
    let detected = harness::detected_agents();
    let is_installed = |agent: &Agent| {
        GlobalFile::of(*agent, client).is_some_and(|file| {
            detected.iter().any(|other| other.name() == agent.name()) || file.path.parent().is_some_and(Path::is_dir)
        })
    };
    AGENTS.iter().copied().filter(is_installed).collect()
}

/// An agent of a later release is left out.
fn with_agents(files: Vec<GlobalFile>) -> Vec<(Agent, GlobalFile)> {
    let with_agent = |file: GlobalFile| Some((harness::agent_named(&file.agent)?, file));
    files.into_iter().filter_map(with_agent).collect()
}

fn plan_install(wanted: &[(Agent, GlobalFile)]) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for file in managed::merged(wanted.iter().filter_map(|(agent, file)| file.managed(*agent))) {
        changes.extend(file.plan_install().context("no hooks were installed")?);
    }
    Ok(changes)
}

fn plan_removal(home: &Home, agent: Agent, file: &GlobalFile) -> Result<Option<Change>> {
    let Some(managed) = file.managed(agent) else {
        return Ok(None);
    };
    let change = managed.plan_removal(home)?;
    Ok(change.map(|change| change.sparing(&file.existing_folder)))
}

fn record<'a>(home: &Home, files: impl Iterator<Item = &'a GlobalFile>) -> Result<()> {
    let mut record = Record::read(home).or_warn("it is written afresh").unwrap_or_default();
    for file in files {
        match record.files.iter_mut().find(|known| known.path == file.path) {
            Some(known) => known.client = file.client.clone(),
            None => record.files.push(file.clone()),
        }
    }
    record.write(home)?;
    Ok(std::fs::write(global::lasting_marker(home), "")?)
}

/// The recorded files, and in case the record is lost, those that this process's variables choose.
fn wherever_hooks_may_be(home: &Home) -> Result<Vec<(Agent, GlobalFile)>> {
    let client = locations::client()?;
    let record = Record::read(home).or_warn("only the usual places are cleared");
    let mut files = record.unwrap_or_default().files;
    for file in AGENTS.iter().filter_map(|agent| GlobalFile::of(*agent, &client)) {
        if files.iter().all(|known| known.path != file.path) {
            files.push(file);
        }
    }
    Ok(with_agents(files))
}

/// Earlier releases wrote no proof, and a teammate's clone has needed none.
fn vouch_for_earlier_projects(home: &Home, served: &[Served], notes: &mut Vec<String>) {
    let events_are_of_own_hooks = !global::lasting_marker(home).exists();
    for Served { root, has_events } in served {
        if nearest_wolf(root) != Some(root) || proof(home, root).is_some() {
            continue;
        }
        let registrations = harness::own_registrations(&Project::stand_in(root, String::new()), &mut Vec::new());
        let mut files = registrations.iter().map(|registration| root.join(&registration.file));
        let proof = if files.any(|file| managed::was_edited_by_us(home, &file)) {
            Proof::Init
        } else if *has_events && events_are_of_own_hooks && !registrations.is_empty() {
            Proof::TeamHooks
        } else {
            continue;
        };
        if let Err(error) = proofs::give(home, root, proof) {
            notes.push(format!("Run `wolfctl init` again in {}: {error:#}.", root.display()));
        }
    }
}
