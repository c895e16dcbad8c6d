//! `wolfctl rule`.

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use jiff::ZonedDateTime;
use serde::Serialize;
use serde_json::json;

use super::invocation::Invocation;
use super::rule_text::{self, by_section, describe};
use super::{native, person, rule_test};
use crate::app::reports::rule_reach;
use crate::app::reports::rules::{self, RuleView, short_id};
use crate::error::Error;
use crate::memory::by_id;
use crate::memory::cerebrum::{self, Section, Written};
use crate::memory::native::Candidate;
use crate::memory::rules::Ban;
use crate::project::Project;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an entry to .wolf/cerebrum.md
    #[command(
        after_help = "Example:\n  wolfctl rule add 'Never use `parseFloat` on money; use `toCents`.' --path 'src/**'\n  wolfctl rule add 'Use o cliente interno' --ban 'axios'"
    )]
    Add(Addition),
    /// Show every entry, and what each will match
    List,
    /// Show what an entry matches, where it would fire today, and whether an edit or a command draws it
    #[command(
        after_help = "Examples:\n  wolfctl rule test e7ed --edit src/pay.ts --text 'parseFloat(price)'\n  wolfctl rule test 'Never run `git push --force`' --command 'git push -f'\n  wolfctl rule test --command 'npm test'"
    )]
    Test(rule_test::Arguments),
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
pub struct Addition {
    /// The entry. Put code, commands and paths in backticks
    #[arg(required = true)]
    text: Vec<String>,
    /// Where in the file it goes
    #[arg(long, default_value = "do-not-repeat", ignore_case = true)]
    section: Section,
    /// A glob for the files that it holds for
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    path: Vec<String>,
    /// Text that no edit may add, whatever the entry's wording or language
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    ban: Vec<String>,
    /// A command that must not be run
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    ban_command: Vec<String>,
    /// A glob for files that must not be changed
    #[arg(long, value_name = "GLOB", value_parser = NonEmptyStringValueParser::new())]
    ban_path: Vec<String>,
}

#[derive(Serialize)]
struct Added {
    #[serde(flatten)]
    rule: RuleView,
    warnings: Vec<String>,
}

#[derive(clap::Args)]
pub struct Approval {
    /// As `rule list` or `rule review` shows it; four characters may do
    pub id: String,
    /// Also refuse edits and commands that break it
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
        Command::Add(addition) => add(invocation, project, addition),
        Command::Test(arguments) => rule_test::run(invocation, project, arguments),
        Command::List => list(invocation, project),
        Command::Remove { id } => remove(invocation, project, &id),
        Command::Review => review(invocation, project),
        Command::Approve(approval) => approve(invocation, project, &approval),
        Command::Revoke { id } => revoke(invocation, project, &id),
        Command::Accept { id } => decide(invocation, project, &id, Verdict::Accept),
        Command::Dismiss { id } => decide(invocation, project, &id, Verdict::Dismiss),
    }
}

fn add(invocation: &Invocation, project: &Project, addition: Addition) -> Result<()> {
    let mut bans = Vec::from_iter(addition.ban.into_iter().map(Ban::Text));
    bans.extend(addition.ban_command.into_iter().map(Ban::Command));
    bans.extend(addition.ban_path.into_iter().map(Ban::Path));
    let text = rules::banning(&rules::scoped(&addition.text.join(" "), &addition.path)?, &bans)?;
    let original = cerebrum::borrowed_file(project);
    let Written { entry, is_new, .. } = rules::add(&invocation.home, project, addition.section, &text)?;

    let rule = rules::one(&invocation.home, project, &entry.hash)?;
    let mut warnings = rule_reach::warnings_for(&invocation.home, project, entry);
    if is_new {
        warnings.extend(original.as_deref().map(cerebrum::copy_warning));
    }
    invocation.show(&Added { rule, warnings }, |added| {
        let remark = if is_new {
            ""
        } else {
            "It is already there, so nothing was added.\n"
        };
        describe(&added.rule) + remark + &rule_text::warnings(&added.warnings)
    })
}

fn remove(invocation: &Invocation, project: &Project, id: &str) -> Result<()> {
    let original = cerebrum::borrowed_file(project);
    let entry = rules::remove(&invocation.home, project, id)?;
    let warnings = Vec::from_iter(original.as_deref().map(cerebrum::copy_warning));
    invocation.show(&entry, |entry| {
        format!("Removed: {}\n{}", entry.text, rule_text::warnings(&warnings))
    })
}

fn list(invocation: &Invocation, project: &Project) -> Result<()> {
    invocation.sync(false);
    let rules = rules::all(&invocation.home, project)?;
    let loose_blocks = cerebrum::parse(&cerebrum::text_in_force(project)?).loose_blocks;
    invocation.show(&json!({ "rules": rules, "loose_blocks": loose_blocks }), |_| {
        let mut out = if rules.is_empty() {
            "There are no rules yet. `wolfctl rule add` makes one.\n".to_owned()
        } else {
            by_section(&rules)
        };
        for line in &loose_blocks {
            out += &format!("The code block at line {line} is never quoted. Indent it under its entry.\n");
        }
        if let Some(file) = cerebrum::borrowed_file(project) {
            out += &format!(
                "This worktree has no rules of its own, and follows {}.\n",
                file.display()
            );
        }
        out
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
    let mut rule = rules::one(&invocation.home, project, &approval.id)?;
    // The question is about what it bans now, whatever was approved before.
    rule.reviewed = false;
    let question = if approval.block {
        rule.ensure_can_block()?;
        "A block goes by the matches above, whatever other condition the words set.\n\
         Approve this exact text, and block what breaks it?"
    } else {
        "Approve this exact text?"
    };
    if !person::agrees(&format!("{}{question}", describe(&rule)))? {
        return Err(Error::usage("nothing was approved").into());
    }
    rules::approve(
        &invocation.home,
        project,
        &rule.entry,
        approval.block,
        &approval.reviewer,
    )?;
    native::sync(invocation, project)?;
    invocation.show(&json!({ "approved": rule.id }), |_| {
        "Approved. The approval lapses if the text changes.".to_owned()
    })
}

pub fn revoke(invocation: &Invocation, project: &Project, id: &str) -> Result<()> {
    person::ensure_present()?;
    let revoked = rules::revoke(&invocation.home, project, id)?;
    native::sync(invocation, project)?;
    invocation.show(&revoked, |_| "Revoked.".to_owned())
}

pub fn revoke_all(invocation: &Invocation, project: &Project) -> Result<()> {
    let approvals = rules::review(&invocation.home, project).in_any_worktree()?;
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
