//! Questions to the code index, and their answers as text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wolf_protocol::Home;

use crate::anatomy::find::{self, Hit};
use crate::anatomy::index::{self, Entry, Index, State, Symbol};
use crate::anatomy::map::{self, Map};
use crate::anatomy::{outline, touches};
use crate::project::Project;
use crate::{store, text};

const FIND_TOKENS: i64 = 1000;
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
}

#[derive(Serialize, ts_rs::TS)]
pub struct FileEntry {
    #[serde(flatten)]
    pub entry: Entry,
    pub symbols: Vec<Symbol>,
    pub imports: Vec<String>,
}

/// Runs `query`. If that finds the index damaged, sets it aside and runs it again, on one that `query` has had rebuilt.
pub fn mending<T>(home: &Home, project: &Project, query: impl Fn() -> Result<T>) -> Result<T> {
    query().or_else(|error| {
        let is_set_aside =
            store::is_corruption(&error) && store::set_aside(&index::path(home, project), "corrupt").is_ok();
        if is_set_aside { query() } else { Err(error) }
    })
}

pub struct Code<'a> {
    home: &'a Home,
    project: &'a Project,
    index: Index,
    stale: Vec<String>,
}

impl<'a> Code<'a> {
    /// `stale` says why the index could not be refreshed, if it could not.
    pub fn open(home: &'a Home, project: &'a Project, mut stale: Vec<String>) -> Result<Self> {
        let index =
            Index::open(home, project).context("the index cannot be read. Run `wolfctl scan`, outside any sandbox")?;
        let index = index.context("this worktree has no index yet. Run `wolfctl scan`, outside any sandbox")?;
        stale.extend(
            index
                .state()?
                .partial
                .map(|cause| format!("The index is partial: {cause}.")),
        );
        Ok(Self {
            home,
            project,
            index,
            stale,
        })
    }

    fn answer<T>(mut self, changed: Vec<String>, value: T) -> Answer<T> {
        self.stale
            .extend((!changed.is_empty()).then(|| format!("Changed since they were indexed: {}.", changed.join(", "))));
        Answer {
            value,
            stale: self.stale,
        }
    }

    fn changed<'e>(&self, entries: impl Iterator<Item = &'e Entry>) -> Vec<String> {
        let by_path: BTreeMap<&String, &Entry> = entries.map(|entry| (&entry.path, entry)).collect();
        by_path
            .into_values()
            .filter(|entry| !entry.is_current(&self.project.root))
            .map(|entry| entry.path.clone())
            .collect()
    }

    pub fn find(self, query: &str) -> Result<Answer<Found>> {
        ensure!(
            !query.trim().is_empty(),
            "the query is empty. Give a name, a path or some words"
        );
        ensure!(
            query.len() <= LONGEST_QUERY,
            "the query is over {LONGEST_QUERY} bytes. Give a name, a path or a sentence"
        );
        let mut hits = find::find(&self.index, query)?;
        let mut used = 0;
        hits.retain(|hit| {
            used += text::tokens(&line(hit));
            used <= FIND_TOKENS
        });
        let changed = self.changed(hits.iter().map(|hit| &hit.entry));
        Ok(self.answer(changed, Found { hits }))
    }

    /// `path` is relative to `cwd`, or else to the project.
    pub fn file(self, cwd: &Path, path: &str) -> Result<Answer<FileEntry>> {
        let mut readings = [cwd, &self.project.root]
            .into_iter()
            .filter_map(|base| self.project.relative(&base.join(path)));
        let entry = readings.find_map(|relative| self.index.entry(&relative).transpose());
        let entry = entry
            .with_context(|| format!("{path} is not in the index. `wolfctl find NAME` looks for files by name"))??;
        let changed = self.changed([&entry].into_iter());
        let file = FileEntry {
            symbols: self.index.symbols(&entry)?,
            imports: self.index.imports(&entry)?,
            entry,
        };
        Ok(self.answer(changed, file))
    }

    pub fn folder(self, path: &str, limit: usize) -> Result<Vec<crate::anatomy::tree::Branch>> {
        crate::anatomy::tree::children(&self.index, path, limit)
    }

    /// The index's state, and why it may be behind the files.
    pub fn freshness(self) -> Result<(State, Vec<String>)> {
        Ok((self.index.state()?, self.stale))
    }

    pub fn map(self, session: Option<&str>, focus: &str, budget: usize) -> Result<Answer<Map>> {
        ensure!(
            (1..=LARGEST_MAP).contains(&budget),
            "the budget must be from 1 to {LARGEST_MAP} tokens"
        );
        let touched = touches::recent(&store::snapshot(self.home)?, &self.project.id, session)?;
        let map = map::map(&self.index, &touched, focus, budget)?;
        Ok(self.answer(Vec::new(), map))
    }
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
            "Nothing matches.".to_owned()
        } else {
            self.hits.iter().map(line).collect()
        }
    }
}

impl FileEntry {
    pub fn text(&self) -> String {
        let Entry {
            path,
            description,
            tokens,
            lines,
            unparsed,
            ..
        } = &self.entry;
        let mut out = format!("{path}: {description}\n{lines} lines, ~{tokens} tokens (estimated)\n");
        if let Some(cause) = unparsed {
            _ = writeln!(out, "No symbols: {cause}.");
        }
        if !self.imports.is_empty() {
            _ = writeln!(out, "Imports {}", self.imports.join(", "));
        }
        out + &outline::signatures(&self.symbols)
    }
}
