//! A person's approval of a rule's exact text, kept outside the repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::cerebrum::Entry;
use super::input::by_id;
use super::presence::Presence;
use super::rules::{Ban, Rule, Rulebook};
use crate::error::{Error, OrWarn};
use crate::platform::protected_store::{MACHINE_STORE, ensure_only_root_writes};
use crate::project::settings::{Settings, Trust};
use crate::project::{Project, files, head};
use crate::text;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub text: String,
    /// An edit or a command that breaks the rule is refused.
    pub blocks: bool,
    /// What the person was shown as banned. Nothing else is ever refused. The first release did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bans: Option<Vec<Ban>>,
    pub by: String,
    pub at: Timestamp,
}

impl Approval {
    pub fn refuses(&self, ban: &Ban) -> bool {
        self.blocks && self.bans.as_ref().is_some_and(|bans| bans.contains(ban))
    }
}

/// By the hash of the entry.
pub type Approvals = BTreeMap<String, Approval>;

pub struct Review {
    file: PathBuf,
    /// Where this worktree's [`Presence`] is kept. `None` with a protected store, which root alone may change.
    presence_file: Option<PathBuf>,
    is_protected: bool,
    /// Nothing from the project's files is injected, other than approved rules.
    pub is_strict: bool,
}

impl Review {
    pub fn of(home: &Home, project: &Project, settings: &Settings) -> Self {
        // Where the machine has a store, no user-level setting can opt out of it.
        let protected_store = if Path::new(MACHINE_STORE).exists() {
            Some(PathBuf::from(MACHINE_STORE))
        } else {
            settings.rules.store.clone()
        };
        let is_protected = protected_store.is_some();
        let store = protected_store.unwrap_or_else(|| home.dir().join("approvals"));
        let worktree = text::short_hash(project.worktree_name());
        Self {
            file: store.join(format!("{}.json", project.id)),
            presence_file: (!is_protected).then(|| store.join(format!("{}.{worktree}.presence", project.id))),
            is_protected,
            is_strict: is_protected || settings.rules.trust == Trust::Reviewed,
        }
    }

    /// Those that hold in this worktree. On an error, nothing counts as approved.
    pub fn approvals(&self) -> Result<Approvals> {
        let mut approvals = self.in_any_worktree()?;
        if !approvals.is_empty() {
            let presence = self.presence();
            approvals.retain(|hash, approval| !presence.has_lapsed(hash, approval.at));
        }
        Ok(approvals)
    }

    /// Takes note of the approved entries that have left this worktree's file, or come back to it. The file is read
    /// only if something is approved.
    pub fn follow(&self, project: &Project, rulebook: &Rulebook) {
        self.change_presence(|presence, approvals| {
            let book = rulebook.get();
            let is_being_written = !book.value.has_text || project.git.as_ref().is_some_and(head::is_writing_files);
            if book.problem.is_some() || is_being_written {
                return;
            }
            let approved = approvals.iter().map(|(hash, approval)| (hash, approval.at));
            let entries = book.value.all().iter().map(|rule| &rule.entry);
            let after = presence.after_look(project, approved, entries);
            if let Some(after) = after.or_warn("the approved rules are looked at again later") {
                *presence = after;
            }
        });
    }

    /// The hashes of the entries that were approved as blocks, and no longer block in this worktree.
    pub fn lapsed_blocks(&self) -> Result<Vec<String>> {
        let presence = self.presence();
        let mut approvals = self.in_any_worktree()?;
        approvals.retain(|hash, approval| approval.blocks && presence.has_lapsed(hash, approval.at));
        Ok(approvals.into_keys().collect())
    }

    /// An entry that has just been written has not been approved, even if its text once was.
    pub fn lapse(&self, entry: &Entry) {
        self.change_presence(|presence, approvals| {
            if let Some(approval) = approvals.get(&entry.hash) {
                presence.lapse(&entry.hash, approval.at);
            }
        });
    }

    fn presence(&self) -> Presence {
        let Some(file) = &self.presence_file else {
            return Presence::default();
        };
        Presence::read(file)
            .or_warn("no approval counts as lapsed")
            .unwrap_or_default()
    }

