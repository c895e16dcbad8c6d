//! Where a new entry goes, so that a merge without our driver seldom conflicts.
//!
//! Git's own merge conflicts wherever two branches add lines at one place, as they all would at the end of a list. So
//! each branch of each clone has a place of its own, before one of the committed entries.

use crate::project::{Project, git};
use crate::text;

#[derive(Default)]
pub struct Placement {
    /// The file as the latest commit has it. Empty if there is none.
    pub committed: String,
    clone_and_branch: String,
}

impl Placement {
    pub fn of(project: &Project, file: &str) -> Self {
        let Some(committed) = git::committed(&project.root, file) else {
            return Self::default();
        };
        let branch = git::output(&project.root, &["symbolic-ref", "--quiet", "HEAD"]).unwrap_or_default();
        Self {
            committed,
            clone_and_branch: format!("{}\n{branch}", project.id),
        }
    }

    /// The entry to go before, or `None` for the end. The choice holds while other entries come and go.
    pub fn choose<T>(&self, entries: impl Iterator<Item = T>, key_of: impl Fn(&T) -> String) -> Option<T> {
        let rank = |key: String| text::short_hash(format!("{}\n{key}", self.clone_and_branch));
        let first = entries.min_by_key(|entry| rank(key_of(entry)))?;
        (rank(key_of(&first)) < rank(String::new())).then_some(first)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn branches_spread_over_every_place_and_each_keeps_its_own() {
        let place = |branch: usize| {
            let placement = Placement {
                committed: String::new(),
                clone_and_branch: branch.to_string(),
            };
            let chosen = placement.choose(0..5, i32::to_string);
            let without_another = (0..5).filter(|entry| Some(*entry) == chosen || *entry != 0);
            assert_eq!(placement.choose(without_another, i32::to_string), chosen);
            chosen
        };
        assert_eq!((0..100).map(place).collect::<HashSet<_>>().len(), 6);
    }
}
