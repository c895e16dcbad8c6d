//! What an agent gave to a shell, whichever shell that is.

use super::powershell::{self, Restatement};
use super::shell_steps::{self, Step};

pub struct Script<'a> {
    /// The only form that is shown or stored.
    pub written: &'a str,
    restatement: Option<Restatement>,
}

impl<'a> Script<'a> {
    pub fn of_bash(written: &'a str) -> Self {
        Self {
            written,
            restatement: None,
        }
    }

    pub fn of_powershell(written: &'a str) -> Self {
        Self {
            written,
            restatement: Some(powershell::restate(written)),
        }
    }

    /// The form that is parsed.
    pub fn in_bash(&self) -> &str {
        self.restatement
            .as_ref()
            .map_or(self.written, |restatement| &restatement.in_bash)
    }

    pub fn steps(&self) -> Vec<Step> {
        match &self.restatement {
            Some(restatement) => shell_steps::steps_of_restatement(restatement, 0),
            None => shell_steps::steps(self.written),
        }
    }
}
