//! A person's approval of a rule's exact text, kept outside the repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::cerebrum::Entry;
use super::input::by_id;
use super::rules::{Ban, Rule};
use crate::error::Error;
use crate::platform::protected_store::{MACHINE_STORE, ensure_only_root_writes};
use crate::project::settings::{Settings, Trust};
use crate::project::{Project, files};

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
        Self {
            file: store.join(format!("{}.json", project.id)),
            is_protected,
            is_strict: is_protected || settings.rules.trust == Trust::Reviewed,
        }
    }

    /// On an error, nothing counts as approved.
    pub fn approvals(&self) -> Result<Approvals> {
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
        let mut approvals = self.approvals()?;
        approvals.insert(entry.hash.clone(), approval);
        self.write(&approvals)
    }

    /// The rule need not be in the file any more.
    pub fn revoke(&self, id: &str) -> Result<Option<Approval>> {
        let mut approvals = self.approvals()?;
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
