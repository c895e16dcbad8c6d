//! find, ls -R, git ls-files and the like, folded by directory.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::Write;

use indexmap::IndexMap;

use super::arguments::Arguments;
use super::brief::{Brief, List};
use super::condenser::Condenser;
use super::family::Family;
use super::output::{is_tool_error, push_line, push_lines, split_path, to_owned};
use super::whole::Whole;
use crate::text::{count, regex};

/// Past this many files, each directory names its share and counts the rest.
const MOST_FILES_NAMED: usize = 2000;
const DEPTHS_TRIED_IN_BRIEF: usize = 12;
const MOST_FOLDERS_IN_BRIEF: usize = 45;
const FEWEST_FOLDERS_IN_BRIEF: usize = 4;
/// Fewer folders leave a brief room for entries as well.
const FOLDERS_THAT_FILL_A_BRIEF: usize = 20;

#[derive(Debug, PartialEq)]
pub enum Query {
    /// One path a line.
    Paths,
    /// `dir:` headings over names, or over `ls -l` rows.
    Ls { is_long: bool },
}

impl Query {
    /// `None` if sizes, times or an order were asked for, which folding would drop.
    pub fn of_ls(words: &[String]) -> Option<Self> {
        let arguments = Arguments::parse(words, &["I", "w"]);
        let is_long = arguments.has("l");
        let is_recursive = arguments.has_any(&["R", "recursive"]);
        if arguments.has_any(&["t", "S", "s", "i", "h", "C", "m", "x"]) || (is_long && !is_recursive) {
            return None;
        }
        let has_pattern = arguments.operands.iter().any(|operand| operand.contains('*'));
        if has_pattern && !arguments.has_options() {
            return Some(Self::Paths);
        }
        Some(Self::Ls { is_long })
    }
}

impl Condenser for Query {
    fn family(&self) -> Family {
        Family::Listing
    }

    fn must_pass_whole(&self, _output: &str) -> Option<Whole> {
        None
    }

    fn condense(&self, output: &str) -> Option<String> {
        Some(Listing::parse(self, output)?.condensed())
    }

    fn brief(&self, output: &str) -> Option<Brief> {
        Some(Listing::parse(self, output)?.brief())
    }
}

struct Listing<'a> {
    /// Folders end in a separator; the empty one holds names that came without any.
    folders: IndexMap<String, Vec<&'a str>>,
    verbatim: Vec<&'a str>,
    dropped_details: bool,
}

impl<'a> Listing<'a> {
    fn parse(query: &Query, output: &'a str) -> Option<Self> {
        if output.contains(['\0', '\x1b']) {
            return None;
        }
        let (verbatim, lines): (Vec<&str>, Vec<&str>) = output.lines().partition(|line| is_tool_error(line));
        let mut listing = Self {
            folders: IndexMap::new(),
            verbatim,
            dropped_details: *query == Query::Ls { is_long: true },
        };
        match *query {
            Query::Paths => listing.read_paths(&lines),
            Query::Ls { is_long } => listing.read_ls(&lines, is_long)?,
        }
        listing.drop_names_that_have_headings();
        listing.folders.sort_by_key(|folder, _| !folder.is_empty());
        Some(listing)
    }

