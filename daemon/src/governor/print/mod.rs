//! cat, head, sed -n and the like: head and tail of each file, and what the gap defines.

mod landmarks;
mod segments;

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::brief::Brief;
use super::excerpt::{self, HEAD_LINES, TAIL_LINES};
use super::{REPEAT_FOR_ALL, Whole, instructions, is_tool_error};
use crate::project::{files, git, normalise};
use crate::text::{count, regex};
use landmarks::Landmark;
pub use landmarks::is_record;

/// A `head` of up to this many lines passes whole.
const LONGEST_EXACT_RANGE: usize = 400;
/// The most that the head, or the tail, of a file with very long lines may take.
const END_BYTES: usize = 2000;
/// A larger file is never read here: a print of a few of its lines must not cost its whole size.
const LARGEST_SOURCE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lines {
    All,
    /// From a line, to a line or to the end.
    Between(usize, Option<usize>),
    Last(usize),
}

#[derive(Debug)]
pub struct Source {
    /// As the command names it.
    name: String,
    place: Place,
    lines: Lines,
    is_numbered: bool,
}

#[derive(Debug)]
enum Place {
    Disk(PathBuf),
    /// The name is `REV:path`, in the repository around this folder.
    Git(PathBuf),
}

impl Source {
    fn whole_text(&self) -> Option<String> {
        match &self.place {
            Place::Disk(path) if path.metadata().ok()?.len() > LARGEST_SOURCE => None,
            Place::Disk(path) => files::read(path).ok()?,
            Place::Git(dir) => {
                let size: u64 = git::output(dir, &["cat-file", "-s", &self.name])?.trim().parse().ok()?;
                if size > LARGEST_SOURCE {
                    None
                } else {
                    git::output(dir, &["cat-file", "blob", &self.name])
                }
            }
        }
    }

    pub(super) fn file(name: &str, dir: &Path, lines: Lines, is_numbered: bool) -> Self {
        Self {
            name: name.to_owned(),
            place: Place::Disk(normalise(&dir.join(name))),
            lines,
            is_numbered,
        }
    }

    pub(super) fn revision(name: &str, dir: &Path) -> Self {
        Self {
            name: name.to_owned(),
            place: Place::Git(dir.to_owned()),
            lines: Lines::All,
            is_numbered: false,
        }
    }

    pub(super) fn numbered(self) -> Self {
        Self {
            is_numbered: true,
            ..self
        }
    }

    /// The sources after a later `head`, `tail` or `sed -n`.
    pub(super) fn narrowed(mut sources: Vec<Self>, by: Lines) -> Vec<Self> {
        for source in &mut sources {
            source.lines = match (source.lines, by) {
                (Lines::Between(start, end), Lines::Between(first, last)) => {
                    let last = last.map(|last| (start - 1).saturating_add(last));
                    Lines::Between(
                        (start - 1).saturating_add(first),
                        [end, last].into_iter().flatten().min(),
                    )
                }
                (Lines::Last(amount), Lines::Between(_, last)) => Lines::Last(last.unwrap_or(amount).min(amount)),
                _ => by,
            };
        }
        sources
    }
}

/// Why the output must not be cut.
pub fn must_pass_whole(sources: &[Source], output: &str) -> Option<Whole> {
    let asked = |source: &Source| match source.lines {
        Lines::All => None,
        Lines::Between(first, last) => Some(last.map_or(usize::MAX, |last| last.saturating_sub(first - 1))),
        Lines::Last(amount) => Some(amount),
    };
    let is_short = sources
        .iter()
        .filter_map(asked)
        .any(|lines| lines.min(output.lines().count()) <= LONGEST_EXACT_RANGE);
    if is_short {
        return Some(Whole::Range);
    }
    sources
        .iter()
        .any(|source| is_worked_from(&source.name))
        .then_some(Whole::WorkingFile)
}

/// Settings, plans and notes are printed to be followed or edited, and their headings say too little for either.
fn is_worked_from(name: &str) -> bool {
    let hidden = regex!(r"(?i)(^|[/\\:])\.[\w-]+([/\\].*)?\.(md|ya?ml|toml)$");
    let notes = regex!(r"(?i)(\b|_)(plans?|state|status|todo|tasks|spec|handoff|handover)(\b|_)[^.]*\.md$");
    hidden.is_match(name) || notes.is_match(name)
}

/// Whether any of the files is one of instructions, by the name given or by where that leads.
pub fn shows_instructions(sources: &[Source]) -> bool {
    sources.iter().any(|source| match &source.place {
        Place::Disk(path) => instructions::is_file(path),
        Place::Git(_) => instructions::is_named_in(&source.name),
    })
}

/// Where the files stand in `lines`, if all are found there. They start within the first `reach` lines.
pub fn locate(sources: &[Source], lines: &[&str], reach: usize) -> Option<Range<usize>> {
    let bare = segments::without_numbers(sources, lines);
    let mut found = segments::align(sources, &bare, reach);
    found.retain(|segment| segment.file.is_some());
    Some(found.first()?.printed.start..found.last()?.printed.end).filter(|_| found.len() == sources.len())
}

