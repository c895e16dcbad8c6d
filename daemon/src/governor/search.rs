//! grep, rg and git grep: every file with its count and line numbers, and as many lines as fit.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::arguments::Arguments;
use super::brief::Brief;
use super::{REPEAT_FOR_ALL, Shape, Whole, is_tool_error, listing, print, split_path};
use crate::syntax::Language;
use crate::text::{self, count, regex};

/// The size to aim for, as a share of the original.
const TARGET_SHARE: f64 = 0.35;
const LONGEST_LINE: usize = 240;
const VALUED: &str = "e f m A B C d D directories regexp file max-count after-context before-context context include exclude exclude-dir";
const RG_VALUED: &str = "e f m A B C d g t T r M j E regexp file max-count after-context before-context context glob iglob \
                         type type-not replace max-columns max-depth sort sortr color";

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Files,
    /// Named by an earlier command, so there may be only one.
    UnknownFiles,
    Pipe,
}

#[derive(Debug)]
pub struct Query {
    dir: PathBuf,
    names: Names,
    is_numbered: bool,
    has_context: bool,
    /// What `git grep` was given after its pattern. A revision among them comes before each name.
    revisions: Vec<String>,
}

/// Whether lines start with a file's name.
#[derive(Debug, PartialEq)]
enum Names {
    Always,
    Never,
    AsHeadings,
    /// Only if this one operand is a folder.
    IfUnder(String),
    /// Only if several files were searched.
    Perhaps,
}

pub fn shape(program: &str, words: &[String], dir: &Path, input: Input) -> Option<Shape> {
    let is_rg = program == "rg";
    let arguments = Arguments::parse(words, if is_rg { RG_VALUED } else { VALUED });
    if !matches!(program, "grep" | "egrep" | "fgrep" | "rg" | "git")
        || arguments.has("c count count-matches json p pretty stats")
    {
        return None;
    }
    if arguments.has("l files files-with-matches files-without-match name-only") || !is_rg && arguments.has("L") {
        return Some(Shape::Listing(listing::Query::Paths));
    }
    let files = arguments
        .operands
        .get(usize::from(!arguments.has("e f regexp file"))..)?;
    let recurses = is_rg || arguments.has("r R recursive") || arguments.value("d directories") == Some("recurse");
    let names = match files {
        _ if input == Input::Pipe || arguments.has(if is_rg { "I no-filename" } else { "h no-filename" }) => {
            Names::Never
        }
        _ if arguments.has("heading") => Names::AsHeadings,
        _ if program == "git" || arguments.has("H with-filename vimgrep") => Names::Always,
        _ if input == Input::UnknownFiles => Names::Perhaps,
        [] if recurses => Names::Always,
        [only] if only.contains(['*', '?', '[', '{', '$', '~', '`']) => Names::Perhaps,
        [only] if recurses => Names::IfUnder(only.trim_end_matches('/').to_owned()),
        [] | [_] => Names::Never,
        _ => Names::Always,
    };
    let has_context = arguments.has("A B C # after-context before-context context passthru")
        || program == "git" && arguments.has("W function-context show-function");
    let revisions = if program == "git" {
        files.iter().map(|&file| file.to_owned()).collect()
    } else {
        Vec::new()
    };
    let is_numbered = arguments.has("n line-number vimgrep column") && !arguments.has("N no-line-number");
    Some(Shape::Search(Query {
        dir: dir.to_owned(),
        names,
        is_numbered,
        has_context,
        revisions,
    }))
}

struct Line<'a> {
    /// Empty if the search printed no numbers.
    number: &'a str,
    text: &'a str,
    is_match: bool,
}

#[derive(Default)]
pub struct Results<'a> {
    /// The key is empty if the search printed no names.
    files: IndexMap<&'a str, Vec<Line<'a>>>,
    /// Errors, and a last line that was cut short.
    verbatim: Vec<&'a str>,
}

