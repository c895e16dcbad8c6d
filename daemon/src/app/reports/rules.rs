//! Rules as a person reviews them.

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use wolf_protocol::Home;

use crate::error::{Error, OrWarn};
use crate::memory::cerebrum::{self, Entry, Section, Written};
use crate::memory::checked;
use crate::memory::review::{Approval, Review};
use crate::memory::rules::{self, Ban, LONGEST_RULE, Rule, Rulebook};
use crate::project::Project;
use crate::project::settings::UserSettings;
use crate::{store, text};

#[derive(Serialize, ts_rs::TS)]
pub struct RuleView {
    pub id: String,
    #[serde(flatten)]
    pub entry: Entry,
    pub patterns: Vec<String>,
    pub commands: Vec<String>,
    /// Globs for the files that it forbids changing.
    pub protected: Vec<String>,
    pub paths: Vec<String>,
    pub except: Vec<String>,
    pub hits: i64,
    pub reviewed: bool,
    pub blocks: bool,
    /// It was approved, but has since been deleted or changed in this worktree, and then written again.
    pub approval_lapsed: bool,
    /// Set if it was approved under the first release: the text that this approval holds for, in edit tools alone.
    pub approved_patterns: Option<Vec<String>>,
    /// It is quoted only in part, and never at a session's start.
    pub too_long: bool,
}

impl RuleView {
    /// With no hits and no approval.
    pub fn of(rule: &Rule) -> Self {
        Self {
            id: rule.entry.id().to_owned(),
            entry: rule.entry.clone(),
            patterns: rule.reading.patterns.clone(),
            commands: rule.reading.commands.clone(),
            protected: rule.reading.protected.clone(),
            paths: rule.reading.paths.clone(),
            except: rule.reading.except.clone(),
            hits: 0,
            reviewed: false,
            blocks: false,
            approval_lapsed: false,
            approved_patterns: None,
            too_long: rule.entry.text.len() > LONGEST_RULE,
        }
    }

    pub fn has_bans(&self) -> bool {
        !self.patterns.is_empty() || !self.commands.is_empty() || !self.protected.is_empty()
    }

    pub fn ensure_can_block(&self) -> Result<()> {
        if !self.has_bans() {
            let refusal = Error::usage("this entry bans nothing, so it cannot block");
            return Err(refusal.hint("Add the banned text to it, as in (ban: `text`)").into());
        }
        Ok(())
    }
}

pub fn short_id(hash: &str) -> String {
    hash.chars().take(8).collect()
}

pub fn review(home: &Home, project: &Project) -> Review {
    Review::of(home, project, &UserSettings::new(home).get())
}

/// Approvals that cannot be read may hold one.
pub fn has_approved_blocks(home: &Home, project: &Project) -> bool {
    match review(home, project).in_any_worktree() {
        Ok(approvals) => approvals.values().any(|approval| approval.blocks),
        Err(_) => true,
    }
}

/// In the order of the file.
pub fn all(home: &Home, project: &Project) -> Result<Vec<RuleView>> {
    let (review, rulebook) = (review(home, project), Rulebook::new(project));
    review.follow(project, &rulebook);
    let book = rulebook.get();
    if let Some(problem) = &book.problem {
        return Err(Error::config(problem.clone()).into());
    }
    // Read first, so that an approval which arrives meanwhile is not taken for a lapsed one.
    let ever_approved = review.in_any_worktree().unwrap_or_default();
    let approvals = review.approvals();
    let approvals = approvals.or_warn("no rule is shown as reviewed").unwrap_or_default();
    let hits = rules::hits(&store::snapshot(home)?, &project.id)?;
    let mut views = Vec::new();
    for (at, rule) in book.value.all().iter().enumerate() {
        let mut view = RuleView::of(rule);
        view.hits = hits.get(&rule.entry.hash).copied().unwrap_or(0);
        if let Some(approval) = approvals.get(&rule.entry.hash) {
            view.reviewed = true;
            view.blocks = approval.blocks;
            if approval.bans.is_none() {
                view.approved_patterns = Some(book.value.as_first_read().rules[at].reading.patterns.clone());
            }
        }
        view.approval_lapsed = !view.reviewed && ever_approved.contains_key(&rule.entry.hash);
        views.push(view);
    }
    Ok(views)
}

