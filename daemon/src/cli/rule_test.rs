//! `wolfctl rule test`.

use std::path::PathBuf;

use anyhow::Result;

use super::invocation::Invocation;
use super::rule_text;
use crate::app::reports::rule_reach::Reach;
use crate::app::reports::rule_trial::{self, Action, Drawn, Subject, Trial, TriedEntry};
use crate::app::requests::Request;
use crate::harness::event::FileEdit;
use crate::memory::rules::Ban;
use crate::project::Project;
use crate::text::count;

const MOST_PLACES: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// An id as `rule list` shows it, or the text of an entry that need not be saved
    #[arg(required_unless_present_any = ["edit", "command", "output", "prompt"])]
    entry: Option<String>,
    /// Try an edit of this file. Nothing is written
    #[arg(long, value_name = "PATH", conflicts_with_all = ["command", "output", "prompt"])]
    edit: Option<PathBuf>,
    /// The text that the edit puts in
    #[arg(long, requires = "edit", allow_hyphen_values = true)]
    text: Option<String>,
    /// The text that the edit replaces
    #[arg(long, value_name = "TEXT", requires = "edit", allow_hyphen_values = true)]
    before: Option<String>,
    /// Try a shell command. It is not run
    #[arg(long, conflicts_with = "prompt")]
    command: Option<String>,
    /// Read the --command as PowerShell, and not as Bash
    #[arg(long, requires = "command")]
    powershell: bool,
    /// Try a failure that printed this, with or without its --command
    #[arg(long, value_name = "TEXT", conflicts_with = "prompt", allow_hyphen_values = true)]
    output: Option<String>,
    /// Try a prompt
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
}

pub fn run(invocation: &Invocation, project: &Project, arguments: Arguments) -> Result<()> {
    for problem in invocation.ask(&Request::Refresh, true).problems {
        eprintln!("wolfctl: {problem}");
    }
    let action = action_of(invocation, &arguments)?;
    let subject = arguments.entry.as_deref().map(Subject::Named);
    let trial = rule_trial::run(&invocation.home, project, subject, action)?;
    invocation.show(&trial, as_text)
}

fn action_of(invocation: &Invocation, arguments: &Arguments) -> Result<Option<Action>> {
    if let Some(path) = &arguments.edit {
        let [before, after] = [&arguments.before, &arguments.text].map(|text| text.as_deref().unwrap_or_default());
        let edit = FileEdit::replacing(invocation.cwd.join(path), [(before, after)]);
        return Ok(Some(Action::Edit(edit)));
    }
    let read = |line| match arguments.powershell {
        true => invocation.require(&Request::ReadPowerShell { line }),
        false => invocation.require(&Request::ReadCommand { line }),
    };
    let steps = arguments.command.clone().map(read).transpose()?;
    Ok(match (steps, arguments.output.clone()) {
        (steps, Some(output)) => Some(Action::Failure {
            steps: steps.unwrap_or_default(),
            output,
        }),
        (Some(steps), None) => Some(Action::Command {
            steps,
            cwd: invocation.cwd.clone(),
        }),
        (None, None) => arguments.prompt.clone().map(Action::Prompt),
    })
}

fn as_text(trial: &Trial) -> String {
    let mut out = trial.entry.as_ref().map(entry_as_text).unwrap_or_default();
    let Some(drawn) = &trial.drawn else { return out };
    out += match (trial.draws_it, drawn.is_empty()) {
        (Some(true), _) => "\nThe action draws it.\n",
        (Some(false), true) => "\nThe action does not draw it, or any other entry.\n",
        (Some(false), false) => "\nThe action does not draw it, but another entry.\n",
        (None, true) => "The action draws no entry.\n",
        (None, false) => "The action draws:\n",
    };
    out.extend(drawn.iter().map(drawn_as_text));
    out
}

fn entry_as_text(entry: &TriedEntry) -> String {
    let mut out = rule_text::describe(&entry.rule);
    if !entry.recalled_by.is_empty() {
        out += &format!("Its rarest words: {}\n", entry.recalled_by.join(", "));
    }
    if !entry.rule.patterns.is_empty() || !entry.rule.protected.is_empty() {
        out += &reach_as_text("It matches", &entry.reach);
    } else if !entry.rule.has_bans() {
        out += &reach_as_text("If written anew, today's code would recall it", &entry.reach);
    }
    if entry.is_withheld {
        out += "It is not approved, so `rules.trust` keeps it from the model.\n";
    }
    out + &rule_text::warnings(&entry.warnings)
}

fn reach_as_text(opening: &str, reach: &Reach) -> String {
    let sampled = if reach.is_partial { " sampled" } else { "" };
    let files = count(reach.files, "file");
    let mut out = format!("{opening} in {} of {files}{sampled}.\n", reach.matching_files);
    for place in reach.places.iter().take(MOST_PLACES) {
        out += &match place.line {
            Some(line) => format!("  {}:{line}: {}\n", place.path, place.text),
            None => format!("  {}\n", place.path),
        };
    }
    if reach.places.len() > MOST_PLACES {
        out += &format!("  and {} more, which --json lists\n", reach.places.len() - MOST_PLACES);
    }
    out
}

fn drawn_as_text(drawn: &Drawn) -> String {
    let cause = match &drawn.ban {
        Some(Ban::Text(text)) => format!("it adds `{text}`"),
        Some(Ban::Command(command)) => format!("it runs `{command}`"),
        Some(Ban::Path(glob)) => format!("it changes `{glob}`"),
        None => "the lesson bears on it".to_owned(),
    };
    let outcome = if drawn.blocks { "refused" } else { "a note" };
    format!("{}  {}\n          {outcome}, because {cause}\n", drawn.id, drawn.text)
}
