//! Rules and fixes as a person reviews them.

use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use crate::app::jobs::Job;
use crate::memory::buglog::{self, Bug, Buglog};
use crate::memory::cerebrum::{self, Entry};
use crate::memory::review::Review;
use crate::memory::rules::{self, LONGEST_RULE, Rulebook};
use crate::memory::{fixes, journal, status};
use crate::project::Project;
use crate::project::settings::UserSettings;
use crate::{store, text};

#[derive(Serialize, ts_rs::TS)]
pub struct RuleView {
    pub id: String,
    #[serde(flatten)]
    pub entry: Entry,
    pub patterns: Vec<String>,
    pub paths: Vec<String>,
    pub except: Vec<String>,
    pub hits: i64,
    pub reviewed: bool,
    pub blocks: bool,
    /// It is neither matched nor quoted.
    pub too_long: bool,
}

pub fn short_id(hash: &str) -> String {
    hash.chars().take(8).collect()
}

pub fn review(home: &Home, project: &Project) -> Review {
    Review::of(home, project, &UserSettings::new(home).get())
}

pub fn rules(home: &Home, project: &Project) -> Result<Vec<RuleView>> {
    let book = Rulebook::new(project).get();
    book.problem
        .clone()
        .map_or(Ok(()), |problem| Err(anyhow::anyhow!(problem)))?;
    let approvals = review(home, project).approvals().unwrap_or_default();
    let hits = rules::hits(&store::snapshot(home)?, &project.id)?;
    let view = |rule: &rules::Rule| {
        let (entry, reading, approval) = (rule.entry.clone(), &rule.reading, approvals.get(&rule.entry.hash));
        RuleView {
            id: short_id(&entry.hash),
            patterns: reading.patterns.clone(),
            paths: reading.paths.clone(),
            except: reading.except.clone(),
            hits: hits.get(&entry.hash).copied().unwrap_or(0),
            reviewed: approval.is_some(),
            blocks: approval.is_some_and(|approval| approval.blocks),
            too_long: entry.text.len() > LONGEST_RULE,
            entry,
        }
    };
    Ok(book.value.all.iter().map(view).collect())
}

fn own_bugs(project: &Project) -> Result<Buglog> {
    let text = project.read(buglog::FILE)?.unwrap_or_default();
    anyhow::ensure!(
        !text::has_conflict_markers(&text),
        "{} has a merge conflict. Resolve it",
        buglog::FILE
    );
    buglog::parse(&text).map_err(|error| error.context(format!("{} cannot be used until it is mended", buglog::FILE)))
}

#[derive(Serialize, ts_rs::TS)]
pub struct BugView {
    #[serde(flatten)]
    pub bug: Bug,
    pub key: String,
    /// Seen on another branch or in another worktree, and not in this one's file.
    pub elsewhere: bool,
}

#[derive(Serialize)]
pub struct Bugs {
    pub bugs: Vec<BugView>,
    pub problems: Vec<String>,
}

/// With a query, the best matches among all that the repository has seen. Without, this worktree's own.
pub fn bugs(home: &Home, project: &Project, query: Option<&str>) -> Result<Bugs> {
    let Buglog { bugs, problems } = own_bugs(project)?;
    let mut all: indexmap::IndexMap<String, (Bug, bool)> =
        bugs.into_iter().map(|bug| (bug.key(), (bug, false))).collect();
    let mut order: Vec<usize> = (0..all.len()).collect();
    if let Some(query) = query {
        for (key, (_, bug)) in fixes::stored(&store::snapshot(home)?, &project.id)? {
            all.entry(key).or_insert_with(|| ((*bug).clone(), true));
        }
        order = fixes::search(all.values().map(|(bug, _)| bug), query)?;
        order.sort_by_key(|&at| all[at].0.is_guess);
    }
    let view = |(key, (bug, elsewhere)): (&String, &(Bug, bool))| BugView {
        bug: bug.clone(),
        key: key.clone(),
        elsewhere: *elsewhere,
    };
    Ok(Bugs {
        bugs: order.into_iter().filter_map(|at| all.get_index(at)).map(view).collect(),
        problems,
    })
}

