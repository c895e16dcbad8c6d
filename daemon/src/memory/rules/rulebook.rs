//! A worktree's rules, which follow its `cerebrum.md`.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::checking::Checker;
use super::ranking;
use super::rule::Rule;
use crate::memory::cerebrum::{self, Entry};
use crate::memory::last_good::LastGood;
use crate::project::Project;
use crate::project::watched::Watched;

pub struct Rulebook {
    own: Watched<LastGood<Rules>>,
    /// For a linked worktree that has no file of its own, as where `.wolf/` is not committed.
    of_enrolling_checkout: Option<Borrowed>,
}

struct Borrowed {
    /// Its whole path, for messages.
    name: String,
    file: Watched<LastGood<Rules>>,
}

impl Rulebook {
    pub fn new(project: &Project) -> Self {
        Self {
            own: Watched::new(project.state_root(), cerebrum::FILE),
            of_enrolling_checkout: cerebrum::lender(project).map(|root| Borrowed {
                name: root.join(cerebrum::FILE).display().to_string(),
                file: Watched::new(&root, cerebrum::FILE),
            }),
        }
    }

    pub fn get(&self) -> Arc<LastGood<Rules>> {
        let (name, file) = match &self.of_enrolling_checkout {
            Some(other) if self.own.stamp().is_none() => (other.name.as_str(), &other.file),
            _ => (cerebrum::FILE, &self.own),
        };
        let parse = |text: &str| {
            Ok(Rules {
                has_text: !text.trim().is_empty(),
                ..Rules::of(cerebrum::parse(text).entries)
            })
        };
        file.get(|text, previous| LastGood::update(name, text, previous, parse))
    }
}

#[derive(Default)]
pub struct Rules {
    pub checker: Checker,
    /// False for a file that is absent or empty, as one is for a moment while an editor saves it.
    pub has_text: bool,
    /// Made only if an approval of the first release needs it.
    first_checker: OnceLock<Checker>,
}

impl Rules {
    pub fn of(entries: Vec<Entry>) -> Self {
        Self {
            checker: Checker::of(entries.into_iter().map(Rule::of).collect()),
            has_text: true,
            first_checker: OnceLock::new(),
        }
    }

    /// In the order of the file.
    pub fn all(&self) -> &[Rule] {
        &self.checker.rules
    }

    /// The same entries, as the first release read them.
    pub fn as_first_read(&self) -> &Checker {
        let entries = self.all().iter().map(|rule| rule.entry.clone());
        self.first_checker
            .get_or_init(|| Checker::of(entries.map(Rule::as_first_read).collect()))
    }

    /// The most useful first: by the files in flight, by past hits, then the newest.
    pub fn ranked(&self, in_flight: &[String], hits: &HashMap<String, i64>) -> Vec<&Rule> {
        ranking::rank(self.all(), in_flight, hits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_rank_by_the_files_in_flight_then_by_hits_then_by_age() {
        let file = "## Do-Not-Repeat\n- Here (paths: src/)\n- Hit\n- Old\n- New\n- Away (paths: web/)\n\
                    ## Key Learnings\n- Billing rounds\n- Unrelated\n## Decision Log\n- Billing stays\n";
        let rules = Rules::of(cerebrum::parse(file).entries);
        let hits = HashMap::from([(rules.all()[1].entry.hash.clone(), 1)]);
        let ranked = rules.ranked(&["src/billing.rs".to_owned()], &hits);
        let lines: Vec<usize> = ranked.iter().map(|rule| rule.entry.line).collect();
        assert_eq!(lines, [2, 8, 3, 5, 4, 6]);
    }
}