impl<'a> Results<'a> {
    pub fn parse(query: &Query, output: &'a str) -> Option<Self> {
        let looks_numbered = |line: &str| query.is_numbered && regex!(r"^([^:]*:)?\d+:").is_match(line);
        let is_from_zsh = |line: &str| regex!(r"^(zsh|\(eval\)):(\w+:)?\d+: ").is_match(line);
        let is_complaint = |line: &&str| is_from_zsh(line) || is_tool_error(line) && !looks_numbered(line);
        let (verbatim, lines): (Vec<&str>, Vec<&str>) =
            output.lines().filter(|line| *line != "--").partition(is_complaint);
        let is_named = match &query.names {
            _ if output.contains("\x1b[") => return None,
            Names::Always => true,
            Names::Never | Names::AsHeadings => false,
            Names::IfUnder(operand) => query.is_folder(operand, lines.first()?),
            Names::Perhaps if query.is_numbered => !lines.iter().all(|line| query.unnamed(line).is_some()),
            Names::Perhaps => lines
                .iter()
                .find_map(|line| query.named_match(line))
                .filter(|hit| query.dir.join(hit.0).is_file())
                .map(|_| true)?,
        };
        let matched: HashSet<&str> = match is_named && query.has_context {
            true => lines
                .iter()
                .filter_map(|line| Some(query.named_match(line)?.0))
                .collect(),
            false => HashSet::new(),
        };
        let mut results = Self {
            verbatim,
            ..Self::default()
        };
        let (mut heading, mut strays) = ("", Vec::new());
        for &line in &lines {
            let parsed = match query.names {
                _ if is_named => query.named_context(line, &matched).or_else(|| query.named_match(line)),
                Names::AsHeadings if line.is_empty() || heading.is_empty() && query.unnamed(line).is_none() => {
                    heading = line;
                    continue;
                }
                _ => query.unnamed(line).map(|parsed| (heading, parsed)),
            };
            match parsed {
                // Only the very end may be unreadable: something cut the output there.
                Some(_) if !strays.is_empty() => return None,
                Some((path, line)) => results.files.entry(path).or_default().push(line),
                None => strays.push(line),
            }
        }
        let headings_are_clear = query.names != Names::AsHeadings || query.is_numbered;
        let is_clear = headings_are_clear && strays.len() <= if query.has_context { 10 } else { 1 };
        results.verbatim.extend(strays);
        (is_clear && !results.files.is_empty()).then_some(results)
    }

    fn matches(&self) -> usize {
        self.files.values().flatten().filter(|line| line.is_match).count()
    }

    fn total(&self) -> String {
        match self.files.contains_key("") {
            true => count(self.matches(), "match"),
            false => format!(
                "{} in {}",
                count(self.matches(), "match"),
                count(self.files.len(), "file")
            ),
        }
    }

    /// In logs, or in one file that is not known to be code, the matched lines are the answer. Their places tell the
    /// reader nothing.
    fn are_findings(&self) -> bool {
        let in_logs: usize = self
            .files
            .iter()
            .filter(|(path, _)| print::is_record(path))
            .map(|(_, lines)| lines.len())
            .sum();
        let is_one_report = self.files.len() == 1 && self.files.keys().all(|path| Language::of(path).is_none());
        is_one_report || 2 * in_logs > self.matches()
    }

    /// For results without context lines.
    pub fn condensed(&self, original_bytes: usize) -> String {
        let mut shown = HashSet::new();
        let target = (original_bytes as f64 * TARGET_SHARE) as usize;
        // Names and numbers may use up the target by themselves; some lines are still worth their room.
        let mut room = target
            .saturating_sub(self.render(&shown).len())
            .max(original_bytes / 10);
        for (file, index) in self.by_priority() {
            let cost = display(self.files[file][index].text).len() + 2;
            if cost <= room {
                room -= cost;
                shown.insert((file, index));
            }
        }
        self.render(&shown)
    }

    /// Each file's first match, then further matches in rounds, then repeats of a text.
    fn by_priority(&self) -> Vec<(usize, usize)> {
        let mut seen = HashSet::new();
        let mut ranked = Vec::new();
        for (file, lines) in self.files.values().enumerate() {
            let mut rounds = [0; 3];
            for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.is_match) {
                let class = match seen.insert(line.text.trim()) {
                    _ if rounds[0] == 0 => 0,
                    true => 1,
                    false => 2,
                };
                ranked.push((class, rounds[class], file, index));
                rounds[class] += 1;
            }
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, _, file, index)| (file, index)).collect()
    }

    fn render(&self, shown: &HashSet<(usize, usize)>) -> String {
        let mut out = format!(
            "[wolfd] {}; {} shown, trimmed. {REPEAT_FOR_ALL}\n",
            self.total(),
            shown.len()
        );
        self.verbatim.iter().for_each(|line| _ = writeln!(out, "{line}"));
        let mut folders: IndexMap<&str, Vec<usize>> = IndexMap::new();
        self.files
            .keys()
            .enumerate()
            .for_each(|(file, path)| folders.entry(split_path(path).0).or_default().push(file));
        // Files with no folder come first, where no heading can claim them.
        folders.sort_by_key(|folder, _| !folder.is_empty());
        for (folder, files) in folders {
            // Without line numbers, a bare name would be hard to tell from the matched text around it.
            let has_heading = files.len() > 1 && !folder.is_empty() && !self.files[files[0]][0].number.is_empty();
            if has_heading {
                _ = writeln!(out, "{folder}");
            }
            for file in files {
                let (path, lines) = self.files.get_index(file).expect("the index came from this map");
                let name = if has_heading { split_path(path).1 } else { path };
                let is_shown = |index: &usize| shown.contains(&(file, *index));
                let matches = || 0..lines.len();
                let hidden: Vec<&str> = matches()
                    .filter(|index| !is_shown(index))
                    .map(|index| lines[index].number)
                    .collect();
                _ = write!(out, "{name} ({}", count(matches().count(), "match"));
                if hidden.first().is_some_and(|number| !number.is_empty()) {
                    _ = write!(
                        out,
                        "{} at {}",
                        if hidden.len() < matches().count() { ", also" } else { "" },
                        hidden.join(" ")
                    );
                }
                out.push_str(")\n");
                for line in (0..lines.len()).filter(is_shown).map(|index| &lines[index]) {
                    let mark = if line.number.is_empty() { " " } else { ":" };
                    _ = writeln!(out, "{}{mark}{}", line.number, display(line.text));
                }
            }
        }
        out
    }

    pub fn brief(&self) -> Brief {
        let matches = |lines: &[Line]| lines.iter().filter(|line| line.is_match).count();
        let mut files: Vec<_> = self.files.iter().filter(|(path, _)| !path.is_empty()).collect();
        files.sort_by_key(|(_, lines)| std::cmp::Reverse(matches(lines)));
        let busiest = files
            .iter()
            .map(|(path, lines)| format!("{path} ({})", count(matches(lines), "match")));
        let samples = self.by_priority().into_iter().filter_map(|(file, index)| {
            let (path, lines) = self.files.get_index(file)?;
            let parts = [path, lines[index].number, &text::clip(lines[index].text.trim(), 80)].map(str::to_owned);
            Some(
                parts
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join(":"),
            )
        });
        Brief {
            headline: format!("{}.", self.total()),
            verbatim: self.verbatim.iter().map(|&line| line.to_owned()).collect(),
            sections: vec![("file", busiest.collect()), ("match", samples.collect())],
        }
    }
}

