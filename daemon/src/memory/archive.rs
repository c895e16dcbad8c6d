//! Moving old blocks of `memory.md` into `.wolf/archive/memory/`, and back.

use std::ops::Range;

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use serde::Serialize;

use super::input::by_id;
use super::journal::{self, FILE, TEMPLATE, heading};
use super::journal_edits::{KeyedBlock, keyed_blocks};
use super::sessions;
use crate::error::Error;
use crate::project::{Project, files};
use crate::receipts::{Operation, Receipt};
use crate::text::{self, regex};

const FOLDER: &str = ".wolf/archive/memory";
const MARK: &str = "> Archived session: ";
/// A session that has not ended counts as active for this long after its last event.
const ACTIVE: SignedDuration = SignedDuration::from_hours(48);

#[derive(Clone, Debug, Serialize)]
pub struct Archived {
    /// The SHA-256 of the block.
    pub id: String,
    pub heading: String,
}

impl Archived {
    fn of(block: &str) -> Self {
        Self {
            id: text::sha256(block),
            heading: heading(block).to_owned(),
        }
    }

    /// What stays in the journal in the block's place.
    fn stub(&self) -> String {
        format!("{}\n\n{MARK}{}\n\n", self.heading, self.id)
    }
}

fn file_name(id: &str) -> String {
    format!("{FOLDER}/{id}.md")
}

pub fn archived_id(block: &str) -> Option<&str> {
    let id = block.lines().find_map(|line| line.strip_prefix(MARK))?.trim();
    let is_sha256 = id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_sha256.then_some(id)
}

/// A block whose date cannot be read for certain is never old.
fn date(block: &str) -> Option<Date> {
    let found = regex!("([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})").captures(heading(block))?;
    let (_, [year, month, day]) = found.extract();
    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// Which blocks may go.
struct Policy {
    /// `None` if blocks of any date may.
    older_than: Option<Date>,
    active_markers: Vec<String>,
}

impl Policy {
    fn new(project: &Project, db: &Connection, days: u16, now: Timestamp) -> Result<Self> {
        let cutoff = now.checked_sub(SignedDuration::from_hours(24 * i64::from(days)))?;
        let mut active_markers = Vec::new();
        for session in sessions::since(db, project, cutoff.min(now - ACTIVE).as_microsecond())? {
            if !session.has_ended || session.updated_at >= cutoff.as_microsecond() {
                active_markers.push(journal::marker(&session.id));
            }
        }
        Ok(Self {
            older_than: (days > 0).then(|| cutoff.to_zoned_datetime(TimeZone::system()).date()),
            active_markers,
        })
    }

    /// The latest block always stays.
    fn due_blocks(&self, text: &str) -> Vec<Range<usize>> {
        let mut blocks = journal::blocks(text);
        blocks.pop();
        blocks.retain(|block| self.is_due(&text[block.clone()]));
        blocks
    }

    fn is_due(&self, block: &str) -> bool {
        let Some(date) = date(block) else { return false };
        let is_old = self.older_than.is_none_or(|limit| date < limit);
        let is_pinned = regex!(r"(?i)<!-- *pin(ned)? *-->").is_match(block);
        let is_active = self.active_markers.iter().any(|marker| block.contains(marker));
        is_old && !is_pinned && !is_active && archived_id(block).is_none()
    }
}

/// Never the latest block, a pinned one, or that of an active session.
pub fn archive(project: &Project, db: &Connection, days: u16, now: Timestamp, dry_run: bool) -> Result<Vec<Archived>> {
    let policy = Policy::new(project, db, days, now)?;
    project.edit(FILE, TEMPLATE, |text| {
        let mut after = text.to_owned();
        let mut moved = Vec::new();
        // From the end, so that a replacement moves none of the blocks still to come.
        for bytes in policy.due_blocks(text).into_iter().rev() {
            let block = &text[bytes.clone()];
            let archived = Archived::of(block);
            if !dry_run {
                files::replace(&files::confine(&project.root, file_name(&archived.id))?, block)?;
                after.replace_range(bytes, &text::with_line_endings_of(Some(text), &archived.stub()));
            }
            moved.push(archived);
        }
        moved.reverse();
        Ok((after, moved))
    })
}

struct Stub<'a> {
    id: &'a str,
    key: String,
    bytes: Range<usize>,
}

