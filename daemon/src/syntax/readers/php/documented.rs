//! The types that doc comments give where the code gives none. They type values, and are no uses.

use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

const LONGEST_COMMENT: usize = 4096;

impl Reader<'_, '_> {
    /// A value of the `written` type if that is a class, or else of the one that the comment above `node` has at `tag`.
    pub fn typed_value(&mut self, written: Option<Node>, node: Node, tag: &str, variable: Option<&str>) -> TermId {
        let declared = written.map_or(TermId::UNKNOWN, |written| self.read(written));
        if declared.is_known() {
            return self.out.instance(declared);
        }
        let documented = comment_above(node).and_then(|comment| type_at(comment, tag, variable));
        documented.map_or(TermId::UNKNOWN, |documented| self.documented_value(documented))
    }

    fn documented_value(&mut self, written: &str) -> TermId {
        let written = written.trim_start_matches('?').trim_start_matches("null|");
        let written = written.trim_end_matches("|null").trim_end_matches("|false");
        let (head, arguments) = written.split_once('<').unwrap_or((written, ""));
        if let Some(element) = written.strip_suffix("[]") {
            let element = self.instance_of_class(element);
            return self.list_of(element);
        }
        if matches!(head, "array" | "list" | "iterable" | "non-empty-list") {
            let last = arguments.trim_end_matches('>').rsplit([',', ' ']).next();
            let element = self.instance_of_class(last.unwrap_or(""));
            return self.list_of(element);
        }
        self.instance_of_class(if head == "$this" { "static" } else { head })
    }

    fn instance_of_class(&mut self, name: &str) -> TermId {
        let is_one_name = name
            .chars()
            .all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '\\'));
        let is_a_class =
            name.starts_with(char::is_uppercase) || name.contains('\\') || matches!(name, "self" | "static");
        if !is_one_name || !is_a_class || is_a_template_parameter(name) {
            return TermId::UNKNOWN;
        }
        let class = self.path(name);
        self.out.instance(class)
    }

    pub fn list_of(&mut self, element: TermId) -> TermId {
        self.out.term(Term::Holder(element))
    }
}

/// By custom, these are `T` or `TValue`.
fn is_a_template_parameter(name: &str) -> bool {
    let after_t = name.strip_prefix('T');
    after_t.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn comment_above(node: Node<'_>) -> Option<&str> {
    let before = node.text_before().strip_suffix("*/")?;
    let window = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_COMMENT))..];
    Some(&window[window.rfind("/*")?..])
}

/// `A` in `@param A $a The first.`
fn type_at<'a>(comment: &'a str, tag: &str, variable: Option<&str>) -> Option<&'a str> {
    comment.lines().find_map(|line| {
        let rest = line.split_once(tag)?.1.strip_prefix([' ', '\t'])?.trim_start();
        let end = rest
            .match_indices(' ')
            .find(|(space, _)| !rest[..*space].ends_with(','));
        let (written, after) = rest.split_at(end.map_or(rest.len(), |(space, _)| space));
        let named = after.split_whitespace().next();
        variable
            .is_none_or(|variable| named == Some(variable))
            .then_some(written)
    })
}
