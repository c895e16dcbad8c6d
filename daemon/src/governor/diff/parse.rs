//! Git's output as commits, files and hunks. A line that is none of these is kept as it is.

use std::iter::Peekable;
use std::str::Lines;

use crate::text::regex;

pub struct Changes<'a> {
    pub(super) items: Vec<Item<'a>>,
}

pub enum Item<'a> {
    Commit(Commit<'a>),
    File(File<'a>),
    /// A line of `--stat`: the path and the amount.
    Stat(&'a str, &'a str),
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
    pub notes: Vec<String>,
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
    pub fn parse(output: &'a str) -> Option<Self> {
        let mut lines = output.lines().peekable();
        let mut items = Vec::new();
        while let Some(line) = lines.next() {
            if let Some(header) = regex!("^commit ([0-9a-f]{7,64})( .*)?$").captures(line) {
                let decoration = header.get(2).map_or("", |decoration| decoration.as_str());
                items.push(Item::Commit(commit(header.get(1)?.as_str(), decoration, &mut lines)));
            } else if let Some(names) = line.strip_prefix("diff --git ") {
                items.push(Item::File(file(names, &mut lines)?));
            } else if line.starts_with("diff --c") || line.starts_with('\x1b') {
                return None;
            } else if let Some(stat) = regex!(r"^ (\S.*?) +\| +(\d+|Bin.*?) ?[+-]*$").captures(line) {
                items.push(Item::Stat(stat.get(1)?.as_str(), stat.get(2)?.as_str()));
            } else if !line.is_empty() {
                items.push(Item::Other(line));
            }
        }
        Some(Self { items })
    }

    pub fn files(&self) -> impl Iterator<Item = &File<'a>> {
        self.items
            .iter()
            .filter_map(|item| if let Item::File(file) = item { Some(file) } else { None })
    }

    pub fn commits(&self) -> impl Iterator<Item = &Commit<'a>> {
        self.items.iter().filter_map(|item| {
            if let Item::Commit(commit) = item {
                Some(commit)
            } else {
                None
            }
        })
    }
}

fn commit<'a>(hash: &'a str, decoration: &'a str, lines: &mut Peekable<Lines<'a>>) -> Commit<'a> {
    let mut commit = Commit {
        hash,
        decoration,
        ..Commit::default()
    };
    while let Some(line) = lines.next_if(|line| regex!("^(Author|Commit|Merge|(Author|Commit)?Date):").is_match(line)) {
        match line.split_once(':') {
            Some(("Author", author)) => commit.author = author.split('<').next().unwrap_or(author).trim(),
            Some(("Date" | "AuthorDate", date)) => commit.date = date.trim(),
            _ => {}
        }
    }
    while let Some(line) = lines.next_if(|line| line.is_empty() || line.starts_with("    ")) {
        commit.message.extend(Some(line).filter(|line| !line.trim().is_empty()));
    }
    commit
}

fn file<'a>(names: &'a str, lines: &mut Peekable<Lines<'a>>) -> Option<File<'a>> {
    // The two names are equal unless a later line says otherwise, and may hold spaces.
    let second = names.get(names.len() / 2 + 1..).unwrap_or(names);
    let has_prefix = names.get(..2) != second.get(..2) && second.get(1..2) == Some("/");
    let mut file = File {
        path: if has_prefix { &second[2..] } else { second },
        ..File::default()
    };
    let header =
        regex!("^(index|---|[+]{3}|(new|deleted) file mode|(old|new) mode|(dis)?similarity|rename|copy|Binary files) ");
    while let Some(line) = lines.next_if(|line| header.is_match(line)) {
        if let Some(path) = line
            .strip_prefix("rename to ")
            .or_else(|| line.strip_prefix("copy to "))
        {
            file.path = path;
        } else if let Some(note) = regex!(r"^((new|deleted) file|new mode .*|(rename|copy) from .*|Binary)").find(line)
        {
            file.notes.push(note.as_str().to_owned());
        }
    }
    while let Some(line) = lines.next_if(|line| line.starts_with("@@ ")) {
        let Some(header) = regex!(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)").captures(line) else {
            return lines.peek().is_none().then_some(file);
        };
        let number = |group| {
            header
                .get(group)
                .map_or(Some(1), |digits| digits.as_str().parse::<usize>().ok())
        };
        let (mut old, mut new) = (number(2)?, number(4)?);
        // An empty side is numbered by the line before it.
        let (old_start, new_start) = (
            number(1)?.checked_add(usize::from(old == 0))?,
            number(3)?.checked_add(usize::from(new == 0))?,
        );
        let mut hunk = Hunk {
            old_start,
            new_start,
            section: header.get(5)?.as_str(),
            lines: Vec::new(),
        };
        let belongs = |line: &str, remaining: usize| {
            line.starts_with('\\') || remaining > 0 && (line.is_empty() || line.starts_with([' ', '+', '-']))
        };
        while let Some(line) = lines.next_if(|line| belongs(line, old.max(new))) {
            old = old.saturating_sub(usize::from(!line.starts_with(['+', '\\'])));
            new = new.saturating_sub(usize::from(!line.starts_with(['-', '\\'])));
            hunk.lines.push(line);
        }
        file.hunks.push(hunk);
    }
    Some(file)
}
