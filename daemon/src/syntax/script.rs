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

    /// A rule may name a cmdlet or its Unix counterpart, so both are among them.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = shell_steps::steps(self.in_bash());
        for words in self.restatement.iter().flat_map(|restatement| &restatement.replaced) {
            steps.push(Step {
                words: words.clone(),
                ..Step::default()
            });
        }
        steps
    }
}
