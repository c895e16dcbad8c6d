//! Questions to the code index, and their answers as text.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use crate::anatomy::find::{self, Hit};
use crate::anatomy::impact::{self, Impact};
use crate::anatomy::index::{self, Entry, Index, State, Symbol};
use crate::anatomy::live::Extent;
use crate::anatomy::map::{self, Map};
use crate::anatomy::references::{self, Uses};
use crate::anatomy::show::{self, Shown};
use crate::anatomy::target::Target;
use crate::anatomy::tree::{self, Branch};
use crate::anatomy::{export, outline, scan, touches};
use crate::error::{self, Error, OrWarn};
use crate::project::Project;
use crate::{memory, store, text};

/// The budget of `find`, `refs` and `impact` as text.
pub const FIND_TOKENS: i64 = 1000;
/// Kept free for the line before or after the hits.
const NOTICE_TOKENS: i64 = 30;
const LONGEST_NAME_IN_NOTICE: usize = 60;
const LONGEST_QUERY: usize = 4096;
pub const MAP_TOKENS: usize = 1000;
const LARGEST_MAP: usize = 100_000;

/// An answer, with the reasons why it may be out of date.
#[derive(Serialize)]
pub struct Answer<T> {
    #[serde(flatten)]
    pub value: T,
    pub stale: Vec<String>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// The query, if it reads as a name that nothing has. Any hits are then only near matches.
    pub unknown_name: Option<String>,
    /// How many more definitions and parameters have the name.
    pub more_namesakes: usize,
}

#[derive(Serialize, ts_rs::TS)]
pub struct FileEntry {
    #[serde(flatten)]
    pub entry: Entry,
    pub symbols: Vec<Symbol>,
    pub imports: Vec<String>,
    pub is_described_by_hand: bool,
}

#[derive(Serialize, ts_rs::TS)]
pub struct SourceAndUses {
    pub shown: Shown,
    /// `None` if the target means nothing, as `shown` then explains.
    pub uses: Option<Uses>,
}

/// Puts a question to a fresh index. One that turns out to be damaged is set aside, rebuilt and asked again.
///
/// `refresh` brings the index up to date, or else says why it could not.
pub fn ask<T>(
    home: &Home,
    project: &Project,
    refresh: impl Fn(Extent) -> Vec<String>,
    question: impl Fn(Code) -> Result<T>,
) -> Result<T> {
    let attempt = || question(Code::open(home, project, &refresh)?);
    let damage = match attempt() {
        Err(error) if store::is_corruption(&error) => error,
        outcome => return outcome,
    };
    let set_aside = store::set_aside(&index::path(home, project), "corrupt");
    match set_aside.or_warn("a damaged index cannot be set aside") {
        Some(()) => attempt(),
        None => Err(damage),
    }
}

/// A worktree's index, open for one question.
pub struct Code<'a> {
    home: &'a Home,
    project: &'a Project,
    index: Index,
    /// Why it may be behind the files.
    stale: Vec<String>,
    refresh: &'a dyn Fn(Extent) -> Vec<String>,
}

impl<'a> Code<'a> {
    fn open(home: &'a Home, project: &'a Project, refresh: &'a dyn Fn(Extent) -> Vec<String>) -> Result<Self> {
        let mut stale = refresh(Extent::Files);
        let needs_scan = |message| Error::environment(message).hint("Run `wolfctl scan`, outside any sandbox");
        let index = Index::open(home, project)
            .with_context(|| needs_scan("the index cannot be read"))?
            .with_context(|| needs_scan("this worktree has no index yet"))?;
        if let Some(cause) = index.state()?.partial {
            stale.push(format!("The index is partial: {cause}."));
        }
        Ok(Self {
            home,
            project,
            index,
            stale,
            refresh,
        })
    }