/// Adds each file on disk that `lines` start with, and its lines among them. Returns how many lines that covers.
pub fn printed<'a>(sources: &'a [Source], lines: &[&str], files: &mut Vec<(&'a Path, String)>) -> usize {
    let bare = segments::without_numbers(sources, lines);
    let mut covered = 0;
    for segment in segments::align(sources, &bare, segments::LOOK_AHEAD) {
        let Some(file) = segment.file else { continue };
        covered = segment.printed.end;
        if let Some(Place::Disk(path)) = sources
            .iter()
            .find(|source| source.name == file.name)
            .map(|source| &source.place)
        {
            files.push((path, bare[segment.printed].join("\n")));
        }
    }
    covered
}

/// `None` for minified text, of which no line would fit.
fn lines_of(output: &str) -> Option<Vec<&str>> {
    Some(output.lines().collect::<Vec<_>>()).filter(|lines| fitting(lines.iter().take(1)) == 1)
}

pub fn condense(sources: &[Source], output: &str) -> Option<String> {
    let lines = lines_of(output)?;
    let mut out = String::new();
    for segment in segments::split(sources, &lines)? {
        let lines = &lines[segment.printed.clone()];
        match &segment.file {
            None => write_all(&mut out, lines),
            Some(file) => match landmarks::of(file.name, &file.text).ok()? {
                None if is_record(file.name) => excerpt::write_log(&mut out, lines),
                // Nothing would tell the reader what the gap holds.
                None => write_all(&mut out, lines),
                Some((noun, landmarks)) => write_outlined(&mut out, file, lines, noun, &landmarks),
            },
        }
    }
    Some(out)
}

fn write_all(out: &mut String, lines: &[&str]) {
    lines.iter().for_each(|line| _ = writeln!(out, "{line}"));
}

fn write_outlined(out: &mut String, file: &segments::File, lines: &[&str], noun: &str, landmarks: &[Landmark]) {
    let head = fitting(lines.iter().take(HEAD_LINES));
    let tail = fitting(lines[head..].iter().rev().take(TAIL_LINES));
    let gap = &lines[head..lines.len() - tail];
    if gap.iter().map(|line| line.len()).sum::<usize>() < END_BYTES / 4 {
        return write_all(out, lines);
    }
    let numbers = file.first_line + head..file.first_line + head + gap.len();
    let in_gap: Vec<&Landmark> = landmarks
        .iter()
        .filter(|landmark| numbers.contains(&landmark.line))
        .collect();
    if in_gap.is_empty() {
        return write_all(out, lines);
    }
    write_all(out, &lines[..head]);
    let (first, last, amount) = (numbers.start, numbers.end - 1, count(gap.len(), "line"));
    _ = writeln!(
        out,
        "[wolfd] {} lines {first}-{last} elided ({amount}). {REPEAT_FOR_ALL} Their {noun}:",
        file.name
    );
    for landmark in in_gap {
        _ = writeln!(out, "{}: {}", landmark.line, landmark.text);
    }
    gap.iter()
        .filter(|line| is_tool_error(line))
        .for_each(|line| _ = writeln!(out, "{line}"));
    if tail > 0 {
        _ = writeln!(out, "[wolfd] From line {}:", numbers.end);
    }
    write_all(out, &lines[lines.len() - tail..]);
}

fn fitting<'a>(lines: impl Iterator<Item = &'a &'a str>) -> usize {
    let mut used = 0;
    lines
        .take_while(|line| {
            used += line.len() + 1;
            used <= END_BYTES
        })
        .count()
}

pub fn brief(sources: &[Source], output: &str) -> Option<Brief> {
    let lines = lines_of(output)?;
    let mut brief = Brief {
        headline: format!("{}, outlined by line.", count(lines.len(), "line")),
        ..Brief::default()
    };
    for segment in segments::split(sources, &lines)? {
        brief.verbatim.extend(
            lines[segment.printed.clone()]
                .iter()
                .filter(|line| is_tool_error(line))
                .map(|&line| line.to_owned()),
        );
        let Some(file) = &segment.file else { continue };
        let Some((_, mut landmarks)) = landmarks::of(file.name, &file.text).ok()? else {
            return Some(excerpt::log_brief(output));
        };
        let numbers = file.first_line..file.first_line + segment.printed.len();
        landmarks.retain(|landmark| numbers.contains(&landmark.line));
        if landmarks.is_empty() {
            return Some(excerpt::log_brief(output));
        }
        landmarks.sort_by_key(|landmark| landmark.is_minor);
        let listed = landmarks
            .iter()
            .map(|landmark| format!("{}: {}", landmark.line, landmark.label));
        brief
            .sections
            .push(("entry", std::iter::once(file.name.to_owned()).chain(listed).collect()));
    }
    Some(brief).filter(|brief| !brief.sections.is_empty())
}
