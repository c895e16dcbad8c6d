//! A worktree's rules, which follow its `cerebrum.md`.

use std::collections::HashMap;
use std::sync::Arc;

use super::matching::Matcher;
use super::ranking;
use super::rule::Rule;
use crate::memory::cerebrum::{self, Entry};
use crate::memory::last_good::LastGood;
use crate::project::Project;
use crate::project::watched::Watched;

pub struct Rulebook {
    own: Watched<LastGood<Rules>>,
    /// For a linked worktree that has no file of its own, as where `.wolf/` is not committed.
    of_enrolling_checkout: Option<Watched<LastGood<Rules>>>,
}

impl Rulebook {
    pub fn new(project: &Project) -> Self {
        let mut roots = project.enrolling_roots().into_iter();
        let with_rules = roots.find(|root| root.join(cerebrum::FILE).exists());
        Self {
            own: Watched::new(&project.root, cerebrum::FILE),
            of_enrolling_checkout: with_rules.map(|root| Watched::new(&root, cerebrum::FILE)),
        }
    }

    pub fn get(&self) -> Arc<LastGood<Rules>> {
        let file = match &self.of_enrolling_checkout {
            Some(other) if self.own.stamp().is_none() => other,
            _ => &self.own,
        };
        let parse = |text: &str| Ok(Rules::of(cerebrum::parse(text).entries));
        file.get(|text, previous| LastGood::update(cerebrum::FILE, text, previous, parse))
    }
}

#[derive(Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    matcher: Matcher,
}

impl Rules {
    pub fn of(entries: Vec<Entry>) -> Self {
        let all: Vec<Rule> = entries.into_iter().map(Rule::of).collect();
        let matcher = Matcher::of(&all);
        Self { all, matcher }
    }

    /// The rules whose banned text occurs more often after the change than before it.
    pub fn broken_by(&self, path: &str, before: impl FnOnce() -> String, after: &str) -> Vec<&Rule> {
        let uses_after = self.matcher.count(&self.all, path, after);
        if uses_after.is_empty() {
            return Vec::new();
        }
        let uses_before = self.matcher.count(&self.all, path, &before());
        let mut broken = Vec::new();
        for (banned, &count) in &uses_after {
            if count > uses_before.get(banned).copied().unwrap_or(0) {
                broken.push(banned.rule);
            }
        }
        broken.dedup();
        broken.into_iter().map(|at| &self.all[at]).collect()
    }

    /// The most useful first: by the files in flight, by past hits, then the newest.
    pub fn ranked(&self, in_flight: &[String], hits: &HashMap<String, i64>) -> Vec<&Rule> {
        ranking::rank(&self.all, in_flight, hits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(file: &str) -> Rules {
        Rules::of(cerebrum::parse(file).entries)
    }

    fn breaks(rule: &str, path: &str, before: &str, after: &str) -> bool {
        let rules = rules(&format!("## Do-Not-Repeat\n- {rule}\n"));
        !rules.broken_by(path, || before.to_owned(), after).is_empty()
    }

    #[test]
    fn only_a_use_that_the_edit_adds_breaks_a_rule() {
        let rule = "Never use `eval()`.";
        assert!(breaks(rule, "a.js", "eval(a)", "eval(a); eval(b)"));
        assert!(!breaks(rule, "a.js", "eval(a)", "eval(b)"));
    }

    #[test]
    fn a_longer_name_a_method_a_comment_and_a_message_are_no_use() {
        for text in [
            "medieval(a)",
            "model.eval()",
            "// eval(a)",
            "log('do not eval(a)')",
            "Eval(a)",
        ] {
            assert!(!breaks("Never use `eval()`.", "a.js", "", text), "{text}");
        }
    }

    #[test]
    fn a_directive_counts_in_a_comment_and_sql_in_any_case() {
        assert!(breaks("No `@ts-ignore`.", "a.ts", "", "// @ts-ignore"));
        assert!(breaks("No `SELECT *`.", "a.py", "", "run('select  * from t')"));
    }

    #[test]
    fn the_recommended_thing_and_a_spared_path_break_nothing() {
        let rule = "Avoid lodash; use lodash-es. (except: legacy/)";
        assert!(breaks(rule, "a.js", "", "import 'lodash'"));
        assert!(!breaks(rule, "a.js", "", "import 'lodash-es'"));
        assert!(!breaks(rule, "legacy/a.js", "", "import 'lodash'"));
    }

    #[test]
    fn rules_rank_by_the_files_in_flight_then_by_hits_then_by_age() {
        let rules = rules(
            "## Do-Not-Repeat\n- Here (paths: src/)\n- Hit\n- Old\n- New\n- Away (paths: web/)\n\
             ## Key Learnings\n- Billing rounds\n- Unrelated\n## Decision Log\n- Billing stays\n",
        );
        let hits = HashMap::from([(rules.all[1].entry.hash.clone(), 1)]);
        let ranked = rules.ranked(&["src/billing.rs".to_owned()], &hits);
        let lines: Vec<usize> = ranked.iter().map(|rule| rule.entry.line).collect();
        assert_eq!(lines, [2, 8, 3, 5, 4, 6]);
    }
}
