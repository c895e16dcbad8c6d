//! `wolfctl rule`.

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use serde_json::json;

use super::invocation::Invocation;
use super::{native, person};
use crate::app::reports::rules::{self, RuleView, short_id};
use crate::error::Error;
use crate::memory::by_id;
use crate::memory::cerebrum::{self, Section};
use crate::memory::native::Candidate;
use crate::memory::rules::LONGEST_RULE;
use crate::project::Project;
use crate::text::{self, count};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an entry to .wolf/cerebrum.md
    #[command(
        after_help = "Example:\n  wolfctl rule add 'Never use `parseFloat` on money; use `toCents`.' --path 'src/**'"
    )]
    Add {
        /// The entry. Put banned text in backticks
        #[arg(required = true)]
        text: Vec<String>,
        /// Only do-not-repeat entries are checked against edits
        #[arg(long, default_value = "do-not-repeat", ignore_case = true)]
        section: Section,
        /// A glob for the files that it holds for
        #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
        path: Vec<String>,
    },
    /// Show every entry, and what each will match
    List,
    /// Remove an entry
    Remove {
        /// As `rule list` or `rule review` shows it; four characters may do
        id: String,
    },
    /// Show what awaits a decision: unreviewed entries, and topics from Claude's auto-memory
    Review,
    /// Approve an entry's exact text. It needs a person at a terminal
    #[command(after_help = "Example:\n  wolfctl rule approve e7ed --block")]
    Approve(Approval),
    /// Withdraw an approval. It needs a person at a terminal
    Revoke {
        /// As `rule list` or `rule review` shows it; four characters may do
        id: String,
    },
    /// Take a topic from Claude's auto-memory into .wolf/cerebrum.md
    Accept {
        /// As `rule list` or `rule review` shows it; four characters may do
        id: String,
    },
    /// Stop offering a topic from Claude's auto-memory
    Dismiss {
        /// As `rule list` or `rule review` shows it; four characters may do
        id: String,
    },
}

#[derive(clap::Args)]
pub struct Approval {
    /// As `rule list` or `rule review` shows it; four characters may do
    pub id: String,
    /// Also refuse edits that break it
    #[arg(long)]
    pub block: bool,
    /// The name to record
    #[arg(long, env = "USER", hide_env = true, default_value = "", hide_default_value = true)]
    pub reviewer: String,
}

/// What becomes of a topic from Claude's auto-memory.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Accept,
    Dismiss,
}

#[derive(Serialize)]
struct AwaitingReview {
    rules: Vec<RuleView>,
    candidates: Vec<Candidate>,
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let project = &invocation.project()?;
    match command {
        Command::Add { text, section, path } => {
            let entry = rules::add(project, section, &rules::scoped(&text.join(" "), &path)?)?;
            invocation.show(&rules::one(&invocation.home, project, &entry.hash)?, describe)
        }
        Command::List => list(invocation, project),
        Command::Remove { id } => {
            let entry = cerebrum::remove(project, &id)?;
            invocation.show(&entry, |entry| format!("Removed: {}", entry.text))
        }
        Command::Review => review(invocation, project),
        Command::Approve(approval) => approve(invocation, project, &approval),
        Command::Revoke { id } => revoke(invocation, project, &id),
        Command::Accept { id } => decide(invocation, project, &id, Verdict::Accept),
        Command::Dismiss { id } => decide(invocation, project, &id, Verdict::Dismiss),
    }
}

fn list(invocation: &Invocation, project: &Project) -> Result<()> {
    invocation.sync(false);
    let rules = rules::all(&invocation.home, project)?;
    invocation.show(&json!({ "rules": rules }), |_| {
        if rules.is_empty() {
            "There are no rules yet. `wolfctl rule add` makes one.".to_owned()
        } else {
            by_section(&rules)
        }
    })
}

pub fn review(invocation: &Invocation, project: &Project) -> Result<()> {
    let mut rules = rules::all(&invocation.home, project)?;
    rules.retain(|rule| !rule.reviewed);
    let candidates = native::candidates(invocation, project)?;
    invocation.show(&AwaitingReview { rules, candidates }, awaiting_as_text)
}