    fn change_presence(&self, change: impl FnOnce(&mut Presence, &Approvals)) {
        let Some(file) = &self.presence_file else { return };
        // Whoever goes on to use the approvals reports that they cannot be read.
        let approvals = self.read().unwrap_or_default();
        if approvals.is_empty() {
            return;
        }
        let before = self.presence();
        let mut after = before.clone();
        change(&mut after, &approvals);
        if after != before {
            after
                .write(file)
                .or_warn("an approval may outlast its entry's deletion");
        }
    }

    /// With those that have lapsed in this worktree.
    pub fn in_any_worktree(&self) -> Result<Approvals> {
        self.read().with_context(|| {
            let file = self.file.display();
            Error::config(format!("No rule counts as reviewed, because {file} cannot be trusted"))
        })
    }

    pub fn approve(&self, entry: &Entry, blocks: bool, by: &str, at: Timestamp) -> Result<()> {
        let approval = Approval {
            text: entry.text.clone(),
            blocks,
            bans: Some(Rule::of(entry.clone()).reading.bans()),
            by: by.to_owned(),
            at,
        };
        let mut approvals = self.in_any_worktree()?;
        approvals.insert(entry.hash.clone(), approval);
        self.write(&approvals)
    }

    /// The rule need not be in the file any more.
    pub fn revoke(&self, id: &str) -> Result<Option<Approval>> {
        let mut approvals = self.in_any_worktree()?;
        let hash = by_id(approvals.keys(), |hash| hash, id, "wolfctl rule list")
            .context(Error::usage("no such rule is approved"))?
            .clone();
        let revoked = approvals.remove(&hash);
        self.write(&approvals)?;
        Ok(revoked)
    }

    fn read(&self) -> Result<Approvals> {
        if self.is_protected {
            self.ensure_protected()?;
        }
        match files::read(&self.file)? {
            Some(text) => Ok(serde_json::from_str(&text)?),
            None => Ok(Approvals::new()),
        }
    }

    /// Whoever can write to a folder above the file can replace it.
    fn ensure_protected(&self) -> Result<()> {
        if self.file.is_symlink() || self.file.exists() {
            ensure_only_root_writes(&self.file)?;
        }
        for folder in self.file.ancestors().skip(1) {
            ensure_only_root_writes(folder)?;
        }
        Ok(())
    }

    fn write(&self, approvals: &Approvals) -> Result<()> {
        files::replace(&self.file, &serde_json::to_string_pretty(approvals)?).with_context(|| {
            let error = Error::environment(format!("cannot write {}", self.file.display()));
            if self.is_protected {
                error.hint("The store is protected: run this as root, with your own WOLF_HOME")
            } else {
                error
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::cerebrum;

    fn review_in(dir: &Path) -> (Review, Entry) {
        let review = Review {
            file: dir.join("approvals.json"),
            presence_file: None,
            is_protected: false,
            is_strict: false,
        };
        let entry = cerebrum::parse("## Do-Not-Repeat\n- Never use `eval`.\n")
            .entries
            .remove(0);
        (review, entry)
    }

    #[test]
    fn an_approval_lasts_until_it_is_revoked() {
        let dir = tempfile::tempdir().unwrap();
        let (review, entry) = review_in(dir.path());
        review.approve(&entry, true, "ada", Timestamp::UNIX_EPOCH).unwrap();
        assert!(review.approvals().unwrap()[&entry.hash].blocks);
        assert_eq!(review.revoke(&entry.hash[..6]).unwrap().unwrap().by, "ada");
        assert!(review.approvals().unwrap().is_empty());
    }

    #[test]
    fn a_store_that_does_not_parse_is_not_overwritten() {
        let dir = tempfile::tempdir().unwrap();
        let (review, entry) = review_in(dir.path());
        std::fs::write(&review.file, "{").unwrap();
        assert!(review.approve(&entry, false, "ada", Timestamp::UNIX_EPOCH).is_err());
        assert_eq!(std::fs::read_to_string(&review.file).unwrap(), "{");
    }
}