    fn read_paths(&mut self, lines: &[&'a str]) {
        for line in lines.iter().filter(|line| !line.is_empty()) {
            let (folder, name) = split_path(line);
            self.add(folder, name);
        }
    }

    fn read_ls(&mut self, lines: &[&'a str], is_long: bool) -> Option<()> {
        let mut folder = String::new();
        for (index, &line) in lines.iter().enumerate() {
            let opens_section = index == 0 || lines[index - 1].is_empty();
            if opens_section && let Some(heading) = line.strip_suffix(':') {
                folder = format!("{}/", heading.trim_end_matches('/'));
                self.folders.entry(folder.clone()).or_default();
                continue;
            }
            if line.is_empty() || (is_long && line.starts_with("total ")) {
                continue;
            }
            let name = if is_long { name_in_long_row(line) } else { Some(line) };
            match name {
                Some("." | "..") => {}
                Some(name) => self.add(&folder, name),
                // Something cut the output there.
                None if index + 1 == lines.len() => self.verbatim.push(line),
                None => return None,
            }
        }
        Some(())
    }

    fn add(&mut self, folder: &str, name: &'a str) {
        self.folders.entry(folder.to_owned()).or_default().push(name);
    }

    /// A folder that has its own heading need not be named in its parent as well.
    fn drop_names_that_have_headings(&mut self) {
        let headings: HashSet<String> = self.folders.keys().cloned().collect();
        for (folder, names) in &mut self.folders {
            names.retain(|name| !headings.contains(&format!("{folder}{}/", name.trim_end_matches('/'))));
        }
    }

    fn entries(&self) -> usize {
        self.folders.values().map(Vec::len).sum()
    }

    fn total(&self) -> String {
        format!(
            "{} in {}",
            count(self.entries(), "entry"),
            count(self.folders.len(), "directory")
        )
    }

    /// The most names that each folder may show.
    fn share_of_each_folder(&self) -> usize {
        let named = |share: usize| -> usize { self.folders.values().map(|names| names.len().min(share)).sum() };
        let shares: Vec<usize> = (1..=MOST_FILES_NAMED).collect();
        shares.partition_point(|&share| named(share) <= MOST_FILES_NAMED)
    }

    fn condensed(&self) -> String {
        let mut out = format!("[wolfd] {}", self.total());
        if self.dropped_details {
            out.push_str(", names only");
        }
        if self.entries() > MOST_FILES_NAMED {
            _ = write!(out, "; at most {MOST_FILES_NAMED} are named");
        }
        out.push_str(".\n");
        push_lines(&mut out, &self.verbatim);
        let share = self.share_of_each_folder();
        for (folder, names) in &self.folders {
            if !folder.is_empty() {
                push_line(&mut out, folder);
            }
            if !names.is_empty() {
                write_names(&mut out, names, share);
            }
        }
        out
    }

    /// The folders down to `depth`, each with everything below it counted.
    fn totals_at(&self, depth: usize) -> IndexMap<&str, usize> {
        let mut totals: IndexMap<&str, usize> = IndexMap::new();
        for (folder, names) in &self.folders {
            let counted_under = match folder.match_indices('/').nth(depth) {
                Some((at, _)) => &folder[..=at],
                None if folder.is_empty() => "./",
                None => folder,
            };
            *totals.entry(counted_under).or_default() += names.len();
        }
        totals
    }

    /// Folders at the greatest depth that still gives a short list.
    fn brief(&self) -> Brief {
        let mut totals = (0..DEPTHS_TRIED_IN_BRIEF)
            .rev()
            .map(|depth| self.totals_at(depth))
            .find(|totals| totals.len() <= MOST_FOLDERS_IN_BRIEF)
            .unwrap_or_else(|| self.totals_at(0));
        if totals.len() < FEWEST_FOLDERS_IN_BRIEF {
            totals = self.totals_at(usize::MAX);
        }
        totals.sort_by_key(|_, entries| Reverse(*entries));
        let folders = totals
            .iter()
            .map(|(folder, entries)| format!("{folder} ({})", count(*entries, "entry")));
        let mut lists = vec![List::of("directory", folders)];
        if totals.len() < FOLDERS_THAT_FILL_A_BRIEF {
            let mut paths = Vec::new();
            for (folder, names) in &self.folders {
                paths.extend(names.iter().map(|name| format!("{folder}{name}")));
            }
            lists.push(List::of("entry", paths));
        }
        Brief {
            headline: format!("{}.", self.total()),
            verbatim: to_owned(&self.verbatim),
            lists,
        }
    }
}

fn name_in_long_row(line: &str) -> Option<&str> {
    let row = regex!(r"^[-dlcbps]\S{9,10} +\d+ +\S+ +\S+ +\d[\d, ]* (?:\w{3} +\d+ +[\d:]+|[\d-]{10} [\d:]+) (.+)$");
    Some(row.captures(line)?.get(1)?.as_str())
}

fn write_names(out: &mut String, names: &[&str], most: usize) {
    for name in names.iter().take(most) {
        let quote = if name.contains(char::is_whitespace) { "\"" } else { "" };
        out.extend([" ", quote, name, quote]);
    }
    if names.len() > most {
        _ = write!(out, " [… {} more]", names.len() - most);
    }
    out.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::governor::arguments::words;

    #[test]
    fn paths_are_grouped_by_folder_and_no_folder_is_named_twice() {
        assert_eq!(
            Query::Paths
                .condense("src\nsrc/a.rs\nsrc/b c.rs\nfind: x: Permission denied\ntop\n")
                .unwrap(),
            "[wolfd] 3 entries in 2 directories.\nfind: x: Permission denied\n top\nsrc/\n a.rs \"b c.rs\"\n"
        );
    }

    #[test]
    fn long_rows_become_names_unless_one_is_not_understood() {
        let query = Query::of_ls(&words("-laR")).unwrap();
        let output = "src:\ntotal 8\ndrwxr-xr-x 2 me me 40 Jan  1 09:00 .\n-rw-r--r-- 1 me me 12 Jan  1 09:00 a.rs\n";
        assert_eq!(
            query.condense(output).unwrap(),
            "[wolfd] 1 entry in 1 directory, names only.\nsrc/\n a.rs\n"
        );
        assert_eq!(query.condense(&format!("odd\n{output}")), None);
    }

    #[test]
    fn a_listing_that_asks_for_details_or_an_order_is_left_alone() {
        assert_eq!(Query::of_ls(&words("-l")), None);
        assert_eq!(Query::of_ls(&words("-Rt")), None);
        assert_eq!(Query::of_ls(&words("src/*.rs")), Some(Query::Paths));
    }

    #[test]
    fn only_a_crowded_folder_loses_names() {
        let crowd: String = (0..2500).map(|number| format!("big/{number}\n")).collect();
        let condensed = Query::Paths.condense(&format!("{crowd}small/a\n")).unwrap();
        assert!(condensed.ends_with(" 1998 [… 501 more]\nsmall/\n a\n"));
    }
}