/// `id` may be only the start of one.
pub fn one(home: &Home, project: &Project, id: &str) -> Result<RuleView> {
    cerebrum::find(all(home, project)?, |rule| &rule.entry, id)
}

pub fn add(home: &Home, project: &Project, section: Section, rule: &str) -> Result<Written> {
    ensure_fits(rule)?;
    let today = ZonedDateTime::now().date();
    write(home, project, || cerebrum::add(project, section, rule, today))
}

/// An entry that is too long already can still be mended. Without a `section` it stays where it is.
pub fn replace(home: &Home, project: &Project, id: &str, rule: &str, section: Option<Section>) -> Result<Written> {
    if !one(home, project, id)?.too_long {
        ensure_fits(&text::one_line(rule))?;
    }
    write(home, project, || cerebrum::replace(project, id, rule, section))
}

pub fn remove(home: &Home, project: &Project, id: &str) -> Result<Entry> {
    followed(home, project, || cerebrum::remove(project, id))
}

pub fn approve(home: &Home, project: &Project, entry: &Entry, blocks: bool, by: &str) -> Result<()> {
    let review = review(home, project);
    followed(home, project, || review.approve(entry, blocks, by, Timestamp::now()))
}

/// The rule need not be in the file any more.
pub fn revoke(home: &Home, project: &Project, id: &str) -> Result<Option<Approval>> {
    let book = Rulebook::new(project).get();
    let mut entries = book.value.all().iter().map(|rule| &rule.entry);
    let named = entries.find(|entry| entry.id() == id || entry.key == id);
    review(home, project).revoke(named.map_or(id, |entry| &entry.hash))
}

fn write(home: &Home, project: &Project, change: impl FnOnce() -> Result<Written>) -> Result<Written> {
    let written = followed(home, project, change)?;
    if written.is_new {
        review(home, project).lapse(&written.entry);
    }
    Ok(written)
}

/// The file is looked at before and after, so that the change is known for a person's and not a checkout's.
fn followed<T>(home: &Home, project: &Project, change: impl FnOnce() -> Result<T>) -> Result<T> {
    let (review, book) = (review(home, project), Rulebook::new(project));
    review.follow(project, &book);
    let outcome = change()?;
    review.follow(project, &book);
    Ok(outcome)
}

/// The text of a rule that holds only for the files that match one of `globs`, if there are any.
pub fn scoped(rule: &str, globs: &[String]) -> Result<String> {
    for glob in globs {
        globset::Glob::new(glob)?;
    }
    let rule = checked("the rule", rule)?;
    if globs.is_empty() {
        return Ok(rule.to_owned());
    }
    Ok(format!("{rule} (paths: {})", globs.join(", ")))
}

/// The text of a rule with these bans marked in it.
pub fn banning(rule: &str, bans: &[Ban]) -> Result<String> {
    let mut text = rule.to_owned();
    for ban in bans {
        if let Ban::Path(glob) = ban {
            globset::Glob::new(glob)?;
        }
        text.extend([" ", &rules::marked(ban)]);
    }
    Ok(text)
}

/// Refuses a rule that could not be quoted whole.
fn ensure_fits(rule: &str) -> Result<()> {
    if rule.len() > LONGEST_RULE {
        let refusal = Error::usage(format!("the rule is over {LONGEST_RULE} bytes"));
        return Err(refusal.hint("Shorten or split it").into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Kind, kind_of};

    #[test]
    fn a_rule_names_its_paths_only_if_it_has_some() {
        assert_eq!(scoped("Never use `x`", &[]).unwrap(), "Never use `x`");
        let globs = ["src/**".to_owned(), "*.ts".to_owned()];
        assert_eq!(
            scoped("Never use `x`", &globs).unwrap(),
            "Never use `x` (paths: src/**, *.ts)"
        );
        assert!(scoped("Never use `x`", &["src/[".to_owned()]).is_err());
    }

    #[test]
    fn a_rule_too_long_to_be_quoted_is_the_writers_to_mend() {
        assert!(ensure_fits(&"x".repeat(LONGEST_RULE)).is_ok());
        let refusal = ensure_fits(&"x".repeat(LONGEST_RULE + 1)).unwrap_err();
        assert_eq!(kind_of(&refusal), Kind::Usage);
    }
}
