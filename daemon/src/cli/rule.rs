//! `wolfctl rule`.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::{Timestamp, ZonedDateTime};
use serde_json::json;

use super::Invocation;
use crate::app::reports::rules::{self, RuleView, short_id};
use crate::harness::{self, claude::folders};
use crate::memory::by_id;
use crate::memory::cerebrum::{self, Section};
use crate::memory::native::{Candidate, Native, Synced};
use crate::memory::rules::LONGEST_RULE;
use crate::project::Project;
use crate::project::settings::UserSettings;
use crate::text::count;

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
    Approve {
        /// As `rule list` or `rule review` shows it; four characters may do
        id: String,
        /// Also refuse edits that break it
        #[arg(long)]
        block: bool,
        /// The name to record
        #[arg(long, env = "USER", hide_env = true, default_value = "", hide_default_value = true)]
        reviewer: String,
    },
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

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let project = &invocation.project()?;
    let rules = || rules::all(&invocation.home, project);
    match command {
        Command::Add { text, section, path } => {
            let rule = rules::scoped(&text.join(" "), &path)?;
            let entry = rules::add(project, section, &rule)?;
            invocation.show(&rules::one(&invocation.home, project, &entry.hash)?, describe)
        }
        Command::List => {
            invocation.sync(false);
            let rules = rules()?;
            invocation.show(&json!({ "rules": rules }), |_| {
                listing(&rules, "There are no rules yet. `wolfctl rule add` makes one.")
            })
        }
        Command::Remove { id } => invocation.show(&cerebrum::remove(project, &id)?, |entry| {
            format!("Removed: {}", entry.text)
        }),
        Command::Review => {
            let unreviewed: Vec<RuleView> = rules()?.into_iter().filter(|rule| !rule.reviewed).collect();
            let candidates = invocation.with_native(project, |native| native.candidates())?;
            invocation.show(&json!({ "rules": unreviewed, "candidates": candidates }), |_| {
                awaiting(&unreviewed, &candidates)
            })
        }
        Command::Approve { id, block, reviewer } => {
            ensure_person()?;
            let rule = rules::one(&invocation.home, project, &id)?;
            block.then(|| rule.ensure_can_block()).transpose()?;
            eprint!(
                "{}Approve this exact text{}? [y/N] ",
                describe(&rule),
                if block { ", and block edits that break it" } else { "" }
            );
            let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
            ensure!(
                matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
                "nothing was approved"
            );
            rules::review(&invocation.home, project).approve(&rule.entry, block, &reviewer, Timestamp::now())?;
            invocation.sync_native(project)?;
            invocation.show(&json!({ "approved": rule.id }), |_| {
                "Approved. The approval lapses if the text changes.".to_owned()
            })
        }
        Command::Revoke { id } => {
            ensure_person()?;
            let revoked = rules::review(&invocation.home, project).revoke(&id)?;
            invocation.sync_native(project)?;
            invocation.show(&revoked, |_| "Revoked.".to_owned())
        }
        Command::Accept { ref id } | Command::Dismiss { ref id } => {
            let accepts = matches!(command, Command::Accept { .. });
            let candidate = by_id(
                invocation.with_native(project, |native| native.candidates())?,
                |topic| &topic.hash,
                id,
                "wolfctl rule review",
            )?;
            invocation.with_native(project, |native| {
                native.decide(&candidate, accepts, ZonedDateTime::now().date())
            })?;
            invocation.show(&candidate, |topic| {
                format!("{}: {}", if accepts { "Accepted" } else { "Dismissed" }, topic.text)
            })
        }
    }
}

pub fn is_person() -> bool {
    !harness::is_agent_shell() && io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn ensure_person() -> Result<()> {
    ensure!(
        !harness::is_agent_shell(),
        "a review cannot be done inside an agent's shell. Use your own terminal"
    );
    ensure!(is_person(), "a review needs a person at a terminal");
    Ok(())
}

impl Invocation {
    /// Does nothing where auto-memory is switched off.
    pub(super) fn with_native<T: Default>(
        &self,
        project: &Project,
        work: impl FnOnce(Native) -> Result<T>,
    ) -> Result<T> {
        let folder: Option<PathBuf> = folders::auto_memory(
            &folders::config_dir(std::env::var("CLAUDE_CONFIG_DIR").ok().as_deref()),
            project,
        );
        folder.map_or_else(
            || Ok(T::default()),
            |folder| {
                work(Native {
                    home: &self.home,
                    project,
                    folder: &folder,
                })
            },
        )
    }

    pub(super) fn sync_native(&self, project: &Project) -> Result<Synced> {
        self.with_native(project, |native| {
            native.sync(&UserSettings::new(&self.home).get(), ZonedDateTime::now().date())
        })
    }
}

fn describe(rule: &RuleView) -> String {
    let listed =
        |label: &str, items: &[String]| (!items.is_empty()).then(|| format!("{label} `{}`", items.join("`, `")));
    let is_idle = rule.is_only_a_reminder();
    let facts = [
        Some(format!("line {}", rule.entry.line)),
        listed("matches", &rule.patterns),
        is_idle.then(|| "only a reminder: it bans no text (to ban some, write: Never use `text`)".to_owned()),
        rule.too_long
            .then(|| format!("over {LONGEST_RULE} bytes, so never used")),
        listed("in", &rule.paths),
        listed("except in", &rule.except),
        (rule.hits > 0).then(|| count(rule.hits as usize, "hit")),
        rule.reviewed.then(|| {
            if rule.blocks {
                "reviewed, blocks edits"
            } else {
                "reviewed"
            }
            .to_owned()
        }),
    ];
    format!(
        "{}  {}\n          {}\n",
        rule.id,
        crate::text::clip(&rule.entry.text, LONGEST_RULE),
        facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    )
}

fn listing(rules: &[RuleView], if_empty: &str) -> String {
    let sections = rules.chunk_by(|a, b| a.entry.section == b.entry.section);
    let text: String = sections
        .map(|rules| {
            format!(
                "{}\n{}\n",
                rules[0].entry.section.heading(),
                rules.iter().map(describe).collect::<String>()
            )
        })
        .collect();
    if text.is_empty() { format!("{if_empty}\n") } else { text }
}

fn awaiting(unreviewed: &[RuleView], candidates: &[Candidate]) -> String {
    let mut out = listing(unreviewed, "No entry awaits review.");
    out += if unreviewed.is_empty() {
        ""
    } else {
        "`wolfctl rule approve ID` approves one.\n"
    };
    if !candidates.is_empty() {
        out += "\nFrom Claude's auto-memory (`wolfctl rule accept ID`, or `dismiss`)\n";
        candidates
            .iter()
            .for_each(|topic| _ = writeln!(out, "{}  {}", short_id(&topic.hash), topic.text));
    }
    out
}