    /// Call before reading resolved imports or the tree, which may lag behind the files.
    fn await_links(&mut self) -> Result<()> {
        if scan::is_linked(&self.index)? {
            return Ok(());
        }
        for problem in (self.refresh)(Extent::Links) {
            if !self.stale.contains(&problem) {
                self.stale.push(problem);
            }
        }
        if !scan::is_linked(&self.index)? {
            let lag = "Imports, importance and sums are from before the latest changes.";
            self.stale.push(lag.to_owned());
        }
        Ok(())
    }

    pub fn find(mut self, query: &str) -> Result<Answer<Found>> {
        check_query(query)?;
        let findings = find::find(&self.index, &self.project.root, query)?;
        let mut hits = findings.hits;
        hits.truncate(how_many_fit(&hits));
        self.note_changes(hits.iter().map(|hit| &hit.entry));
        let found = Found {
            unknown_name: findings.is_unknown_name.then(|| query.trim().to_owned()),
            more_namesakes: findings
                .namesakes
                .saturating_sub(hits.iter().filter(|hit| hit.has_the_name()).count()),
            hits,
        };
        Ok(self.answer(found))
    }

    /// A path in a target is relative to `cwd`, or else to the project.
    pub fn show(self, cwd: &Path, targets: &[String]) -> Result<Answer<Shown>> {
        let shown = show::show(&self.index, self.project, cwd, targets, !self.stale.is_empty())?;
        Ok(self.answer(shown))
    }

    pub fn references(mut self, cwd: &Path, typed: &str) -> Result<Answer<Uses>> {
        let target = Target::parse(&self.index, self.project, cwd, typed)?;
        let uses = references::uses(&self.index, &self.project.root, &target)?;
        // A fresh index needs no second look, and a much-used name has many files.
        if !self.stale.is_empty() {
            let defined_in = uses.definitions.iter().map(|place| &place.path);
            let paths: BTreeSet<&String> = defined_in.chain(uses.references.iter().map(|it| &it.path)).collect();
            let mut entries = Vec::new();
            for path in paths {
                entries.extend(self.index.entry(path)?);
            }
            self.note_changes(&entries);
        }
        Ok(self.answer(uses))
    }

    /// [`Self::show`] and [`Self::references`] for one target.
    pub fn source_and_uses(self, cwd: &Path, typed: &str) -> Result<SourceAndUses> {
        let may_be_stale = !self.stale.is_empty();
        let shown = show::show(&self.index, self.project, cwd, &[typed.to_owned()], may_be_stale)?;
        let uses = match self.references(cwd, typed) {
            Ok(answer) => Some(answer.value),
            Err(error) if error::kind_of(&error) == error::Kind::Usage => None,
            Err(error) => return Err(error),
        };
        Ok(SourceAndUses { shown, uses })
    }

    /// Of the uncommitted changes, or of all since `revision`.
    pub fn impact(self, revision: Option<&str>) -> Result<Answer<Impact>> {
        let impact = impact::impact(&self.index, &self.project.root, revision)?;
        Ok(self.answer(impact))
    }

    /// `path` is relative to `cwd`, or else to the project.
    pub fn file(mut self, cwd: &Path, path: &str) -> Result<Answer<FileEntry>> {
        self.await_links()?;
        let entry = self.entry(cwd, path)?;
        self.note_changes([&entry]);
        let file = FileEntry {
            symbols: self.index.symbols(&entry)?,
            imports: self.index.imports(&entry)?,
            is_described_by_hand: self.index.is_described_by_hand(&entry)?,
            entry,
        };
        Ok(self.answer(file))
    }

    /// Keeps a person's description of a file, or drops it if `typed` is empty. Returns what else they should know.
    pub fn describe(self, path: &str, typed: &str) -> Result<String> {
        let entry = self.entry(&self.project.root, path)?;
        let text = memory::checked_if_any("the description", typed)?;
        let portable = self.project.with_portable_paths(text);
        export::describe(&self.index, self.project, &entry, &portable, Timestamp::now())?;
        Ok(memory::remark_on_paths(self.project, &[text]).trim().to_owned())
    }

    pub fn folder(mut self, path: &str, limit: usize) -> Result<Vec<Branch>> {
        self.await_links()?;
        tree::children(&self.index, path, limit)
    }

