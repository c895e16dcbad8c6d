//! `memory.md`: one block for each session, found again by a marker, so that sessions never share one.

use std::ops::Range;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};
use wolf_protocol::project::WOLF_DIR;

pub use super::journal_row::Row;
use super::journal_row::TABLE_HEAD;
use super::sessions::{Session, SharedSession};
use crate::project::{Project, git, unstaged};
use crate::text::merging::{Merged, Piece, Versions, merge_pieces};
use crate::text::{self, count, regex};

pub const FILE: &str = ".wolf/memory.md";
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/memory.md");
const MOST_UNWRITTEN: usize = 500;

pub fn marker(session: &str) -> String {
    format!("<!-- wolfd:session {} -->", text::short_hash(session))
}

pub fn heading(block: &str) -> &str {
    block.lines().next().unwrap_or_default()
}

/// From each session heading to the next heading of any kind at its level.
pub fn blocks(text: &str) -> Vec<Range<usize>> {
    let mut bounds = heading_starts(text);
    bounds.push(text.len());
    let mut blocks = Vec::new();
    for pair in bounds.windows(2) {
        let block = pair[0]..pair[1];
        if text::letters(heading(&text[block.clone()])).starts_with("session") {
            blocks.push(block);
        }
    }
    blocks
}

/// Of those written with one or two `#`.
fn heading_starts(text: &str) -> Vec<usize> {
    let body = text::without_bom(text);
    let bom_length = text.len() - body.len();
    let mut starts = Vec::new();
    for (event, bytes) in Parser::new(body).into_offset_iter() {
        if let Event::Start(Tag::Heading { level, .. }) = event
            && level <= HeadingLevel::H2
            && body[bytes.start..].starts_with('#')
        {
            starts.push(bom_length + bytes.start);
        }
    }
    starts
}

/// A line-by-line union would join two sessions that began in the same minute, as their headings are equal.
pub fn merge(texts: Versions<&str>) -> Result<Merged> {
    let pieces = texts.map(pieces_of);
    let merged = merge_pieces(pieces.as_ref().map(Vec::as_slice));
    ensure!(merged.conflicts == 0, "both sides have changed a line");
    Ok(merged)
}

/// Its lines, with each heading and its marker as one.
fn pieces_of(text: &str) -> Vec<Piece<'_>> {
    let line_and_marker = regex!(r"[^\n]*\n(?:<!-- wolfd:session [^\n]*\n)?");
    let found = line_and_marker.find_iter(text);
    found.map(|lines| Piece::of_line(lines.as_str())).collect()
}

pub fn append(project: &Project, session: &str, rows: &[Row]) -> Result<()> {
    let Some(first) = rows.first() else { return Ok(()) };
    let lines: Vec<String> = rows.iter().map(|row| row.line(project)).collect();
    let lines = lines.join("\n");
    let marker = marker(session);
    let heading = first.local_time().strftime("## Session: %Y-%m-%d %H:%M");
    project.edit(FILE, TEMPLATE, |text| {
        let after = match last_row_of(text, &marker) {
            Some(last_row) => text::insert_lines(text, last_row, &lines),
            None => text::insert_lines(
                text,
                text.len(),
                &format!("\n{heading}\n{marker}\n\n{TABLE_HEAD}\n{lines}"),
            ),
        };
        Ok((after, ()))
    })
}

/// A place in the last row of the marked block, or the block's end if it has no table.
fn last_row_of(text: &str, marker: &str) -> Option<usize> {
    const ROW_START: &str = "\n|";
    let block = blocks(text)
        .into_iter()
        .rfind(|block| text[block.clone()].contains(marker))?;
    match text[block.clone()].rfind(ROW_START) {
        Some(offset) => Some(block.start + offset + ROW_START.len()),
        None => Some(block.end),
    }
}

/// As [`flush`], but a tracked journal is written only beside the session's unstaged edits, or its own.
pub fn flush_unasked(project: &Project, session: &SharedSession) -> Result<()> {
    if !is_tracked(project) {
        return flush(project, session);
    }
    let (mut paths, id) = {
        let session = session.lock();
        (session.checkpoint.files_modified.clone(), session.id.clone())
    };
    paths.insert(0, FILE.to_owned());
    let rows = std::mem::take(&mut session.lock().unwritten);
    let is_written = unstaged::beside_work(project, &paths, &[FILE], |_| append(project, &id, &rows));
    if !matches!(is_written, Ok(true)) {
        session.lock().unwritten.splice(..0, rows);
    }
    is_written.map(drop)
}

