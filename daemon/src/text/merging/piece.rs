//! The lines of a text that are merged as one, and when one piece is an edit of another.

use std::collections::HashSet;

use crate::text::{self, regex};

/// The share of letter pairs that an edit leaves in place. Pairs work for languages without spaces too.
const LEAST_LIKENESS: f64 = 0.5;

#[derive(Debug)]
pub struct Piece<'a> {
    /// Whole lines.
    pub text: &'a str,
    pub role: Role,
}

#[derive(Debug, PartialEq)]
pub enum Role {
    Blank,
    Heading,
    Entry(Identity),
    Other,
}

#[derive(Debug, Default, PartialEq)]
pub struct Identity {
    /// What the entry says, however it is laid out.
    pub wording: String,
    /// What it stands under. The same wording may stand once in each group.
    pub group: String,
    /// What it is about, where the file's form says so. That outlasts any edit.
    pub subject: Option<String>,
    /// An edit usually keeps it.
    pub date: Option<String>,
}

impl<'a> Piece<'a> {
    /// For Markdown that holds no entry: its lines, with each fenced block as one.
    pub fn all_of(text: &'a str) -> impl Iterator<Item = Self> {
        let block_or_line = regex!(r"(?m)^ *```.*\n(?:.*\n)*? *```.*\n|.*\n");
        block_or_line.find_iter(text).map(|lines| Self::of_line(lines.as_str()))
    }

    /// For a line of Markdown that is no entry.
    pub fn of_line(text: &'a str) -> Self {
        let role = if text.trim().is_empty() {
            Role::Blank
        } else if text.starts_with('#') {
            Role::Heading
        } else {
            Role::Other
        };
        Self { text, role }
    }

    pub(super) fn identity(&self) -> Option<&Identity> {
        match &self.role {
            Role::Entry(identity) => Some(identity),
            _ => None,
        }
    }

    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        match (self.identity(), other.identity()) {
            (Some(one), Some(other)) => one.wording == other.wording && one.group == other.group,
            _ => self.text.trim() == other.text.trim(),
        }
    }

    /// Whether it is an edit of `earlier`, wherever it stands.
    pub(super) fn is_surely_edit_of(&self, earlier: &Self) -> bool {
        match (&self.role, &earlier.role) {
            (Role::Entry(now), Role::Entry(then)) if now.subject.is_some() => now.subject == then.subject,
            (Role::Entry(now), Role::Entry(then)) => are_alike(&now.wording, &then.wording),
            (Role::Heading, Role::Heading) | (Role::Other, Role::Other) => are_alike(self.text, earlier.text),
            _ => false,
        }
    }

    /// Whether it may be a rewriting of `earlier`, in whose place it stands.
    pub(super) fn may_be_edit_of(&self, earlier: &Self) -> bool {
        match (&self.role, &earlier.role) {
            (Role::Entry(now), Role::Entry(then)) => {
                let is_of_another_day = now.date.is_some() && then.date.is_some() && now.date != then.date;
                now.subject.is_none() && !is_of_another_day
            }
            (now, then) => now == then,
        }
    }
}

/// Many rules differ in nothing but the code that they name, and are then different rules.
fn are_alike(one: &str, other: &str) -> bool {
    let (spans, other_spans) = (code_spans(one), code_spans(other));
    if !spans.is_empty() && !other_spans.is_empty() && spans.is_disjoint(&other_spans) {
        return false;
    }
    let (pairs, other_pairs) = (letter_pairs(one), letter_pairs(other));
    let shared = pairs.intersection(&other_pairs).count();
    2.0 * shared as f64 >= LEAST_LIKENESS * (pairs.len() + other_pairs.len()) as f64 && shared > 0
}

fn code_spans(text: &str) -> HashSet<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

fn letter_pairs(text: &str) -> HashSet<(char, char)> {
    let letters = text::letters(text);
    letters.chars().zip(letters.chars().skip(1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_alike_and_another_rule_of_the_same_form_is_not() {
        assert!(are_alike("Never use `eval`.", "Never use `eval` in handlers."));
        assert!(are_alike("数据库连接池不能共享", "数据库连接池不能跨线程共享"));
        assert!(!are_alike("Never use `eval`.", "Never use `exec`."));
        assert!(!are_alike("Indent with tabs.", "Releases go out on Mondays."));
    }
}
