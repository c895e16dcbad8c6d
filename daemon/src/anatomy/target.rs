//! From what a person typed to the definitions that they mean.

use std::path::Path;

use anyhow::Result;

use super::index::{Index, Symbol};
use super::namesakes::{self, Name, Outlined};
use super::paths::extension_of;
use crate::error::Error;
use crate::project::Project;
use crate::syntax::{Kind, Language};

const LONGEST_TARGET: usize = 1024;
const MOST_NAMED_IN_HINT: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// `run`, `Job.run` or `scan::Job::run()`.
    Name(String),
    /// `PATH#NAME`. What is no symbol's id is taken as `PATH:NAME`.
    Id { path: String, name: String },
    /// `PATH:NAME`.
    NameInFile { path: String, name: String },
    /// `PATH:LINE`, `PATH:LINE:COLUMN` or `PATH:START-END`.
    Line { path: String, lines: Lines },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub first: i64,
    pub last: i64,
    pub column: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub file: i64,
    pub path: String,
    /// Among the file's symbols.
    pub position: usize,
    pub symbol: Symbol,
    pub matched: Matched,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matched {
    ByName,
    /// Its name is on the line, or the range is exactly its own.
    OnLine,
    /// It is the innermost one that holds the line.
    AroundLine,
}

impl Target {
    /// A path is relative to `cwd` or to the project, or absolute, or the ending of just one indexed path.
    pub fn parse(index: &Index, project: &Project, cwd: &Path, typed: &str) -> Result<Self> {
        let typed = typed.trim();
        if typed.is_empty() || typed.len() > LONGEST_TARGET {
            let refusal = Error::usage(format!("a name must have from 1 to {LONGEST_TARGET} bytes"));
            return Err(refusal.hint("Give NAME, Type.method or PATH:LINE").into());
        }
        for (at, separator) in typed.match_indices([':', '#']) {
            let (written_path, rest) = (&typed[..at], &typed[at + 1..]);
            if written_path.is_empty() || written_path.ends_with(':') {
                continue;
            }
            // Test runners write `PATH::Class::test`.
            let is_double = rest.starts_with(':');
            let lines = Lines::parse(rest).filter(|_| separator == ":");
            let is_surely_path = lines.is_some() || Language::of(written_path).is_some();
            if !is_surely_path && is_double {
                continue;
            }
            let Some(path) = path_meant(index, project, cwd, written_path)? else {
                if lines.is_some() || (is_surely_path && written_path.contains('/')) {
                    return Err(not_indexed(written_path).into());
                }
                continue;
            };
            return Ok(match lines {
                Some(lines) => Self::Line { path, lines },
                None if separator == "#" => Self::Id {
                    path,
                    name: rest.to_owned(),
                },
                None => Self::NameInFile {
                    path,
                    name: rest.trim_start_matches(':').to_owned(),
                },
            });
        }
        Ok(Self::Name(typed.to_owned()))
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Name(_) => None,
            Self::Id { path, .. } | Self::NameInFile { path, .. } | Self::Line { path, .. } => Some(path),
        }
    }

    /// In the order of paths and lines. Where there is none, [`Self::why_not_found`] says what to try.
    pub fn definitions(&self, index: &Index) -> Result<Vec<Definition>> {
        match self {
            Self::Name(name) => {
                let found = namesakes::in_index(index, &Name::new(name))?;
                Ok(found.into_iter().map(Definition::by_name).collect())
            }
            Self::Id { path, .. } | Self::NameInFile { path, .. } | Self::Line { path, .. } => {
                let Some(entry) = index.entry(path)? else {
                    return Ok(Vec::new());
                };
                let (file, symbols) = (entry.id, &index.symbols(&entry)?);
                self.in_files(index, &[Outlined { file, path, symbols }])
            }
        }
    }

    /// As [`Self::definitions`], among these files alone.
    pub(super) fn in_files(&self, index: &Index, files: &[Outlined]) -> Result<Vec<Definition>> {
        let name = match self {
            Self::Line { lines, .. } => {
                let on_lines = |file: &Outlined| {
                    let (position, matched) = lines.choose(file.symbols)?;
                    Some(Definition::at(file, position, matched))
                };
                return Ok(files.iter().filter_map(on_lines).collect());
            }
            Self::Name(name) | Self::Id { name, .. } | Self::NameInFile { name, .. } => name,
        };
        if let (Self::Id { path, .. }, [file]) = (self, files) {
            let id = format!("{path}#{name}");
            if let Some(position) = file.symbols.iter().position(|symbol| symbol.id == id) {
                return Ok(vec![Definition::at(file, position, Matched::ByName)]);
            }
        }
        let mut found = namesakes::in_files(index, files, &Name::new(name))?;
        // The file stands as a qualifier, so it means what is at its top level, if anything is.
        if self.path().is_some() && found.iter().any(|one| one.symbol.owner.is_empty()) {
            found.retain(|one| one.symbol.owner.is_empty());
        }
        Ok(found.into_iter().map(Definition::by_name).collect())
    }

    pub fn why_not_found(&self, index: &Index) -> Result<Error> {
        let message = match self {
            Self::Name(name) => return unknown_name(index, name),
            Self::Id { path, name } | Self::NameInFile { path, name } => format!("{path} does not define {name}"),
            Self::Line { path, lines } => format!("no definition holds line {} of {path}", lines.first),
        };
        let path = self.path().unwrap_or_default();
        Ok(match index.entry(path)?.map(|entry| entry.unparsed) {
            None => not_indexed(path),
            Some(Some(cause)) => {
                Error::usage(format!("{path} has no symbols, because {cause}")).hint("Read a range of its lines")
            }
            Some(None) => Error::usage(message).hint(format!("`wolfctl find --file {path}` lists its definitions")),
        })
    }
}

