//! Git's output as commits, files and hunks.

pub struct Changes<'a> {
    pub items: Vec<Item<'a>>,
}

pub enum Item<'a> {
    Commit(Commit<'a>),
    File(File<'a>),
    /// A line of `--stat`.
    Stat {
        path: &'a str,
        amount: &'a str,
    },
    /// Any other line, which is kept as it is.
    Other(&'a str),
}

#[derive(Default)]
pub struct Commit<'a> {
    pub hash: &'a str,
    pub decoration: &'a str,
    pub author: &'a str,
    pub date: &'a str,
    /// The subject first.
    pub message: Vec<&'a str>,
}

#[derive(Default)]
pub struct File<'a> {
    pub path: &'a str,
    /// "new file", "renamed from x" and so on.
    pub notes: Vec<&'a str>,
    pub hunks: Vec<Hunk<'a>>,
}

pub struct Hunk<'a> {
    pub old_start: usize,
    pub new_start: usize,
    /// What git prints after the second `@@`.
    pub section: &'a str,
    pub lines: Vec<&'a str>,
}

impl<'a> Changes<'a> {
    pub fn files(&self) -> impl Iterator<Item = &File<'a>> {
        self.items.iter().filter_map(|item| match item {
            Item::File(file) => Some(file),
            _ => None,
        })
    }

    pub fn commits(&self) -> impl Iterator<Item = &Commit<'a>> {
        self.items.iter().filter_map(|item| match item {
            Item::Commit(commit) => Some(commit),
            _ => None,
        })
    }
}

impl Commit<'_> {
    pub fn short_hash(&self) -> &str {
        self.hash.get(..12).unwrap_or(self.hash)
    }
}

/// Whether a hunk's line is one of the old file. A `\` opens git's remark on a missing newline.
pub fn is_in_old(line: &str) -> bool {
    !line.starts_with(['+', '\\'])
}

pub fn is_in_new(line: &str) -> bool {
    !line.starts_with(['-', '\\'])
}
