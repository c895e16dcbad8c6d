//! Which of the indexed files may be named in what is committed.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;

use crate::anatomy::index::Entry;
use crate::project::{Project, git};

/// Which files get the room. Those that are listed stay listed, so that a shift in importance causes no churn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    DescribedByHand,
    Listed,
    New,
}

#[derive(Default)]
pub struct Tracked {
    paths: HashSet<String>,
    /// A sparse checkout leaves them out, which does not make them deleted.
    not_checked_out: HashSet<String>,
}

impl Tracked {
    pub fn in_project(project: &Project) -> Result<Self> {
        let mut tracked = Self::default();
        if project.git.is_none() {
            return Ok(tracked);
        }
        let listed = git::ask(&project.root, &["ls-files", "-z", "-t"])?.unwrap_or_default();
        for (tag, path) in listed.split('\0').filter_map(|line| line.split_once(' ')) {
            tracked.paths.insert(path.to_owned());
            if tag == "S" {
                tracked.not_checked_out.insert(path.to_owned());
            }
        }
        Ok(tracked)
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub fn is_not_checked_out(&self, path: &str) -> bool {
        self.not_checked_out.contains(path)
    }
}

/// At most `most`, unless more than that are described by hand. A file without a precedence is left out.
pub fn choose(entries: &[Entry], most: usize, precedence: impl Fn(&str) -> Option<Precedence>) -> Vec<&Entry> {
    let mut ranked = Vec::new();
    for entry in entries {
        ranked.extend(precedence(&entry.path).map(|precedence| (precedence, entry)));
    }
    ranked.sort_unstable_by_key(|&(precedence, entry)| {
        let importance = (entry.importance * 1e9) as u64;
        (precedence, Reverse(importance), &entry.path)
    });
    let described_by_hand = ranked.partition_point(|(precedence, _)| *precedence == Precedence::DescribedByHand);
    ranked.truncate(most.max(described_by_hand));
    ranked.into_iter().map(|(_, entry)| entry).collect()
}
