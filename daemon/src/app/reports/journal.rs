//! The session journal, as a person reads it and adds to it.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use crate::memory::archive::{self, Archived};
use crate::memory::journal::{self, Row};
use crate::memory::journal_edits::{KeyedBlock, keyed_blocks};
use crate::memory::{checked, checked_if_any, remark_on_paths, sessions};
use crate::project::Project;
use crate::{store, text};

const LONGEST_BODY: usize = 20_000;

/// One session's block of the journal.
#[derive(Serialize, ts_rs::TS)]
pub struct Block {
    /// It changes with the block's text.
    pub key: String,
    /// It lasts while the block grows.
    pub name: String,
    pub heading: String,
    pub body: String,
    /// The body is only the start of what the file holds.
    pub is_clipped: bool,
    /// The id to restore it by, if it was archived.
    pub archived: Option<String>,
    /// What its archive holds, or else why that cannot be restored.
    pub archived_body: Option<String>,
    pub archive_problem: Option<String>,
}

impl Block {
    fn of(project: &Project, text: &str, KeyedBlock { key, name, bytes }: KeyedBlock) -> Self {
        let block = &text[bytes];
        let clipped_body = |block: &str| text::clip(body_of(block), LONGEST_BODY).into_owned();
        let archived = archive::archived_id(block);
        let (archived_body, archive_problem) = match archived.map(|id| archive::read_block(project, id)) {
            Some(Ok(whole)) => (Some(clipped_body(&whole)), None),
            Some(Err(error)) => (None, Some(format!("{error:#}"))),
            None => (None, None),
        };
        let body = clipped_body(block);
        Self {
            key,
            name,
            heading: journal::heading(block).trim_start_matches(['#', ' ']).to_owned(),
            is_clipped: body != body_of(block),
            body,
            archived: archived.map(str::to_owned),
            archived_body,
            archive_problem,
        }
    }
}

fn body_of(block: &str) -> &str {
    block[journal::heading(block).len()..].trim()
}

/// The latest first.
pub fn blocks(project: &Project, limit: usize) -> Result<Vec<Block>> {
    let text = project.read(journal::FILE)?.unwrap_or_default();
    let latest = keyed_blocks(&text).into_iter().rev().take(limit);
    Ok(latest.map(|block| Block::of(project, &text, block)).collect())
}

/// A line as a person or an agent typed it.
pub struct Line<'a> {
    pub summary: &'a str,
    pub files: &'a str,
    pub outcome: &'a str,
}

pub struct Logged {
    pub session: String,
    pub remark: &'static str,
}

pub fn log(home: &Home, project: &Project, named_session: Option<String>, line: Line) -> Result<Logged> {
    let now = Timestamp::now();
    let row = Row {
        at: now.as_microsecond(),
        action: checked("the summary", line.summary)?.to_owned(),
        files: checked_if_any("the list of files", line.files)?.to_owned(),
        outcome: checked_if_any("the outcome", line.outcome)?.to_owned(),
        tokens: 0,
    };
    let cells = [row.action.as_str(), &row.files, &row.outcome];
    checked("the line", &cells.join("\n"))?;
    let remark = remark_on_paths(project, &cells);
    let session = session_for_line(home, project, named_session, now)?;
    journal::append(project, &session, &[row])?;
    Ok(Logged { session, remark })
}

/// How many days a block stays in the journal, unless someone says otherwise.
pub fn days_kept(project: &Project) -> u16 {
    project.config().memory.consolidation_after_days
}

pub fn archive(
    home: &Home,
    project: &Project,
    days: Option<u16>,
    now: Timestamp,
    dry_run: bool,
) -> Result<Vec<Archived>> {
    let days = days.unwrap_or_else(|| days_kept(project));
    archive::archive(project, &store::snapshot(home)?, days, now, dry_run)
}

/// Whose block a new line goes into: the named session's, else the latest one's, else one for the day.
fn session_for_line(home: &Home, project: &Project, named: Option<String>, now: Timestamp) -> Result<String> {
    if let Some(session) = named {
        return Ok(session);
    }
    Ok(match sessions::load(&store::snapshot(home)?, project, None, None)? {
        Some(latest) => latest.id,
        None => now.strftime("%F").to_string(),
    })
}
