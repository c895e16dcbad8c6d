//! The record of the hooks in the user's own settings, and whether those files still hold them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wolf_protocol::{Home, global};

use super::interface::Agent;
use super::managed::ManagedFile;
use super::setup::{GlobalHooks, Registration};
use crate::error::Error;
use crate::project::files;

const MEND: &str = "Run `wolfctl init --global` again.";

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub files: Vec<GlobalFile>,
}

/// One settings file that holds global hooks. Variables chose it, and they may differ the next time.
#[derive(Clone, Serialize, Deserialize)]
pub struct GlobalFile {
    pub agent: String,
    pub path: PathBuf,
    pub client: PathBuf,
    /// The nearest folder that was there before. It stays, even if uninstalling leaves it empty.
    pub existing_folder: PathBuf,
}

impl Record {
    /// Empty if the user has no global hooks.
    pub fn read(home: &Home) -> Result<Self> {
        let path = global::record(home);
        let read = || match files::read(&path)? {
            Some(text) => Ok(serde_json::from_str(&text)?),
            None => anyhow::Ok(Self::default()),
        };
        read().with_context(|| Error::environment(format!("{} cannot be read", path.display())))
    }

    pub fn write(&self, home: &Home) -> Result<()> {
        home.create()?;
        Ok(files::replace(
            &global::record(home),
            &serde_json::to_string_pretty(self)?,
        )?)
    }
}

impl GlobalFile {
    /// Where this process's variables put the agent's hooks. `None` for an agent that has none.
    pub fn of(agent: Agent, client: &Path) -> Option<Self> {
        let hooks = agent.global_hooks(client, &|name| std::env::var(name).ok())?;
        let path = std::path::absolute(hooks.file).ok()?;
        Some(Self {
            agent: agent.name().to_owned(),
            existing_folder: path.ancestors().skip(1).find(|folder| folder.is_dir())?.to_owned(),
            client: client.to_owned(),
            path,
        })
    }

    pub fn hooks(&self, agent: Agent) -> Option<GlobalHooks> {
        agent.global_hooks(&self.client, &|_| None)
    }

    pub fn managed(&self, agent: Agent) -> Option<ManagedFile> {
        Some(ManagedFile::of_the_user(&self.path, self.hooks(agent)?.part))
    }

    /// What is wrong with it is added to `problems`.
    pub fn inspect(&self, agent: Agent, problems: &mut Vec<String>) -> Option<Registration> {
        let file = self.path.display().to_string();
        match self.managed(agent)?.plan_install() {
            Ok(None) if self.client.exists() => {}
            Ok(None) => problems.push(format!("{file} runs {}, which is gone. {MEND}", self.client.display())),
            Ok(Some(_)) => problems.push(format!("wolfd's hooks in {file} are missing or outdated. {MEND}")),
            Err(error) => problems.push(format!("{file} cannot be read: {}", error.root_cause())),
        }
        Some(Registration {
            agent: agent.name(),
            file,
            is_shared: false,
            advice: self.hooks(agent)?.advice,
        })
    }
}