pub fn is_tracked(project: &Project) -> bool {
    project.git.is_some() && git::is_tracked(&project.root, FILE)
}

/// Writes the rows that wait. They go on waiting if they cannot be written now.
pub fn flush(project: &Project, session: &SharedSession) -> Result<()> {
    if project.is_mid_operation() || !project.root.join(WOLF_DIR).is_dir() {
        return Ok(());
    }
    let id = session.lock().id.clone();
    let rows = std::mem::take(&mut session.lock().unwritten);
    let outcome = append(project, &id, &rows);
    if outcome.is_err() {
        session.lock().unwritten.splice(..0, rows);
    }
    outcome
}

impl Session {
    /// Edits of one file in one turn share a row.
    pub fn log_edit(&mut self, path: &str, tokens: i64, at: i64) {
        self.edits += 1;
        if let Some(row) = self.unwritten.iter_mut().find(|row| row.files == path) {
            row.tokens += tokens;
        } else if self.unwritten.len() < MOST_UNWRITTEN {
            self.unwritten.push(Row {
                at,
                action: "Edited".to_owned(),
                files: path.to_owned(),
                tokens,
                ..Row::default()
            });
        }
    }

    /// A session that changed nothing leaves the tracked file alone.
    pub fn log_end(&mut self, at: i64) {
        let edits = std::mem::take(&mut self.edits) as usize;
        let reads = std::mem::take(&mut self.reads) as usize;
        if edits == 0 {
            return;
        }
        let files = count(self.checkpoint.files_modified.len(), "file");
        self.unwritten.push(Row {
            at,
            action: "Session end".to_owned(),
            outcome: format!("{} in {files}, {}", count(edits, "edit"), count(reads, "read")),
            ..Row::default()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::throwaway;

    #[test]
    fn a_block_ends_at_the_next_heading_outside_code() {
        let text = "# Memory\n## Session: a\n```\n## Session: b\n```\n### Part\n## Notes\n";
        let found: Vec<&str> = blocks(text).into_iter().map(|block| &text[block]).collect();
        assert_eq!(found, ["## Session: a\n```\n## Session: b\n```\n### Part\n"]);
    }

    #[test]
    fn sessions_that_take_turns_each_keep_their_own_block() {
        let (_dir, project) = throwaway();
        for (session, action) in [("a", "first"), ("b", "second"), ("a", "third")] {
            let action = action.to_owned();
            append(
                &project,
                session,
                &[Row {
                    action,
                    ..Row::default()
                }],
            )
            .unwrap();
        }
        let text = project.read(FILE).unwrap().unwrap();
        assert_eq!(blocks(&text).len(), 2);
        assert!(
            ["first", "third", "second"]
                .map(|action| text.find(action).unwrap())
                .is_sorted()
        );
    }

    #[test]
    fn edits_of_one_file_share_a_row_and_only_a_session_with_edits_gets_a_summary() {
        let mut session = Session::default();
        session.log_end(0);
        session.checkpoint.on_edit("a.rs");
        session.log_edit("a.rs", 10, 0);
        session.log_edit("a.rs", 5, 0);
        session.log_end(0);
        assert_eq!(session.unwritten.len(), 2);
        assert_eq!(session.unwritten[0].tokens, 15);
        assert_eq!(session.unwritten[1].outcome, "2 edits in 1 file, 0 reads");
    }

    #[test]
    fn rows_that_cannot_be_written_go_on_waiting() {
        let (_dir, project) = throwaway();
        std::fs::write(project.root.join(FILE), "<<<<<<< a\n>>>>>>> b\n").unwrap();
        let session = SharedSession::default();
        session.lock().log_edit("a.rs", 1, 0);
        assert!(flush(&project, &session).is_err());
        assert_eq!(session.lock().unwritten[0].files, "a.rs");
    }
}