impl Bugs {
    pub fn text(&self) -> String {
        let mut out = String::new();
        for BugView { bug, key, elsewhere } in &self.bugs {
            let remark = if bug.is_guess {
                " (guessed by OpenWolf; never recalled)"
            } else if *elsewhere {
                " (from another branch or worktree)"
            } else {
                ""
            };
            _ = writeln!(
                out,
                "{}  {}{remark}",
                text::one_line(if bug.id.is_empty() { key } else { &bug.id }),
                text::one_line(&bug.error_message)
            );
            for (label, value) in [
                ("File", &bug.files.join(", ")),
                ("Cause", &bug.root_cause),
                ("Fix", &bug.fix),
            ] {
                _ = (!value.is_empty()).then(|| writeln!(out, "  {label}: {}", text::one_line(value)));
            }
        }
        out + if self.bugs.is_empty() { "No fixes found.\n" } else { "" } + &self.problems.join("\n")
    }
}

pub fn problems(home: &Home, project: &Project) -> Vec<String> {
    let mut problems = own_bugs(project).map_or_else(
        |error| vec![format!("{error:#}")],
        |log| log.problems.into_iter().take(5).collect(),
    );
    problems.extend(UserSettings::new(home).get().problem.clone());
    problems.extend(
        review(home, project)
            .approvals()
            .err()
            .map(|error| format!("{error:#}")),
    );
    for name in [cerebrum::FILE, status::FILE, journal::FILE] {
        match project.read(name) {
            Ok(text) => problems.extend(
                text.filter(|text| text::has_conflict_markers(text))
                    .map(|_| format!("{name} has a merge conflict. Resolve it.")),
            ),
            Err(error) => problems.push(format!("{error:#}. Save it as UTF-8 text, inside the project.")),
        }
    }
    let states = store::snapshot(home)
        .into_iter()
        .flat_map(|db| Job::ALL.map(|job| job.state(&db, project)))
        .flatten();
    problems.extend(states.filter(|state| state.failures > 0).map(|state| {
        format!(
            "The job {0} failed: {1}. `wolfctl cron run {0}` tries again.",
            state.job.name(),
            state.outcome.unwrap_or_default()
        )
    }));
    problems
}

/// One session's block of the journal.
#[derive(Serialize, ts_rs::TS)]
pub struct Block {
    pub heading: String,
    pub body: String,
    /// The id to restore it by, if it was archived.
    pub archived: Option<String>,
}

/// The latest first.
pub fn blocks(project: &Project, limit: usize) -> Result<Vec<Block>> {
    use crate::memory::archive::{archived_id, heading};
    let text = project.read(journal::FILE)?.unwrap_or_default();
    let view = |block: &str| Block {
        heading: heading(block).trim_start_matches(['#', ' ']).to_owned(),
        body: text::clip(block[heading(block).len()..].trim(), 20_000).into_owned(),
        archived: archived_id(block).map(str::to_owned),
    };
    Ok(journal::blocks(&text)
        .into_iter()
        .rev()
        .take(limit)
        .map(|range| view(&text[range]))
        .collect())
}

pub fn rule(home: &Home, project: &Project, id: &str) -> Result<RuleView> {
    crate::memory::by_id(rules(home, project)?, |rule| &rule.entry.hash, id, "wolfctl rule list")
}

impl RuleView {
    pub fn ensure_can_block(&self) -> Result<()> {
        let advice = "Put the banned text in backticks, under Do-Not-Repeat";
        anyhow::ensure!(
            !self.patterns.is_empty(),
            "this entry matches no text, so it cannot block. {advice}"
        );
        Ok(())
    }
}

/// Refuses a rule that would never be used.
pub fn fitting_rule(rule: &str) -> Result<&str> {
    anyhow::ensure!(
        rule.len() <= LONGEST_RULE,
        "the rule is over {LONGEST_RULE} bytes. Shorten or split it"
    );
    Ok(rule)
}
