//! cat, head, sed -n and the like: head and tail of each file, and what the gap defines.

mod landmarks;
mod segments;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::brief::Brief;
use super::excerpt::{self, HEAD_LINES, TAIL_LINES};
use super::is_tool_error;
use crate::project::{files, git, normalise};
use crate::text::count;
use landmarks::Landmark;

/// An explicit range of up to this many lines passes whole.
const LONGEST_EXACT_RANGE: usize = 400;
/// The most that the head, or the tail, of a file with very long lines may take.
const END_BYTES: usize = 2000;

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
            Place::Disk(path) => files::read(path).ok()?,
            Place::Git(dir) => git::output(dir, &["cat-file", "blob", &self.name]),
        }
    }

    pub(super) fn file(name: &str, dir: &Path, lines: Lines, is_numbered: bool) -> Self {
        Self { name: name.to_owned(), place: Place::Disk(normalise(&dir.join(name))), lines, is_numbered }
    }

    pub(super) fn revision(name: &str, dir: &Path) -> Self {
        Self { name: name.to_owned(), place: Place::Git(dir.to_owned()), lines: Lines::All, is_numbered: false }
    }

    pub(super) fn numbered(self) -> Self {
        Self { is_numbered: true, ..self }
    }

    /// The sources after a later `head`, `tail` or `sed -n`.
    pub(super) fn narrowed(mut sources: Vec<Self>, by: Lines) -> Vec<Self> {
        for source in &mut sources {
            source.lines = match (source.lines, by) {
                (Lines::Between(start, end), Lines::Between(first, last)) => {
                    let last = last.map(|last| (start - 1).saturating_add(last));
                    Lines::Between((start - 1).saturating_add(first), [end, last].into_iter().flatten().min())
                }
                (Lines::Last(amount), Lines::Between(_, last)) => Lines::Last(last.unwrap_or(amount).min(amount)),
                _ => by,
            };
        }
        sources
    }
}

pub fn is_short_range(sources: &[Source], output: &str) -> bool {
    let asked = |source: &Source| match source.lines {
        Lines::All => None,
        Lines::Between(first, last) => Some(last.map_or(usize::MAX, |last| last.saturating_sub(first - 1))),
        Lines::Last(amount) => Some(amount),
    };
    sources.iter().filter_map(asked).any(|lines| lines.min(output.lines().count()) <= LONGEST_EXACT_RANGE)
}

/// Each file on disk that the output shows some of, with the lines that it shows.
pub fn printed<'a>(sources: &'a [Source], output: &str) -> Vec<(&'a Path, String)> {
    let lines: Vec<&str> = output.lines().collect();
    let bare = segments::without_numbers(sources, &lines);
    let found = segments::align(sources, &bare).into_iter().filter_map(|segment| {
        let name = segment.file?.name;
        match &sources.iter().find(|source| source.name == name)?.place {
            Place::Disk(path) => Some((path.as_path(), bare[segment.printed].join("\n"))),
            Place::Git(_) => None,
        }
    });
    found.collect()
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
                None => excerpt::write_log(&mut out, lines),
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
    write_all(out, &lines[..head]);
    _ = writeln!(
        out,
        "[wolfd] {} lines {}-{} elided ({}). Their {noun}:",
        file.name,
        numbers.start,
        numbers.end - 1,
        count(gap.len(), "line")
    );
    for landmark in landmarks.iter().filter(|landmark| numbers.contains(&(landmark.line + file.text_offset))) {
        _ = writeln!(out, "{}: {}", landmark.line + file.text_offset, landmark.text);
    }
    gap.iter().filter(|line| is_tool_error(line)).for_each(|line| _ = writeln!(out, "{line}"));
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
    let mut brief =
        Brief { headline: format!("{}. What they hold, by line:", count(lines.len(), "line")), ..Brief::default() };
    for segment in segments::split(sources, &lines)? {
        brief.errors.extend(
            lines[segment.printed.clone()].iter().filter(|line| is_tool_error(line)).map(|&line| line.to_owned()),
        );
        let Some(file) = &segment.file else { continue };
        let Some((_, mut landmarks)) = landmarks::of(file.name, &file.text).ok()? else {
            return Some(excerpt::log_brief(output));
        };
        let numbers = file.first_line..file.first_line + segment.printed.len();
        landmarks.retain(|landmark| numbers.contains(&(landmark.line + file.text_offset)));
        landmarks.sort_by_key(|landmark| landmark.is_minor);
        let listed =
            landmarks.iter().map(|landmark| format!("{}: {}", landmark.line + file.text_offset, landmark.label));
        brief.sections.push(("entry", std::iter::once(file.name.to_owned()).chain(listed).collect()));
    }
    Some(brief)
}
