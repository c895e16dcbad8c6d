//! Trying an entry, saved or not, on the project and on one action.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use super::rule_reach::{Files, Reach};
use super::rules::{self, RuleView};
use crate::app::advice::{Adviser, Judgement, RuledEdit, Standing};
use crate::app::lessons::Ready;
use crate::error::Error;
use crate::harness::event::FileEdit;
use crate::memory::cerebrum::{self, Entry, Section};
use crate::memory::checked;
use crate::memory::lessons::{Library, Occasion, Task};
use crate::memory::rules::{Ban, Rule, Rules};
use crate::project::Project;
use crate::syntax::shell_steps::Step;
use crate::text;

const MOST_TELLING_WORDS: usize = 8;

pub enum Action {
    Edit(FileEdit),
    Command { steps: Vec<Step>, cwd: PathBuf },
    Failure { steps: Vec<Step>, output: String },
    Prompt(String),
}

/// The entry to try.
pub enum Subject<'a> {
    /// An id, or else a text: that of a saved entry in any section, or of a new one under Do-Not-Repeat.
    Named(&'a str),
    /// A text as it would be read in this section, in place of the entry that it is an edit of.
    Draft {
        text: &'a str,
        section: Section,
        replaces: Option<&'a str>,
    },
}

#[derive(Default, Serialize, ts_rs::TS)]
pub struct Trial {
    /// `None` if only an action was given.
    pub entry: Option<TriedEntry>,
    /// What the action draws in a new context, from any entry. `None` without an action.
    pub drawn: Option<Vec<Drawn>>,
    /// Whether that includes the entry. `None` unless both were given.
    pub draws_it: Option<bool>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct TriedEntry {
    #[serde(flatten)]
    pub rule: RuleView,
    pub is_saved: bool,
    /// `rules.trust` keeps it from the model until it is approved.
    pub is_withheld: bool,
    /// Empty for a plain rule that bans something.
    pub recalled_by: Vec<String>,
    pub reach: Reach,
    pub warnings: Vec<String>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Drawn {
    pub id: String,
    pub line: usize,
    pub text: String,
    /// `None` for a lesson.
    pub ban: Option<Ban>,
    pub blocks: bool,
}

pub fn run(home: &Home, project: &Project, subject: Option<Subject>, action: Option<Action>) -> Result<Trial> {
    let saved = rules::all(home, project)?;
    let mut entries: Vec<Entry> = saved.iter().map(|view| view.entry.clone()).collect();
    let entry = subject.map(|subject| entry_for(subject, &mut entries)).transpose()?;

    let files = Files::of(home, project)?;
    let library = Arc::new(Library::of(Arc::new(Rules::of(entries))));
    let census = Arc::new(library.take_census(files.texts()));
    let ready = Ready { library, census };
    let review = rules::review(home, project);

    let mut trial = Trial::default();
    if let Some(action) = action {
        trial.drawn = Some(drawn_by(
            action,
            project,
            &Adviser::new(project, ready.clone(), &review),
        )?);
    }
    if let Some(entry) = entry {
        let id = entry.id();
        trial.draws_it = trial.drawn.as_ref().map(|all| all.iter().any(|drawn| drawn.id == id));
        let view = saved.into_iter().find(|view| view.entry.line == entry.line);
        trial.entry = Some(tried(Rule::of(entry), view, &files, &ready, review.is_strict));
    }
    Ok(trial)
}

/// A text that the file does not hold joins `entries`.
fn entry_for(subject: Subject, entries: &mut Vec<Entry>) -> Result<Entry> {
    let (draft, saved) = match subject {
        Subject::Named(id) if id.chars().all(|c| c.is_ascii_hexdigit()) => {
            return cerebrum::find(entries.clone(), |entry| entry, id);
        }
        Subject::Named(text) => {
            let draft = draft_of(text, Section::DoNotRepeat)?;
            let saved = entries.iter().find(|entry| entry.text == draft.text).cloned();
            (draft, saved)
        }
        Subject::Draft {
            text,
            section,
            replaces,
        } => {
            let mut draft = draft_of(text, section)?;
            let saved = entries.iter().find(|entry| entry.hash == draft.hash).cloned();
            let is_replaced = |entry: &Entry| Some(entry.key.as_str()) == replaces && entry.hash != draft.hash;
            if let Some(at) = entries.iter().position(is_replaced) {
                // A heading such as "Never use" is part of what an entry says.
                let old = entries.remove(at);
                draft.topic = old.topic.filter(|_| old.section == section);
            }
            (draft, saved)
        }
    };
    Ok(saved.unwrap_or_else(|| {
        entries.push(draft.clone());
        draft
    }))
}

fn draft_of(text: &str, section: Section) -> Result<Entry> {
    let text = text::one_line(checked("the rule", text)?);
    let Some(mut draft) = cerebrum::parse(&format!("## {}\n- {text}", section.heading()))
        .entries
        .pop()
    else {
        return Err(Error::usage("that would not read as an entry").into());
    };
    draft.line = 0;
    Ok(draft)
}

fn tried(rule: Rule, saved: Option<RuleView>, files: &Files, ready: &Ready, is_strict: bool) -> TriedEntry {
    let Ready { library, census } = ready;
    let has_bans = rule.reading.has_bans();
    let reach = if has_bans {
        files.reach_of_bans(&rule.entry)
    } else {
        files.reach_of_lesson(&rule.entry, library, census)
    };
    let mut words = library.telling_words(&rule, census);
    words.truncate(if has_bans && rule.is_plain() {
        0
    } else {
        MOST_TELLING_WORDS
    });
    TriedEntry {
        is_saved: saved.is_some(),
        is_withheld: is_strict && !saved.as_ref().is_some_and(|view| view.reviewed),
        recalled_by: words.into_iter().map(str::to_owned).collect(),
        warnings: files.warnings(&rule, &reach),
        reach,
        rule: saved.unwrap_or_else(|| RuleView::of(&rule)),
    }
}

fn drawn_by(action: Action, project: &Project, adviser: &Adviser) -> Result<Vec<Drawn>> {
    let only = |occasion| Judgement {
        findings: Vec::new(),
        occasions: vec![occasion],
    };
    let judgement = match action {
        Action::Edit(edit) => {
            let Some(ruled) = RuledEdit::of(project, &edit) else {
                let refusal = Error::usage(format!("no rule holds for {}", edit.path.display()));
                return Err(refusal
                    .hint("Name a file in the project, outside .wolf/ and .git/")
                    .into());
            };
            adviser.judge_edits(&[ruled])
        }
        Action::Command { steps, cwd } => adviser.judge_command(&steps, &cwd),
        Action::Failure { steps, output } => only(Occasion::failure(&steps, &output)),
        Action::Prompt(typed) => only(Occasion::prompt(&typed)),
    };
    let mut drawn: Vec<Drawn> = Vec::new();
    for finding in judgement.findings {
        let entry = &finding.rule.entry;
        if drawn.iter().all(|earlier| earlier.id != entry.id()) {
            drawn.push(Drawn {
                id: entry.id().to_owned(),
                line: entry.line,
                text: finding.quotation(),
                blocks: finding.standing == Standing::Blocking,
                ban: Some(finding.ban),
            });
        }
    }
    if drawn.is_empty()
        && let Some((lesson, _)) = adviser.lesson(&judgement.occasions, &Task::default(), |_| true)
    {
        drawn.push(Drawn {
            id: lesson.rule.entry.id().to_owned(),
            line: lesson.rule.entry.line,
            text: lesson.quotation(),
            ban: None,
            blocks: false,
        });
    }
    Ok(drawn)
}
