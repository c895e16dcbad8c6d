//! The routes behind Memory's session log.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::reports::journal::{self, Block, Line};
use crate::http::call::Call;
use crate::http::input::{Id, Nothing};
use crate::http::paging::{Page, Window};
use crate::memory::{archive, journal_edits};

pub fn blocks(call: &Call, window: Window) -> Result<Page<Block>> {
    Ok(window.cut(journal::blocks(call.project()?, window.items_needed())?))
}

#[derive(Deserialize, TS)]
pub struct NewLine {
    summary: String,
    files: String,
    outcome: String,
}

/// Gives a remark on anything that was not written as it was typed.
pub fn log(call: &Call, new: NewLine) -> Result<String> {
    let line = Line {
        summary: &new.summary,
        files: &new.files,
        outcome: &new.outcome,
    };
    catch_up(call)?;
    Ok(journal::log(call.home(), call.project()?, None, line)?
        .remark
        .to_owned())
}

#[derive(Deserialize, TS)]
pub struct BlockEdit {
    id: String,
    body: String,
}

pub fn edit(call: &Call, edit: BlockEdit) -> Result<()> {
    journal_edits::replace_body(call.project()?, &edit.id, &edit.body)
}

pub fn remove(call: &Call, Id { id }: Id) -> Result<()> {
    journal_edits::remove(call.project()?, &id)
}

pub fn days_kept(call: &Call, _: Nothing) -> Result<u16> {
    Ok(journal::days_kept(call.project()?))
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Archiving {
    days: Option<u16>,
}

/// Gives the number of sessions that were moved.
pub fn archive(call: &Call, Archiving { days }: Archiving) -> Result<usize> {
    let (project, now) = (call.project()?, Timestamp::now());
    catch_up(call)?;
    let moved = journal::archive(call.home(), project, days, now, false)?;
    if let Some(receipt) = archive::receipt(&moved, now) {
        call.app.services.record_receipt(project, receipt);
    }
    Ok(moved.len())
}

/// Which sessions are active, and which is the latest, is read from the database.
fn catch_up(call: &Call) -> Result<()> {
    call.app.catch_up();
    call.app.services.store.writer.commit()
}

pub fn restore(call: &Call, Id { id }: Id) -> Result<()> {
    archive::restore(call.project()?, &id)?;
    Ok(())
}
