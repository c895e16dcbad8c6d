//! What a rule was read to mean, and the paths that it states outright.

use serde::Serialize;

use crate::text::regex;

#[derive(Debug, Default, Serialize)]
pub struct Reading {
    /// The text that an edit must not add.
    pub patterns: Vec<String>,
    #[serde(skip)]
    pub alternatives: Vec<String>,
    /// Globs. Without any, it holds everywhere.
    pub paths: Vec<String>,
    pub except: Vec<String>,
}

impl Reading {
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
