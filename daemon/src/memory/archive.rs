//! Moving old blocks of `memory.md` into `.wolf/archive/memory/`, and back.

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use serde::Serialize;

use super::journal::{self, FILE, TEMPLATE};
use super::sessions;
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

pub fn heading(block: &str) -> &str {
    block.lines().next().unwrap_or_default()
}

pub fn archived_id(block: &str) -> Option<&str> {
    block
        .lines()
        .find_map(|line| line.strip_prefix(MARK))
        .map(str::trim)
        .filter(|id| id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// A block whose date cannot be read for certain is never old.
fn date(block: &str) -> Option<Date> {
    let (_, [year, month, day]) = regex!("([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")
        .captures(heading(block))?
        .extract();
    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// Never the latest block, a pinned one, or that of an active session.
pub fn archive(project: &Project, db: &Connection, days: u16, now: Timestamp, dry_run: bool) -> Result<Vec<Archived>> {
    let cutoff = now.checked_sub(SignedDuration::from_hours(24 * i64::from(days)))?;
    let mut active = sessions::since(db, project, cutoff.min(now - ACTIVE).as_microsecond())?;
    active.retain(|session| !session.has_ended || session.updated_at >= cutoff.as_microsecond());
    let is_due = |block: &str| {
        date(block).is_some_and(|date| days == 0 || date < cutoff.to_zoned_datetime(TimeZone::system()).date())
            && archived_id(block).is_none()
            && !regex!(r"(?i)<!-- *pin(ned)? *-->").is_match(block)
            && !active
                .iter()
                .any(|session| block.contains(&journal::marker(&session.id)))
    };
    project.edit(FILE, TEMPLATE, |text| {
        let (mut after, mut moved) = (text.to_owned(), Vec::new());
        for range in journal::blocks(text)
            .into_iter()
            .rev()
            .skip(1)
            .filter(|range| is_due(&text[range.clone()]))
        {
            let block = &text[range.clone()];
            let archived = Archived {
                id: text::sha256(block),
                heading: heading(block).to_owned(),
            };
            if !dry_run {
                files::replace(
                    &files::confine(&project.root, format!("{FOLDER}/{}.md", archived.id))?,
                    block,
                )?;
                after.replace_range(
                    range,
                    &text::with_line_endings_of(
                        Some(text),
                        &format!("{}\n\n{MARK}{}\n\n", archived.heading, archived.id),
                    ),
                );
            }
            moved.insert(0, archived);
        }
        Ok((after, moved))
    })
}

/// Whatever was written under the marker since stays, after the restored block.
pub fn restore(project: &Project, id: &str) -> Result<Archived> {
    project.edit(FILE, TEMPLATE, |text| {
        let stubs = journal::blocks(text)
            .into_iter()
            .filter_map(|range| Some((archived_id(&text[range.clone()])?, range)));
        let (id, range) = super::by_id(stubs, |stub| stub.0, id, "grep Archived .wolf/memory.md")?;
        let name = format!("{FOLDER}/{id}.md");
        let block = project.read(&name)?.with_context(|| {
            format!("{name} is not here. Archives stay on the machine that made them; git's history may have the block")
        })?;
        ensure!(
            text::sha256(&block) == id,
            "{name} no longer matches its hash. Look at it, and copy what you want by hand"
        );
        let is_ours = |line: &&str| {
            line.trim().is_empty() || line.starts_with(MARK) || line.trim_end() == heading(&block).trim_end()
        };
        let notes: String = text[range.clone()]
            .split_inclusive('\n')
            .filter(|line| !is_ours(line))
            .collect();
        let archived = Archived {
            id: id.to_owned(),
            heading: heading(&block).to_owned(),
        };
        Ok((
            format!("{}{block}{notes}{}", &text[..range.start], &text[range.end..]),
            archived,
        ))
    })
}

/// For blocks that were really moved.
pub fn receipt(moved: &[Archived], now: Timestamp) -> Option<Receipt> {
    let ids: Vec<&str> = moved.iter().map(|block| block.id.as_str()).collect();
    (!ids.is_empty()).then(|| Receipt::new(Operation::MemoryArchived, &ids, now).counting(ids.len()))
}
