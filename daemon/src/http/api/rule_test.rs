//! The route behind a rule's test, which gives what `wolfctl rule test` gives. Nothing is run or written.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::anatomy::live::Extent;
use crate::app::reports::rule_trial::{self, Action, Subject, Trial};
use crate::harness::event::FileEdit;
use crate::http::call::Call;
use crate::memory::cerebrum::Section;
use crate::project::Project;
use crate::syntax::Script;

const REFRESH_PATIENCE: Duration = Duration::from_secs(7);

/// With a `text` it is a draft that is tried, and `id` is then the key of the entry that it would replace.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct RuleTest {
    id: Option<String>,
    text: Option<String>,
    section: Option<Section>,
    action: Option<TriedAction>,
}

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TriedAction {
    Edit { path: String, before: String, text: String },
    Command { line: String },
    Powershell { line: String },
    Failure { line: String, output: String },
    Prompt { text: String },
}

#[derive(Serialize, TS)]
pub struct TestedRule {
    #[serde(flatten)]
    trial: Trial,
    /// Why the list of files may be out of date.
    problems: Vec<String>,
}

impl TriedAction {
    /// Paths and commands start from the project's root.
    fn in_project(self, project: &Project) -> Action {
        let command = |script: Script| Action::Command {
            steps: script.steps(),
            cwd: project.root.clone(),
        };
        match self {
            Self::Edit { path, before, text } => {
                let change = (before.as_str(), text.as_str());
                Action::Edit(FileEdit::replacing(project.root.join(path), [change]))
            }
            Self::Command { line } => command(Script::of_bash(&line)),
            Self::Powershell { line } => command(Script::of_powershell(&line)),
            Self::Failure { line, output } => Action::Failure {
                steps: Script::of_bash(&line).steps(),
                output,
            },
            Self::Prompt { text } => Action::Prompt(text),
        }
    }
}

pub fn run(call: &Call, test: RuleTest) -> Result<TestedRule> {
    let worktree = call.worktree()?;
    let problems = Vec::from_iter(worktree.index.refresh(Extent::Files, REFRESH_PATIENCE));
    let subject = match &test.text {
        Some(text) => Some(Subject::Draft {
            text,
            section: test.section.unwrap_or(Section::DoNotRepeat),
            replaces: test.id.as_deref(),
        }),
        None => test.id.as_deref().map(Subject::Named),
    };
    let action = test.action.map(|action| action.in_project(&worktree.project));
    let trial = rule_trial::run(call.home(), &worktree.project, subject, action)?;
    Ok(TestedRule { trial, problems })
}
