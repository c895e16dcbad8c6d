//! find, ls -R, git ls-files and the like, folded by directory.

use std::fmt::Write;

use indexmap::IndexMap;

use super::arguments::Arguments;
use super::brief::Brief;
use super::{is_tool_error, split_path};
use crate::text::{count, regex};

/// Past this many files, each directory names its share and counts the rest.
const MOST_FILES_NAMED: usize = 2000;

#[derive(Debug)]
pub enum Query {
    /// One path a line.
    Paths,
    /// `dir:` headings over names, or over `ls -l` rows.
    Ls { is_long: bool },
}

pub fn ls(words: &[String]) -> Option<Query> {
    let arguments = Arguments::parse(words, "I w");
    // Sizes, times or an order were asked for, and folding would drop them.
    let wants_detail = arguments.has("t S s i h C m x") || arguments.has("l") && !arguments.has("R recursive");
    match arguments.has("R recursive") {
        _ if wants_detail => None,
        false if !arguments.has_options() && arguments.operands.iter().any(|operand| operand.contains('*')) => {
            Some(Query::Paths)
        }
        _ => Some(Query::Ls {
            is_long: arguments.has("l"),
        }),
    }
}

#[derive(Default)]
pub struct Listing<'a> {
    /// Folders end in a separator; the empty one holds names that came without any.
    folders: IndexMap<String, Vec<&'a str>>,
    verbatim: Vec<&'a str>,
    dropped_details: bool,
}

impl<'a> Listing<'a> {
    pub fn parse(query: &Query, output: &'a str) -> Option<Self> {
        let (verbatim, lines): (Vec<&str>, Vec<&str>) = output.lines().partition(|line| is_tool_error(line));
        let mut listing = Self {
            verbatim,
            ..Self::default()
        };
        match *query {
            _ if output.contains(['\0', '\x1b']) => return None,
            Query::Paths => {
                for (folder, name) in lines.into_iter().filter(|line| !line.is_empty()).map(split_path) {
                    listing.folders.entry(folder.to_owned()).or_default().push(name);
                }
            }
            Query::Ls { is_long } => listing.read_ls(&lines, is_long)?,
        }
        // A folder that has its own heading need not be named in its parent as well.
        let headings: std::collections::HashSet<String> = listing.folders.keys().cloned().collect();
        for (folder, names) in &mut listing.folders {
            names.retain(|name| !headings.contains(&format!("{folder}{}/", name.trim_end_matches('/'))));
        }
        listing.folders.sort_by_key(|folder, _| !folder.is_empty());
        Some(listing)
    }

    fn read_ls(&mut self, lines: &[&'a str], is_long: bool) -> Option<()> {
        let row = regex!(r"^[-dlcbps]\S{9,10} +\d+ +\S+ +\S+ +\d[\d, ]* (?:\w{3} +\d+ +[\d:]+|[\d-]{10} [\d:]+) (.+)$");
        let mut folder = String::new();
        self.dropped_details = is_long;
        for (index, &line) in lines.iter().enumerate() {
            let opens_section = index == 0 || lines[index - 1].is_empty();
            let name = match line.strip_suffix(':') {
                Some(heading) if opens_section => {
                    folder = format!("{}/", heading.trim_end_matches('/'));
                    self.folders.entry(folder.clone()).or_default();
                    continue;
                }
                _ if !is_long => line,
                _ if line.is_empty() || line.starts_with("total ") => continue,
                _ => match row.captures(line) {
                    Some(fields) => fields.get(1)?.as_str(),
                    None if index + 1 == lines.len() => {
                        self.verbatim.push(line);
                        continue;
                    }
                    None => return None,
                },
            };
            if !matches!(name, "" | "." | "..") {
                self.folders.entry(folder.clone()).or_default().push(name);
            }
        }
        Some(())
    }

    fn files(&self) -> usize {
        self.folders.values().map(Vec::len).sum()
    }

    fn total(&self) -> String {
        format!(
            "{} in {}",
            count(self.files(), "entry"),
            count(self.folders.len(), "directory")
        )
    }

    pub fn condensed(&self) -> String {
        let named = |each: usize| self.folders.values().map(|names| names.len().min(each)).sum::<usize>();
        let each = (1..=MOST_FILES_NAMED)
            .collect::<Vec<_>>()
            .partition_point(|&each| named(each) <= MOST_FILES_NAMED);
        let mut out = format!("[wolfd] {}", self.total());
        if self.dropped_details {
            out.push_str(", names only");
        }
        if self.files() > MOST_FILES_NAMED {
            _ = write!(out, "; at most {MOST_FILES_NAMED} are named");
        }
        out.push_str(".\n");
        self.verbatim.iter().for_each(|line| _ = writeln!(out, "{line}"));
        for (folder, names) in &self.folders {
            if !folder.is_empty() {
                _ = writeln!(out, "{folder}");
            }
            for name in names.iter().take(each) {
                _ = if name.contains(char::is_whitespace) {
                    write!(out, " \"{name}\"")
                } else {
                    write!(out, " {name}")
                };
            }
            if names.len() > each {
                _ = write!(out, " [… {} more]", names.len() - each);
            }
            if !names.is_empty() {
                out.push('\n');
            }
        }
        out
    }

    /// Folders at the greatest depth that still gives a short list, each with everything below it counted.
    pub fn brief(&self) -> Brief {
        let at_depth = |depth: usize| {
            let mut totals: IndexMap<&str, usize> = IndexMap::new();
            for (folder, names) in &self.folders {
                let end = folder
                    .match_indices('/')
                    .nth(depth)
                    .map_or(folder.len(), |(at, _)| at + 1);
                *totals.entry(if end == 0 { "./" } else { &folder[..end] }).or_default() += names.len();
            }
            totals
        };
        let mut totals = (0..12)
            .rev()
            .map(at_depth)
            .find(|totals| totals.len() <= 45)
            .unwrap_or_else(|| at_depth(0));
        if totals.len() < 4 {
            totals = at_depth(usize::MAX);
        }
        totals.sort_by_key(|_, entries| std::cmp::Reverse(*entries));
        let lines = totals
            .iter()
            .map(|(folder, entries)| format!("{folder} ({})", count(*entries, "entry")));
        let first = self
            .folders
            .iter()
            .flat_map(|(folder, names)| names.iter().map(move |name| format!("{folder}{name}")));
        let mut sections = vec![("directory", lines.collect())];
        if totals.len() < 20 {
            sections.push(("entry", first.collect()));
        }
        Brief {
            headline: format!("{}.", self.total()),
            verbatim: self.verbatim.iter().map(|&line| line.to_owned()).collect(),
            sections,
        }
    }
}
