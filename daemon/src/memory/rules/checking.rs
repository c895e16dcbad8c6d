//! Which rules an edit or a command breaks.

use std::collections::BTreeMap;

use super::additions::{self, Side};
use super::commands;
use super::matching::{Banned, Matcher, Use};
use super::reading::Ban;
use super::rule::Rule;
use crate::syntax::shell_steps::Step;

#[derive(Clone)]
pub struct Breach<'a> {
    pub rule: &'a Rule,
    pub ban: Ban,
}

impl Breach<'_> {
    pub fn is_quoted_as_code(&self) -> bool {
        let (Ban::Text(banned) | Ban::Command(banned) | Ban::Path(banned)) = &self.ban;
        self.rule.entry.text.contains(&format!("`{banned}`"))
    }
}

/// Every entry of the file, as one reading has it.
#[derive(Default)]
pub struct Checker {
    pub rules: Vec<Rule>,
    matcher: Matcher,
    /// The positions of the rules that ban a command or a path.
    beyond_text: Vec<usize>,
}

impl Checker {
    pub fn of(rules: Vec<Rule>) -> Self {
        let is_beyond_text =
            |&at: &usize| !rules[at].reading.commands.is_empty() || !rules[at].reading.protected.is_empty();
        Self {
            matcher: Matcher::of(&rules),
            beyond_text: (0..rules.len()).filter(is_beyond_text).collect(),
            rules,
        }
    }

    pub fn uses_in(&self, path: &str, source: &str) -> Vec<Use> {
        self.matcher.uses(&self.rules, path, source)
    }

    /// `before` is the text that `after` replaces. It is asked for only if `after` holds something banned.
    pub fn by_text(&self, path: &str, before: impl FnOnce() -> String, after: &str) -> Vec<Breach<'_>> {
        let uses_after = self.uses_in(path, after);
        if uses_after.is_empty() {
            return Vec::new();
        }
        let before = before();
        let old = Side {
            text: &before,
            uses: &self.uses_in(path, &before),
        };
        let new = Side {
            text: after,
            uses: &uses_after,
        };
        self.breaches(additions::added(&old, &new).into_iter().map(|added| &added.banned))
    }

    /// As the first release judged: by whether banned text occurs more often in all of `after` than of `before`.
    pub fn by_count(&self, path: &str, before: impl FnOnce() -> String, after: &str) -> Vec<Breach<'_>> {
        let mut balance = BTreeMap::<Banned, isize>::new();
        for found in self.uses_in(path, after) {
            *balance.entry(found.banned).or_default() += 1;
        }
        if !balance.is_empty() {
            for found in self.uses_in(path, &before()) {
                *balance.entry(found.banned).or_default() -= 1;
            }
        }
        self.breaches(balance.iter().filter(|(_, more)| **more > 0).map(|(banned, _)| banned))
    }

    fn breaches<'a>(&self, banned: impl Iterator<Item = &'a Banned>) -> Vec<Breach<'_>> {
        let mut banned = Vec::from_iter(banned);
        banned.sort();
        banned.dedup();
        let breach = |banned: &Banned| {
            let rule = &self.rules[banned.rule];
            let ban = Ban::Text(rule.reading.patterns[banned.pattern].clone());
            Breach { rule, ban }
        };
        banned.into_iter().map(breach).collect()
    }

    pub fn by_path(&self, path: &str) -> Vec<Breach<'_>> {
        let mut breaches = Vec::new();
        for rule in self.beyond_text.iter().map(|&at| &self.rules[at]) {
            if let Some(glob) = rule.protection_of(path) {
                let ban = Ban::Path(glob.to_owned());
                breaches.push(Breach { rule, ban });
            }
        }
        breaches
    }

    /// `folder_of` gives the folder, in the project, in which the step at a position runs.
    pub fn by_command(&self, steps: &[Step], folder_of: impl Fn(usize) -> Option<String>) -> Vec<Breach<'_>> {
        let mut breaches = Vec::new();
        for rule in self.beyond_text.iter().map(|&at| &self.rules[at]) {
            for command in &rule.reading.commands {
                let is_in_scope = |step| rule.covers_folder(|| folder_of(step));
                if commands::is_run(command, &rule.reading.alternatives, steps, is_in_scope) {
                    let ban = Ban::Command(command.clone());
                    breaches.push(Breach { rule, ban });
                }
            }
        }
        breaches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::cerebrum;

    fn checker(rule: &str) -> Checker {
        let entries = cerebrum::parse(&format!("## Do-Not-Repeat\n- {rule}\n")).entries;
        Checker::of(entries.into_iter().map(Rule::of).collect())
    }

    fn breaks(rule: &str, path: &str, before: &str, after: &str) -> bool {
        !checker(rule).by_text(path, || before.to_owned(), after).is_empty()
    }

    #[test]
    fn only_a_use_that_the_edit_adds_breaks_a_rule() {
        let rule = "Never use `eval()`.";
        assert!(breaks(rule, "a.js", "eval(a)", "eval(a); eval(b)"));
        assert!(!breaks(rule, "a.js", "eval(a)", "eval(b)"));
    }

    #[test]
    fn a_use_that_goes_from_one_place_excuses_none_in_another_unless_it_moves_there() {
        let (rule, before) = ("Never use `eval()`.", "eval(a)\n1\n2\n3\nrun(b)");
        assert!(breaks(rule, "a.js", before, "run(a)\n1\n2\n3\neval(b)"));
        assert!(!breaks(rule, "a.js", before, "1\n2\n3\nrun(b)\n  eval(a)"));
        assert!(breaks(rule, "a.js", before, "eval(a)\n1\n2\n3\nrun(b)\neval(a)"));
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
    fn a_protected_path_may_be_anchored_or_hold_brackets() {
        let checker = checker("Do not edit `/a.json` or `app/[id]/page.tsx`");
        let paths = ["a.json", "src/a.json", "app/[id]/page.tsx"];
        assert_eq!(paths.map(|path| checker.by_path(path).len()), [1, 0, 1]);
    }

    #[test]
    fn a_command_is_banned_only_in_the_folders_that_its_rule_holds_for() {
        let checker = checker("Never run `npm install` in `web/`");
        let steps = crate::syntax::shell_steps::steps("npm install");
        let breaches = |folder: &str| checker.by_command(&steps, |_| Some(folder.to_owned())).len();
        assert_eq!(["web", "web/app", "server", ""].map(breaches), [1, 1, 0, 0]);
    }

    #[test]
    fn a_protected_folder_is_one_at_any_depth_but_for_its_exceptions() {
        let checker = checker("Do not edit `migrations/` except migrations/README.md");
        let paths = [
            "db/migrations/1.sql",
            "migrations",
            "migrations.rs",
            "migrations/README.md",
        ];
        assert_eq!(paths.map(|path| checker.by_path(path).len()), [1, 1, 0, 0]);
    }
}
