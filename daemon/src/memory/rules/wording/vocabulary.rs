//! The English words that give a prohibition its shape.

/// An order may start after these, as it may after a comma or a stop.
pub const BEFORE_ORDER: &[&str] = &["and", "but", "so", "please", "then", "also", "we", "you", "just"];

/// What these verbs govern is wanted or innocent: "don't forget `await`", "never confuse `a` with `b`".
#[rustfmt::skip]
pub const HARMLESS: &[&str] = &[
    "forget", "omit", "skip", "drop", "lose", "miss", "rename", "move", "replace", "break", "bypass", "ignore",
    "disable", "assume", "trust", "expect", "confuse", "mix", "combine", "duplicate", "reimplement", "let", "be",
    "have", "need", "treat", "make", "keep", "wrap", "route", "merge", "rebase", "revert", "worry", "mistake", "see",
    "know", "exist", "match", "support", "reach", "get", "check", "re-add", "repeat", "gate", "await",
];

/// These take a bare name as well as a quoted one.
pub const USING: &[&str] = &["use", "using", "import", "importing", "call", "calling"];

pub const RUNNING: &[&str] = &["run", "running", "execute", "executing", "invoke", "type"];

#[rustfmt::skip]
pub const CHANGING: &[&str] = &[
    "edit", "editing", "modify", "modifying", "change", "changing", "touch", "touching", "alter", "update", "overwrite",
    "rewrite", "hand-edit", "delete", "remove", "patch",
];

/// With a place, as in "write to `dist/`", these change a file too.
pub const PUTTING: &[&str] = &["write", "writing", "create", "put", "add", "save"];

/// These lead from a verb to its thing.
#[rustfmt::skip]
pub const VERBS_WITH_PREPOSITION: &[(&str, &str)] = &[
    ("assign", "to"), ("write", "to"), ("log", "to"), ("push", "to"), ("force-push", "to"), ("cast", "to"),
    ("import", "from"), ("read", "from"), ("rely", "on"), ("depend", "on"), ("reach", "for"), ("inherit", "from"),
];

/// These may stand before a thing, or between a prohibition and its verb.
#[rustfmt::skip]
pub const FILLERS: &[&str] = &[
    "the", "a", "an", "any", "more", "plain", "bare", "raw", "new", "old", "deprecated", "legacy", "global", "native",
    "built-in", "builtin", "directly", "manually", "ever", "also", "even", "direct", "these", "following",
];

/// These may stand between "edit" and a path.
#[rustfmt::skip]
pub const BEFORE_PATH: &[&str] = &[
    "file", "files", "anything", "code", "generated", "existing", "applied", "in", "under", "inside", "within", "into",
    "to", "of", "folder", "directory", "contents",
];

/// These join the things of a list.
pub const JOINING: &[&str] = &["or", "and", "nor", "/"];

/// After a thing, these leave its ban without a condition.
#[rustfmt::skip]
pub const UNCONDITIONAL: &[&str] = &[
    "directly", "anywhere", "again", "here", "ever", "because", "since", "manually", "by", "anymore",
];

/// After a path, these say that it may be changed at other times.
pub const CONDITIONS: &[&str] = &["when", "while", "if", "before", "during", "without", "that"];

pub const ASKING: &[&str] = &["asking", "approval", "permission", "review", "confirmation", "consent"];

/// After a bare word, these show that it was the whole name of the thing.
#[rustfmt::skip]
pub const AFTER_NAME: &[&str] = &[
    "or", "and", "nor", "in", "on", "for", "to", "with", "at", "inside", "outside", "anywhere", "here", "again",
    "directly", "because", "since", "as", "when", "use", "unless", "except", "library", "package", "module", "crate",
    "gem", "function", "method", "keyword", "type", "statement", "statements", "import", "imports", "call", "calls",
    "macro",
];

/// These shape a sentence or stand for a thing, and name nothing.
#[rustfmt::skip]
pub const NO_NAMES: &[&str] = &[
    "it", "this", "that", "those", "them", "instead", "use", "prefer", "always", "never", "not", "we", "they", "so",
    "but", "because", "since", "as", "which", "unless", "when", "if", "or", "and", "try", "only", "call", "import",
];

/// "`x` is" and one of these is a ban.
pub const CONDEMNING: &[&str] = &["banned", "forbidden", "prohibited", "disallowed", "off-limits"];

/// "`x` must not be" and one of these is a ban, as by the verb beside it.
#[rustfmt::skip]
pub const PARTICIPLES: &[(&str, &str)] = &[
    ("used", "use"), ("called", "call"), ("imported", "import"), ("run", "run"), ("edited", "edit"),
    ("modified", "edit"), ("changed", "edit"), ("touched", "edit"), ("committed", "commit"),
];

/// A path after these is where the rule holds.
pub const PLACING: &[&str] = &["in", "under", "inside", "within", "from", "for", "across", "throughout"];

/// A path after these is where the rule does not hold.
pub const SPARING: &[&str] = &["outside", "except", "besides"];
