//! The English words that give a rule its shape.

/// What follows these is banned.
#[rustfmt::skip]
pub const AGAINST: &[&str] = &[
    "never", "don't", "dont", "avoid", "no", "not", "stop", "ban", "banned", "forbid", "forbidden", "replace",
    "remove", "drop", "shouldn't", "mustn't", "cannot", "can't", "nor",
];

/// Those of [`AGAINST`] that also occur in reasons, as in "it does not support".
pub const MAY_ONLY_DESCRIBE: &[&str] = &["not", "no", "cannot", "can't", "never"];

/// What follows these is recommended.
#[rustfmt::skip]
pub const FOR: &[&str] = &[
    "use", "prefer", "always", "try", "switch", "stick", "go", "call", "import", "write", "must", "should", "only",
    "without", "need", "needs", "require", "requires", "keep", "put", "pass", "run", "wrap",
];

/// Under a ban, these recommend what follows: "don't forget".
pub const OMITTING: &[&str] = &["forget", "omit", "skip"];

/// After these, a ban may name its thing without quotes.
pub const USING: &[&str] = &["use", "import", "call"];

/// These start a reason or a circumstance.
#[rustfmt::skip]
pub const NEW_CLAUSE: &[&str] = &[
    "because", "since", "so", "but", "as", "which", "unless", "when", "whenever", "if", "it", "they", "we",
];

/// These may stand between the things of a list.
#[rustfmt::skip]
pub const LIST_GLUE: &[&str] = &[
    "or", "and", "nor", "the", "a", "an", "/", "plain", "bare", "raw", "even",
];

/// These stand for a thing, and are not its name.
pub const POINTING: &[&str] = &["these", "those", "this", "that", "following", "them", "instead"];

/// These pass a verdict on the thing before them.
#[rustfmt::skip]
pub const CONDEMNING: &[&str] = &[
    "banned", "forbidden", "deprecated", "disallowed", "prohibited", "unsafe", "broken", "removed", "not", "never",
];

/// A path after these is where the rule holds.
#[rustfmt::skip]
pub const PLACING: &[&str] = &[
    "in", "under", "inside", "within", "for", "from", "on", "to", "across", "throughout",
];

/// Those of [`PLACING`] that may lead to the banned thing instead, as in "never import from".
pub const BEFORE_OBJECT: &[&str] = &["from", "to", "on", "for"];

/// A path after these is where the rule does not hold.
pub const SPARING: &[&str] = &["outside", "except", "besides"];

/// These may come between "avoid" and the thing avoided.
#[rustfmt::skip]
pub const LEADING: &[&str] = &[
    "the", "a", "an", "using", "use", "importing", "import", "calling", "call", "adding", "add", "plain", "bare",
    "raw",
];

/// After a bare word, these show that it was the whole name of the thing.
#[rustfmt::skip]
pub const TRAILING: &[&str] = &[
    "or", "and", "nor", "in", "on", "for", "to", "with", "at", "inside", "outside", "anywhere", "here", "again",
    "directly", "because", "since", "as", "when", "use", "unless", "except", "library", "package", "module",
    "crate", "gem", "function", "method", "keyword", "type", "statement", "statements", "import", "imports", "call",
    "calls", "macro",
];

/// Whether the word shapes the sentence, and so names nothing.
pub fn is_cue(word: &str) -> bool {
    [FOR, AGAINST, NEW_CLAUSE, LIST_GLUE, LEADING]
        .iter()
        .any(|list| list.contains(&word))
}
