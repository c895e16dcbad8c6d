//! What a rule was read to mean, and the paths that it states outright.

use serde::{Deserialize, Serialize};

use crate::text::regex;

#[derive(Debug, Default, Serialize)]
pub struct Reading {
    /// The text that an edit must not add.
    pub patterns: Vec<String>,
    /// The commands that must not be run.
    pub commands: Vec<String>,
    /// Globs for the files that must not be changed.
    pub protected: Vec<String>,
    /// It protects only the files that exist.
    #[serde(skip)]
    pub spares_new_files: bool,
    /// What it recommends, which is never taken for what it bans.
    #[serde(skip)]
    pub alternatives: Vec<String>,
    /// Globs. Without any, it holds everywhere.
    pub paths: Vec<String>,
    pub except: Vec<String>,
}

/// One thing that a rule forbids.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Ban {
    Text(String),
    Command(String),
    Path(String),
}

impl Reading {
    pub fn bans(&self) -> Vec<Ban> {
        let texts = self.patterns.iter().cloned().map(Ban::Text);
        let commands = self.commands.iter().cloned().map(Ban::Command);
        let paths = self.protected.iter().cloned().map(Ban::Path);
        texts.chain(commands).chain(paths).collect()
    }

    pub fn has_bans(&self) -> bool {
        !self.patterns.is_empty() || !self.commands.is_empty() || !self.protected.is_empty()
    }

    pub(super) fn ban(&mut self, ban: Ban) {
        let (list, item) = match ban {
            Ban::Text(text) => (&mut self.patterns, text),
            Ban::Command(command) => (&mut self.commands, command),
            Ban::Path(glob) => (&mut self.protected, glob),
        };
        if !item.is_empty() && !list.contains(&item) {
            list.push(item);
        }
    }

    /// Takes in an explicit `(paths: a, b)` or a leading `[src/**]`, and returns the rule without it.
    pub(super) fn take_stated_paths(&mut self, rule: &str) -> String {
        let stated = regex!(
            r"(?xi) [(\[] (?: paths? | globs? | scope | files | applies\x20to | only\x20in | (?<except>except|exclude) )
                    \x20? : \x20* (?<list>[^)\]]+) [)\]]
                  | ^\[ (?<leading>[^\x20\]]*[*/][^\x20\]]*) \]"
        );
        let rest = stated.replace_all(rule, |found: &regex::Captures| {
            let list = found.name("list").or(found.name("leading"));
            let list = list.map_or("", |list| list.as_str());
            for glob in regex!(r"(?:\{[^}]*\}|[^ ,`])+").find_iter(list) {
                let is_exception = found.name("except").is_some() || glob.as_str().starts_with('!');
                let globs = if is_exception {
                    &mut self.except
                } else {
                    &mut self.paths
                };
                globs.push(glob.as_str().trim_start_matches('!').to_owned());
            }
            ""
        });
        rest.into_owned()
    }
}
