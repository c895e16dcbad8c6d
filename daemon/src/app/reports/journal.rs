//! The session journal, as a person reads it and adds to it.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use crate::memory::{archive, journal, sessions};
use crate::project::Project;
use crate::{store, text};

const LONGEST_BODY: usize = 20_000;

/// One session's block of the journal.
#[derive(Serialize, ts_rs::TS)]
pub struct Block {
    pub heading: String,
    pub body: String,
    /// The id to restore it by, if it was archived.
    pub archived: Option<String>,
}

impl Block {
    fn of(block: &str) -> Self {
        let heading = archive::heading(block);
        Self {
            heading: heading.trim_start_matches(['#', ' ']).to_owned(),
            body: text::clip(block[heading.len()..].trim(), LONGEST_BODY).into_owned(),
            archived: archive::archived_id(block).map(str::to_owned),
        }
    }
}

/// The latest first.
pub fn blocks(project: &Project, limit: usize) -> Result<Vec<Block>> {
    let text = project.read(journal::FILE)?.unwrap_or_default();
    let latest = journal::blocks(&text).into_iter().rev().take(limit);
    Ok(latest.map(|range| Block::of(&text[range])).collect())
}

/// Whose block a new line goes into: the named session's, else the latest one's, else one for the day.
pub fn session_for_line(home: &Home, project: &Project, named: Option<String>, now: Timestamp) -> Result<String> {
    if let Some(session) = named {
        return Ok(session);
    }
    Ok(match sessions::load(&store::snapshot(home)?, project, None, None)? {
        Some(latest) => latest.id,
        None => now.strftime("%F").to_string(),
    })
}
