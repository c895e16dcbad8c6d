//! What the languages' own methods give, as far as that leads back to the project's types.

use std::rc::Rc;

use super::file::File;
use super::meaning::Meaning;
use crate::syntax::facts::{Term, TermId};

/// In Rust, what is taken out of a list is still inside an `Option`, and so still in a holder.
#[rustfmt::skip]
const RUST_KEEPS: &[&str] = &[
    "as_ref", "as_mut", "as_deref", "as_deref_mut", "as_pin_mut", "as_slice", "take", "replace", "clone", "cloned",
    "copied", "ok", "ok_or", "ok_or_else", "map_err", "context", "with_context", "or", "or_else", "iter", "iter_mut",
    "into_iter", "values", "values_mut", "drain", "rev", "filter", "skip", "chain", "collect", "to_vec", "get",
    "get_mut", "first", "last", "last_mut", "next", "find", "pop", "pop_front", "pop_back", "front", "back", "lock",
    "borrow", "borrow_mut", "read", "write", "upgrade",
];
const RUST_TAKES_OUT: &[&str] = &["unwrap", "expect", "unwrap_or", "unwrap_or_else", "unwrap_or_default"];
/// Pointers, cells and locks count as what they hold, so their methods give the same again.
#[rustfmt::skip]
const RUST_PASSES_THROUGH: &[&str] = &[
    "clone", "to_owned", "lock", "read", "write", "borrow", "borrow_mut", "as_ref", "as_mut", "get", "get_mut",
    "get_ref", "into_inner", "unwrap", "expect", "project", "as_ptr", "deref", "get_unchecked_mut",
];
#[rustfmt::skip]
const KEEPS: &[&str] = &[
    "filter", "slice", "concat", "sort", "toSorted", "reverse", "values", "items", "copy", "iterator", "stream",
    "subList", "Where", "ToList",
];
#[rustfmt::skip]
const TAKES_OUT: &[&str] = &[
    "get", "at", "find", "findLast", "pop", "shift", "popleft", "setdefault", "next", "peek", "poll", "first", "last",
    "orElse", "orElseThrow", "First", "FirstOrDefault",
];

#[rustfmt::skip]
const GLOBALS: &[&str] = &[
    "console", "window", "document", "process", "navigator", "localStorage", "sessionStorage", "location", "history",
    "performance", "crypto", "module", "require", "jest", "vi", "expect", "it", "test", "describe", "str", "dict", "object",
];

/// For a name that no scope has. A closure may use a variable that is declared below it, which the walk had not met.
pub fn may_be_a_later_variable(file: &File, term: TermId) -> bool {
    let Term::Name(name, _) = file.facts.term(term) else {
        return false;
    };
    let name = file.facts.names.get(name);
    let has_such_closures = file.is_in("ecmascript") || file.is_in("python");
    has_such_closures && !name.starts_with(char::is_uppercase) && !GLOBALS.contains(&name)
}

pub fn method_of_holder(from: &File, content: &Rc<Meaning>, name: &str) -> Meaning {
    let (keeps, takes_out) = if from.is_in("rust") {
        (RUST_KEEPS, RUST_TAKES_OUT)
    } else {
        (KEEPS, TAKES_OUT)
    };
    Meaning::OutsideMethod(if keeps.contains(&name) {
        Meaning::Holder(content.clone()).into()
    } else if takes_out.contains(&name) {
        content.clone()
    } else {
        Meaning::Unknown.into()
    })
}

/// For a member that the project's type does not define. Unknown, unless the language gives every type one so named.
pub fn method_of_any_type(from: &File, receiver: &Meaning, name: &str) -> Meaning {
    let Some(of_type) = receiver.as_type() else {
        return Meaning::Unknown;
    };
    let gives_an_instance = match from.language.family {
        "rust" => name == "default" || RUST_PASSES_THROUGH.contains(&name),
        "ruby" => matches!(name, "new" | "dup" | "clone" | "freeze"),
        _ => false,
    };
    if gives_an_instance {
        Meaning::OutsideMethod(Meaning::Instance(of_type.clone()).into())
    } else {
        Meaning::Unknown
    }
}