/// Whatever was written under the marker since stays, after the restored block. Equal blocks share an id, so `id` may
/// also be a stub's key.
pub fn restore(project: &Project, id: &str) -> Result<Archived> {
    project.edit(FILE, TEMPLATE, |text| {
        let stub = match stubs(text).into_iter().find(|stub| stub.key == id) {
            Some(stub) => stub,
            None => by_id(stubs(text), |stub| stub.id, id, "grep Archived .wolf/memory.md")?,
        };
        let block = read_block(project, stub.id)?;
        let notes = notes_in(&text[stub.bytes.clone()], heading(&block));
        let mut after = text.to_owned();
        after.replace_range(stub.bytes, &format!("{block}{notes}"));
        Ok((after, Archived::of(&block)))
    })
}

fn stubs(text: &str) -> Vec<Stub<'_>> {
    let mut stubs = Vec::new();
    for KeyedBlock { key, bytes, .. } in keyed_blocks(text) {
        if let Some(id) = archived_id(&text[bytes.clone()]) {
            stubs.push(Stub { id, key, bytes });
        }
    }
    stubs
}

pub fn read_block(project: &Project, id: &str) -> Result<String> {
    let name = file_name(id);
    let Some(block) = project.read(&name)? else {
        let hint = "Archives stay on the machine that made them; git's history may have the block";
        return Err(Error::environment(format!("{name} is not here")).hint(hint).into());
    };
    if text::sha256(&block) != id {
        let error = Error::config(format!("{name} no longer matches its hash"));
        return Err(error.hint("Look at it, and copy what you want by hand").into());
    }
    Ok(block)
}

/// The lines of a stub that someone else wrote.
fn notes_in(stub: &str, heading: &str) -> String {
    let is_ours =
        |line: &str| line.trim().is_empty() || line.starts_with(MARK) || line.trim_end() == heading.trim_end();
    stub.split_inclusive('\n').filter(|line| !is_ours(line)).collect()
}

/// For blocks that were really moved.
pub fn receipt(moved: &[Archived], now: Timestamp) -> Option<Receipt> {
    if moved.is_empty() {
        return None;
    }
    let ids: Vec<&str> = moved.iter().map(|block| block.id.as_str()).collect();
    Some(Receipt::new(Operation::MemoryArchived, &ids, now).counting(ids.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pinned_active_undated_recent_and_latest_blocks_stay() {
        let policy = Policy {
            older_than: Some(jiff::civil::date(2026, 2, 1)),
            active_markers: vec!["<!-- active -->".to_owned()],
        };
        let text = "## Session: 2026-01-01\n## Session: 2026-01-02\n<!-- PIN -->\n\n## Session: 2026-01-03\n\
            <!-- active -->\n\n## Session: Monday\n## Session: 2026-02-01\n## Session: 2026-01-04\n";
        let due: Vec<&str> = policy.due_blocks(text).into_iter().map(|block| &text[block]).collect();
        assert_eq!(due, ["## Session: 2026-01-01\n"]);
    }

    #[test]
    fn of_two_equal_blocks_the_one_that_is_named_comes_back() {
        let (dir, project) = crate::project::throwaway();
        let db = crate::store::snapshot(&wolf_protocol::Home::at(dir.path())).unwrap();
        let block = "## Session: 2020-01-01\n\n";
        std::fs::write(project.root.join(FILE), block.repeat(3)).unwrap();
        let moved = archive(&project, &db, 0, Timestamp::UNIX_EPOCH, false).unwrap();
        let written = || project.read(FILE).unwrap().unwrap();
        restore(&project, &keyed_blocks(&written())[1].key).unwrap();
        assert_eq!(written(), moved[0].stub() + block + block);
    }

    #[test]
    fn a_block_comes_back_whole_before_the_notes_written_under_its_stub() {
        let (dir, project) = crate::project::throwaway();
        let db = crate::store::snapshot(&wolf_protocol::Home::at(dir.path())).unwrap();
        let (old, latest) = ("## Session: 2020-01-01\n| a |\n\n", "## Session: 2020-01-02\n");
        let path = project.root.join(FILE);
        std::fs::write(&path, format!("{old}{latest}")).unwrap();

        let moved = archive(&project, &db, 7, "2026-01-01T00:00Z".parse().unwrap(), false).unwrap();
        assert_eq!(project.read(FILE).unwrap().unwrap(), moved[0].stub() + latest);

        std::fs::write(&path, format!("{}A note.\n{latest}", moved[0].stub())).unwrap();
        restore(&project, &moved[0].id[..8]).unwrap();
        assert_eq!(project.read(FILE).unwrap().unwrap(), format!("{old}A note.\n{latest}"));
    }
}