impl Definition {
    fn at(file: &Outlined, position: usize, matched: Matched) -> Self {
        Self {
            file: file.file,
            path: file.path.to_owned(),
            position,
            symbol: file.symbols[position].clone(),
            matched,
        }
    }

    pub(super) fn by_name(namesake: namesakes::Namesake) -> Self {
        Self {
            file: namesake.file,
            path: namesake.path,
            position: namesake.position,
            symbol: namesake.symbol,
            matched: Matched::ByName,
        }
    }
}

impl Lines {
    /// What follows the numbers, in a line from grep or a compiler, is ignored.
    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split([':', ' ']);
        let range = fields.next()?;
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        Some(Self {
            first: first.into(),
            last: last.max(first).into(),
            column: fields.next().and_then(|column| column.parse().ok()),
        })
    }

    fn choose(self, symbols: &[Symbol]) -> Option<(usize, Matched)> {
        // A holder comes before what it holds.
        let has_this_range = |symbol: &Symbol| {
            self.first < self.last && symbol.end == self.last && (symbol.lead_line..=symbol.line).contains(&self.first)
        };
        let on_line = symbols.iter().position(has_this_range);
        if let Some(position) = on_line.or_else(|| symbols.iter().position(|symbol| symbol.line == self.first)) {
            return Some((position, Matched::OnLine));
        }
        let holders = symbols.iter().enumerate().rev();
        let holders = holders.filter(|(_, symbol)| symbol.lead_line <= self.first && self.first <= symbol.end);
        let (position, _) =
            holders.min_by_key(|(_, symbol)| (symbol.end < self.last, symbol.end - symbol.lead_line))?;
        Some((position, Matched::AroundLine))
    }
}

/// A file that exists counts, although the index may not have it.
fn path_meant(index: &Index, project: &Project, cwd: &Path, written: &str) -> Result<Option<String>> {
    let written = written.replace('\\', "/");
    for base in [cwd, &project.root] {
        if let Some(path) = project.relative(&base.join(&written))
            && (index.entry(&path)?.is_some() || project.root.join(&path).is_file())
        {
            return Ok(Some(path));
        }
    }
    if extension_of(&written).is_none() {
        return Ok(None);
    }
    let condition = "id IN (SELECT id FROM files WHERE substr(path, -length(?1)) = ?1) ORDER BY path";
    let entries = index.select(condition, [format!("/{written}")])?;
    if entries.len() > 1 {
        let paths = some_of(entries.iter().map(|entry| entry.path.clone()));
        let ambiguous = Error::usage(format!("{} paths end in {written}", entries.len()));
        return Err(ambiguous.hint(format!("Give one of them: {paths}")).into());
    }
    Ok(entries.into_iter().next().map(|entry| entry.path))
}

fn not_indexed(path: &str) -> Error {
    Error::usage(format!("{path} is not in the index")).hint("`wolfctl find NAME` looks for files by name")
}

fn unknown_name(index: &Index, typed: &str) -> Result<Error> {
    let unknown = Error::usage(format!("nothing is named {typed}"));
    if index.entry(typed)?.is_some() {
        let hint = format!("Give {typed}:LINE, or run `wolfctl find --file {typed}` for its definitions");
        return Ok(Error::usage(format!("{typed} is a file")).hint(hint));
    }
    let last_part = namesakes::last_part(typed);
    let mut others = namesakes::in_index(index, &Name::new(last_part))?;
    others.sort_by_key(|other| other.symbol.kind == Kind::Field);
    if others.is_empty() {
        return Ok(unknown.hint("`wolfctl find` gives near matches"));
    }
    let ids = some_of(others.into_iter().map(|other| other.symbol.id));
    Ok(unknown.hint(format!("These are named {last_part}: {ids}")))
}

fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_NAMED_IN_HINT);
    let named = Vec::from_iter(items.take(MOST_NAMED_IN_HINT)).join(", ");
    if more == 0 {
        named
    } else {
        format!("{named} and {more} more")
    }
}