fn display(text: &str) -> std::borrow::Cow<'_, str> {
    text::clip(text.trim(), LONGEST_LINE)
}

impl Query {
    /// Why the output must not be cut.
    pub fn must_pass_whole(&self, output: &str) -> Option<Whole> {
        if self.has_context {
            return Some(Whole::Context);
        }
        match Results::parse(self, output) {
            None => Some(Whole::UnknownShape),
            Some(results) => results.are_findings().then_some(Whole::Findings),
        }
    }

    /// Whether the line can only be a match of this search.
    pub fn is_numbered_match(&self, line: &str) -> bool {
        self.is_numbered && !self.has_context && self.named_match(line).is_some_and(|(name, _)| !name.contains(' '))
    }

    /// Some greps print `./` before the names under `.`, and some do not.
    fn is_folder(&self, operand: &str, first_line: &str) -> bool {
        if let Ok(found) = self.dir.join(operand).metadata() {
            return found.is_dir();
        }
        let below = first_line
            .trim_start_matches("./")
            .strip_prefix(operand.trim_start_matches("./"));
        operand == "." || below.is_some_and(|rest| rest.starts_with(['/', '\\']))
    }

    fn unnamed<'a>(&self, line: &'a str) -> Option<Line<'a>> {
        if !self.is_numbered {
            // With context and no numbers, nothing tells a match from its neighbours.
            return (!self.has_context).then_some(Line {
                number: "",
                text: line,
                is_match: true,
            });
        }
        let (number, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit()).filter(|&digits| digits > 0)?);
        let text = rest
            .strip_prefix(':')
            .or_else(|| rest.strip_prefix('-').filter(|_| self.has_context))?;
        Some(Line {
            number,
            text,
            is_match: rest.starts_with(':'),
        })
    }

    fn named_match<'a>(&self, line: &'a str) -> Option<(&'a str, Line<'a>)> {
        let after_drive = if regex!(r"^[A-Za-z]:[\\/]").is_match(line) {
            2
        } else {
            0
        };
        let revision = self.revisions.iter().find(|revision| {
            line.strip_prefix(revision.as_str())
                .is_some_and(|rest| rest.starts_with(':'))
                && !self.dir.join(revision).is_file()
        });
        // A numbered line shows by itself where its name ends.
        let name_start = revision.filter(|_| !self.is_numbered).map_or(after_drive, String::len);
        let mut colons = line.match_indices(':').map(|(at, _)| at).filter(|&at| at > name_start);
        if !self.is_numbered {
            return colons.next().map(|at| {
                (
                    &line[..at],
                    Line {
                        number: "",
                        text: &line[at + 1..],
                        is_match: true,
                    },
                )
            });
        }
        // A second colon may belong to the name, as in `REV:path`.
        colons
            .take(2)
            .find_map(|at| Some((&line[..at], self.unnamed(&line[at + 1..]).filter(|line| line.is_match)?)))
    }

    /// Names may hold hyphens too, so a context line has to start with a file known to have a match.
    fn named_context<'a>(&self, line: &'a str, matched: &HashSet<&str>) -> Option<(&'a str, Line<'a>)> {
        let mut hyphens = line.match_indices('-').map(|(at, _)| at).take_while(|&at| at < 4096);
        let (path, rest) = line.split_at(hyphens.find(|&at| matched.contains(&line[..at]))?);
        match self.is_numbered {
            true => self
                .unnamed(&rest[1..])
                .filter(|line| !line.is_match)
                .map(|line| (path, line)),
            false => Some((
                path,
                Line {
                    number: "",
                    text: &rest[1..],
                    is_match: false,
                },
            )),
        }
    }
}
