//! `memory.md`: one block for each session, found again by a marker, so that sessions never share one.

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};
use serde::{Deserialize, Serialize};

use super::sessions::{Session, SharedSession};
use crate::project::Project;
use crate::text::{self, count};

pub const FILE: &str = ".wolf/memory.md";
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/memory.md");
const TABLE_HEAD: &str =
    "| Time | Action | File(s) | Outcome | ~Tokens |\n|------|--------|---------|---------|--------|";
const MOST_UNWRITTEN: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub at: i64,
    pub action: String,
    pub files: String,
    pub outcome: String,
    pub tokens: i64,
}

impl Row {
    fn line(&self, project: &Project) -> String {
        let cell = |text: &str| {
            text::one_line(&project.publishable(text))
                .replace('|', "\\|")
                .replace("<!--", "&lt;!--")
        };
        let tokens = if self.tokens > 0 {
            format!("~{}", self.tokens)
        } else {
            String::new()
        };
        format!(
            "| {} | {} | {} | {} | {tokens} |",
            local(self.at).strftime("%H:%M"),
            cell(&self.action),
            cell(&self.files),
            cell(&self.outcome)
        )
    }
}

fn local(micros: i64) -> jiff::ZonedDateTime {
    Timestamp::from_microsecond(micros)
        .unwrap_or_default()
        .to_zoned_datetime(TimeZone::system())
}

pub fn marker(session: &str) -> String {
    format!("<!-- wolfd:session {} -->", text::short_hash(session))
}

/// From each session heading to the next heading of any kind at its level.
pub fn blocks(text: &str) -> Vec<Range<usize>> {
    let skipped = text.len() - text::without_bom(text).len();
    let headings = Parser::new(&text[skipped..])
        .into_offset_iter()
        .filter_map(|(event, range)| {
            let is_marked = text[skipped + range.start..].starts_with('#');
            matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. }) if is_marked)
                .then_some(skipped + range.start)
        });
    let starts: Vec<usize> = headings.chain([text.len()]).collect();
    let is_session = |block: &Range<usize>| {
        text::letters(text[block.clone()].lines().next().unwrap_or_default()).starts_with("session")
    };
    starts
        .windows(2)
        .map(|pair| pair[0]..pair[1])
        .filter(is_session)
        .collect()
}

pub fn append(project: &Project, session: &str, rows: &[Row]) -> Result<()> {
    let Some(first) = rows.first() else { return Ok(()) };
    let (lines, marker) = (
        rows.iter().map(|row| row.line(project)).collect::<Vec<_>>().join("\n"),
        marker(session),
    );
    project.edit(FILE, TEMPLATE, |text| {
        let after = match blocks(text)
            .into_iter()
            .rfind(|block| text[block.clone()].contains(&marker))
        {
            Some(block) => text::insert_lines(
                text,
                text[block.clone()]
                    .rfind("\n|")
                    .map_or(block.end, |row| block.start + row + 2),
                &lines,
            ),
            None => {
                let heading = local(first.at).strftime("## Session: %Y-%m-%d %H:%M");
                text::insert_lines(
                    text,
                    text.len(),
                    &format!("\n{heading}\n{marker}\n\n{TABLE_HEAD}\n{lines}"),
                )
            }
        };
        Ok((after, ()))
    })
}

impl Session {
    /// Edits of one file in one turn share a row.
    pub fn log_edit(&mut self, path: &str, tokens: i64, at: i64) {
        self.edits += 1;
        let is_full = self.unwritten.len() >= MOST_UNWRITTEN;
        match self.unwritten.iter_mut().find(|row| row.files == path) {
            Some(row) => row.tokens += tokens,
            None if is_full => {}
            None => self.unwritten.push(Row {
                at,
                action: "Edited".to_owned(),
                files: path.to_owned(),
                tokens,
                ..Row::default()
            }),
        }
    }

    /// A session that changed nothing leaves the tracked file alone.
    pub fn log_end(&mut self, at: i64) {
        let (edits, reads) = (
            std::mem::take(&mut self.edits) as usize,
            std::mem::take(&mut self.reads) as usize,
        );
        let outcome = format!(
            "{} in {}, {}",
            count(edits, "edit"),
            count(self.checkpoint.files_modified.len(), "file"),
            count(reads, "read")
        );
        self.unwritten.extend((edits > 0).then(|| Row {
            at,
            action: "Session end".to_owned(),
            outcome,
            ..Row::default()
        }));
    }
}

/// Writes the rows that wait. They go on waiting if they cannot be written now.
pub fn flush(project: &Project, session: &SharedSession) -> Result<()> {
    if project.is_mid_operation() || !project.root.join(wolf_protocol::project::WOLF_DIR).is_dir() {
        return Ok(());
    }
    let (id, rows) = {
        let mut session = session.lock();
        (session.id.clone(), std::mem::take(&mut session.unwritten))
    };
    append(project, &id, &rows).inspect_err(|_| drop(session.lock().unwritten.splice(..0, rows.clone())))
}