    /// The index's state, and why it may be behind the files.
    pub fn freshness(self) -> Result<(State, Vec<String>)> {
        Ok((scan::exact_state(&self.index)?, self.stale))
    }

    pub fn map(mut self, session: Option<&str>, focus: &str, budget: usize) -> Result<Answer<Map>> {
        if !(1..=LARGEST_MAP).contains(&budget) {
            return Err(Error::usage(format!("the budget must be from 1 to {LARGEST_MAP} tokens")).into());
        }
        self.await_links()?;
        let touched = touches::recent(&store::snapshot(self.home)?, &self.project.id, session)?;
        let map = map::map(&self.index, &touched, focus, budget)?;
        Ok(self.answer(map))
    }

    fn entry(&self, cwd: &Path, path: &str) -> Result<Entry> {
        for base in [cwd, &self.project.root] {
            if let Some(relative) = self.project.relative(&base.join(path))
                && let Some(entry) = self.index.entry(&relative)?
            {
                return Ok(entry);
            }
        }
        let unknown = Error::usage(format!("{path} is not in the index"));
        Err(unknown.hint("`wolfctl find NAME` looks for files by name").into())
    }

    fn note_changes<'e>(&mut self, entries: impl IntoIterator<Item = &'e Entry>) {
        let (mut looked_at, mut changed) = (BTreeSet::new(), Vec::new());
        for entry in entries {
            if looked_at.insert(&entry.path) && !entry.is_current(&self.project.root) {
                changed.push(entry.path.as_str());
            }
        }
        if !changed.is_empty() {
            changed.sort_unstable();
            self.stale
                .push(format!("Changed since they were indexed: {}.", changed.join(", ")));
        }
    }

    fn answer<T>(self, value: T) -> Answer<T> {
        Answer {
            value,
            stale: self.stale,
        }
    }
}

fn check_query(query: &str) -> Result<(), Error> {
    if query.trim().is_empty() {
        return Err(Error::usage("the query is empty").hint("Give a name, a path or some words"));
    }
    if query.len() > LONGEST_QUERY {
        let too_long = Error::usage(format!("the query is over {LONGEST_QUERY} bytes"));
        return Err(too_long.hint("Give a name, a path or a sentence"));
    }
    Ok(())
}

fn how_many_fit(hits: &[Hit]) -> usize {
    let mut used = NOTICE_TOKENS;
    for (position, hit) in hits.iter().enumerate() {
        used += text::tokens(&line(hit));
        if used > FIND_TOKENS {
            return position;
        }
    }
    hits.len()
}

fn line(hit: &Hit) -> String {
    format!(
        "{}:{}-{} {} {} ~{}\n",
        hit.path, hit.start, hit.end, hit.kind, hit.name, hit.tokens
    )
}

impl Found {
    pub fn text(&self) -> String {
        if self.hits.is_empty() {
            return "Nothing matches.".to_owned();
        }
        let mut out = String::new();
        if let Some(name) = &self.unknown_name {
            out += &format!(
                "Nothing is named {}. Near matches:\n",
                text::clip(name, LONGEST_NAME_IN_NOTICE)
            );
        }
        out.extend(self.hits.iter().map(line));
        if self.more_namesakes > 0 {
            out += &format!(
                "and {} more of this name. Narrow it as Owner.name\n",
                self.more_namesakes
            );
        }
        out
    }
}

impl FileEntry {
    pub fn text(&self) -> String {
        let entry = &self.entry;
        let mut out = format!("{}: {}\n", entry.path, entry.description);
        out += &format!("{} lines, ~{} tokens (estimated)\n", entry.lines, entry.tokens);
        if let Some(cause) = &entry.unparsed {
            out += &format!("No symbols: {cause}.\n");
        }
        if !self.imports.is_empty() {
            out += &format!("Imports {}\n", self.imports.join(", "));
        }
        out + &outline::signatures(&self.symbols)
    }
}
