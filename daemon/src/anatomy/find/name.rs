//! A query, read as the name of a definition.

use crate::anatomy::terms;

pub struct Name<'a> {
    /// The query, or its last part if it reads `Type.member`.
    pub written: &'a str,
    /// The part before that, or empty.
    pub owner: &'a str,
    /// Without case and separators.
    pub joined: String,
}

impl<'a> Name<'a> {
    pub fn of_sentence(query: &'a str) -> Self {
        Self {
            written: query,
            owner: "",
            joined: terms::joined(query),
        }
    }

    /// `run`, `Job.run`, `Job#run` or `scan::Job::run`.
    pub fn of_word(query: &'a str) -> Self {
        let (scope, written) = query.rsplit_once(['.', ':', '#', '\\']).unwrap_or(("", query));
        let scope = scope.trim_end_matches(':');
        Self {
            written,
            owner: scope
                .rsplit_once([':', '.', '\\'])
                .map_or(scope, |(_, innermost)| innermost),
            joined: terms::joined(written),
        }
    }

    pub fn is_owner(&self, owner: &str) -> bool {
        !self.owner.is_empty() && terms::joined(owner) == terms::joined(self.owner)
    }

    /// How many letters `name` has beyond these, if it starts with them. Case and separators do not count.
    pub fn extra_letters_in(&self, name: &str) -> Option<usize> {
        if self.joined.is_empty() {
            return None;
        }
        let mut letters = name
            .bytes()
            .filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        for wanted in self.joined.bytes() {
            if letters.next()?.to_ascii_lowercase() != wanted {
                return None;
            }
        }
        Some(letters.count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owner_is_the_innermost_scope_in_any_notation() {
        for query in ["Job.run", "Job#run", "scan::Job::run", "scan.Job.run"] {
            let name = Name::of_word(query);
            assert_eq!((name.owner, name.written), ("Job", "run"), "{query}");
        }
    }

    #[test]
    fn names_are_compared_without_case_and_separators() {
        let name = Name::of_word("parseHeader");
        assert_eq!(name.extra_letters_in("PARSE_HEADER"), Some(0));
        assert_eq!(name.extra_letters_in("parse_headers"), Some(1));
        assert_eq!(name.extra_letters_in("parse"), None);
    }
}