pub fn approve(invocation: &Invocation, project: &Project, approval: &Approval) -> Result<()> {
    person::ensure_present()?;
    let rule = rules::one(&invocation.home, project, &approval.id)?;
    let question = if approval.block {
        rule.ensure_can_block()?;
        "Approve this exact text, and block edits that break it?"
    } else {
        "Approve this exact text?"
    };
    if !person::agrees(&format!("{}{question}", describe(&rule)))? {
        return Err(Error::usage("nothing was approved").into());
    }
    let review = rules::review(&invocation.home, project);
    review.approve(&rule.entry, approval.block, &approval.reviewer, Timestamp::now())?;
    native::sync(invocation, project)?;
    invocation.show(&json!({ "approved": rule.id }), |_| {
        "Approved. The approval lapses if the text changes.".to_owned()
    })
}

pub fn revoke(invocation: &Invocation, project: &Project, id: &str) -> Result<()> {
    person::ensure_present()?;
    let revoked = rules::review(&invocation.home, project).revoke(id)?;
    native::sync(invocation, project)?;
    invocation.show(&revoked, |_| "Revoked.".to_owned())
}

pub fn revoke_all(invocation: &Invocation, project: &Project) -> Result<()> {
    let approvals = rules::review(&invocation.home, project).approvals()?;
    if approvals.is_empty() {
        return Err(Error::usage("no rule is approved").into());
    }
    for id in approvals.keys() {
        revoke(invocation, project, id)?;
    }
    Ok(())
}

fn decide(invocation: &Invocation, project: &Project, id: &str, verdict: Verdict) -> Result<()> {
    let candidates = native::candidates(invocation, project)?;
    let topic = by_id(candidates, |topic| &topic.hash, id, "wolfctl rule review")?;
    let today = ZonedDateTime::now().date();
    native::with(invocation, project, |native| {
        native.decide(&topic, verdict == Verdict::Accept, today)
    })?;
    invocation.show(&topic, |topic| match verdict {
        Verdict::Accept => format!("Accepted: {}", topic.text),
        Verdict::Dismiss => format!("Dismissed: {}", topic.text),
    })
}

fn describe(rule: &RuleView) -> String {
    let text = text::clip(&rule.entry.text, LONGEST_RULE);
    format!("{}  {text}\n          {}\n", rule.id, facts(rule).join("; "))
}

fn facts(rule: &RuleView) -> Vec<String> {
    let mut facts = vec![format!("line {}", rule.entry.line)];
    facts.extend(labelled_list("matches", &rule.patterns));
    if rule.is_only_a_reminder() {
        facts.push("only a reminder: it bans no text (to ban some, write: Never use `text`)".to_owned());
    }
    if rule.too_long {
        facts.push(format!("over {LONGEST_RULE} bytes, so never used"));
    }
    facts.extend(labelled_list("in", &rule.paths));
    facts.extend(labelled_list("except in", &rule.except));
    if rule.hits > 0 {
        facts.push(count(rule.hits as usize, "hit"));
    }
    if rule.blocks {
        facts.push("reviewed, blocks edits".to_owned());
    } else if rule.reviewed {
        facts.push("reviewed".to_owned());
    }
    facts
}

fn labelled_list(label: &str, items: &[String]) -> Option<String> {
    if items.is_empty() {
        return None;
    }
    Some(format!("{label} `{}`", items.join("`, `")))
}

fn by_section(rules: &[RuleView]) -> String {
    let mut out = String::new();
    for section in rules.chunk_by(|a, b| heading(a) == heading(b)) {
        let entries: String = section.iter().map(describe).collect();
        out += &format!("{}\n{entries}\n", heading(&section[0]));
    }
    out
}

fn heading(rule: &RuleView) -> &str {
    match &rule.entry.topic {
        Some(topic) if rule.entry.section == Section::Other => topic,
        _ => rule.entry.section.heading(),
    }
}

fn awaiting_as_text(awaiting: &AwaitingReview) -> String {
    let mut out = if awaiting.rules.is_empty() {
        "No entry awaits review.\n".to_owned()
    } else {
        by_section(&awaiting.rules) + "`wolfctl rule approve ID` approves one.\n"
    };
    if !awaiting.candidates.is_empty() {
        out += "\nFrom Claude's auto-memory (`wolfctl rule accept ID`, or `dismiss`)\n";
    }
    for topic in &awaiting.candidates {
        out += &format!("{}  {}\n", short_id(&topic.hash), topic.text);
    }
    out
}
