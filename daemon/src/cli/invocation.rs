//! What every command starts from.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use wolf_protocol::Home;

use super::output;
use crate::error::Error;
use crate::project::Project;
use crate::project::personal::Personal;

pub struct Invocation {
    pub home: Home,
    pub cwd: PathBuf,
    pub json: bool,
}

impl Invocation {
    pub fn from_environment(json: bool) -> Result<Self> {
        Ok(Self {
            home: Home::from_env().context(Error::environment("neither HOME nor WOLF_HOME is set"))?,
            cwd: std::env::current_dir().context(Error::environment("the current folder no longer exists"))?,
            json,
        })
    }

    /// As if the command had been typed in another folder.
    pub fn at(&self, cwd: PathBuf) -> Self {
        Self {
            home: self.home.clone(),
            cwd,
            json: self.json,
        }
    }

    pub fn project(&self) -> Result<Project> {
        Ok(Project::around(&self.cwd)?.with_settings_of(Personal::new(&self.home)))
    }

    /// Prints a command's result, as JSON if that was asked for.
    pub fn show<T: Serialize>(&self, value: &T, as_text: impl FnOnce(&T) -> String) -> Result<()> {
        if self.json {
            output::print(serde_json::to_string_pretty(value)?)
        } else {
            output::print(as_text(value))
        }
    }
}
