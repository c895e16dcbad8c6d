//! Reading git's output.

use std::iter::Peekable;
use std::str::Lines;

use regex::{Captures, Match};

use super::changes::{Changes, Commit, File, Hunk, Item, is_in_new, is_in_old};
use crate::text::regex;

type Reader<'a> = Peekable<Lines<'a>>;

/// `None` for a merge's combined diff, for colour, and for a broken hunk.
pub fn parse(output: &str) -> Option<Changes<'_>> {
    let mut lines = output.lines().peekable();
    let mut items = Vec::new();
    while let Some(line) = lines.next() {
        if let Some(header) = regex!("^commit ([0-9a-f]{7,64})( .*)?$").captures(line) {
            items.push(Item::Commit(commit(group(&header, 1), group(&header, 2), &mut lines)));
        } else if let Some(names) = line.strip_prefix("diff --git ") {
            items.push(Item::File(file(names, &mut lines)?));
        } else if line.starts_with("diff --c") || line.starts_with('\x1b') {
            return None;
        } else if let Some(stat) = regex!(r"^ (\S.*?) +\| +(\d+|Bin.*?) ?[+-]*$").captures(line) {
            items.push(Item::Stat {
                path: group(&stat, 1),
                amount: group(&stat, 2),
            });
        } else if !line.is_empty() {
            items.push(Item::Other(line));
        }
    }
    Some(Changes { items })
}

fn group<'a>(captures: &Captures<'a>, number: usize) -> &'a str {
    captures.get(number).as_ref().map_or("", Match::as_str)
}

fn commit<'a>(hash: &'a str, decoration: &'a str, lines: &mut Reader<'a>) -> Commit<'a> {
    let mut commit = Commit {
        hash,
        decoration,
        ..Commit::default()
    };
    let header = regex!("^(Author|Commit|Merge|(Author|Commit)?Date):");
    while let Some(line) = lines.next_if(|line| header.is_match(line)) {
        match line.split_once(':') {
            Some(("Author", author)) => commit.author = author.split('<').next().unwrap_or(author).trim(),
            Some(("Date" | "AuthorDate", date)) => commit.date = date.trim(),
            _ => {}
        }
    }
    while let Some(line) = lines.next_if(|line| line.is_empty() || line.starts_with("    ")) {
        if !line.trim().is_empty() {
            commit.message.push(line);
        }
    }
    commit
}

fn file<'a>(names: &'a str, lines: &mut Reader<'a>) -> Option<File<'a>> {
    let mut file = File {
        path: second_name(names),
        ..File::default()
    };
    let header =
        regex!("^(index|---|[+]{3}|(new|deleted) file mode|(old|new) mode|(dis)?similarity|rename|copy|Binary files) ");
    let note = regex!(r"^((new|deleted) file|new mode .*|(rename|copy) from .*|Binary)");
    while let Some(line) = lines.next_if(|line| header.is_match(line)) {
        if let Some(path) = line
            .strip_prefix("rename to ")
            .or_else(|| line.strip_prefix("copy to "))
        {
            file.path = path;
        } else if let Some(note) = note.find(line) {
            file.notes.push(note.as_str());
        }
    }
    while let Some(line) = lines.next_if(|line| line.starts_with("@@ ")) {
        match regex!(r"^@@ -([0-9]+)(?:,([0-9]+))? \+([0-9]+)(?:,([0-9]+))? @@(.*)").captures(line) {
            Some(header) => file.hunks.push(hunk(&header, lines)?),
            // Something cut the output there.
            None if lines.peek().is_none() => break,
            None => return None,
        }
    }
    Some(file)
}

/// Of `a/x y b/x y`. The two names are equal unless a later line says otherwise, and may hold spaces.
fn second_name(names: &str) -> &str {
    let second = names.get(names.len() / 2 + 1..).unwrap_or(names);
    let has_prefix = names.get(..2) != second.get(..2) && second.get(1..2) == Some("/");
    if has_prefix { &second[2..] } else { second }
}

/// The lines of the old or the new file that a hunk's header announces.
struct Side {
    start: usize,
    unread: usize,
}

impl Side {
    /// `None` if a number is too large to be true.
    fn parse(start: &str, length: &str) -> Option<Self> {
        let start: usize = start.parse().ok()?;
        let unread = if length.is_empty() { 1 } else { length.parse().ok()? };
        // An empty side is numbered by the line before it.
        let start = if unread == 0 { start.checked_add(1)? } else { start };
        Some(Self { start, unread })
    }
}

fn hunk<'a>(header: &Captures<'a>, lines: &mut Reader<'a>) -> Option<Hunk<'a>> {
    let mut old = Side::parse(group(header, 1), group(header, 2))?;
    let mut new = Side::parse(group(header, 3), group(header, 4))?;
    let mut own_lines = Vec::new();
    while let Some(line) = lines.next_if(|line| belongs_to_hunk(line, old.unread.max(new.unread))) {
        if is_in_old(line) {
            old.unread = old.unread.saturating_sub(1);
        }
        if is_in_new(line) {
            new.unread = new.unread.saturating_sub(1);
        }
        own_lines.push(line);
    }
    Some(Hunk {
        old_start: old.start,
        new_start: new.start,
        section: group(header, 5),
        lines: own_lines,
    })
}

fn belongs_to_hunk(line: &str, unread: usize) -> bool {
    let is_content = line.is_empty() || line.starts_with([' ', '+', '-']);
    line.starts_with('\\') || (unread > 0 && is_content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_by_its_new_name_even_with_spaces() {
        let output = "diff --git a/x y b/x y\nnew file mode 100644\n\
                      diff --git a/old b/newer\nrename from old\nrename to newer\n";
        let changes = parse(output).unwrap();
        let files: Vec<_> = changes.files().map(|file| (file.path, file.notes[0])).collect();
        assert_eq!(files, [("x y", "new file"), ("newer", "rename from old")]);
    }

    #[test]
    fn a_hunk_ends_where_its_header_says() {
        let changes = parse("diff --git a/x b/x\n@@ -3,0 +4 @@\n+new\n- not of the hunk\n").unwrap();
        let hunk = &changes.files().next().unwrap().hunks[0];
        assert_eq!((hunk.old_start, hunk.new_start), (4, 4));
        assert_eq!(hunk.lines, ["+new"]);
        assert!(matches!(changes.items[1], Item::Other("- not of the hunk")));
    }

    #[test]
    fn a_broken_header_is_borne_only_at_the_very_end() {
        assert!(parse("diff --git a/x b/x\n@@ -3").is_some());
        assert!(parse("diff --git a/x b/x\n@@ -3\n+new").is_none());
        assert!(parse("diff --cc x\n").is_none());
    }
}
