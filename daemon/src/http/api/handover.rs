//! The routes behind Handover.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::handoffs::HandoffRequest;
use crate::app::reports::packets::{self, Import, PacketState, PacketView};
use crate::app::reports::sessions::{self, RecentSession, Wanted};
use crate::app::reports::status::{self, Reception};
use crate::handover::arrivals;
use crate::handover::packet::{DEFAULT_BUDGET, Packet};
use crate::http::call::Call;
use crate::http::input::{Id, Nothing};
use crate::http::paging::{Page, Window};
use crate::http::sorting::{Column, Key, Sortable};

impl Sortable for RecentSession {
    const COLUMNS: &'static [Column<Self>] = &[
        ("session", |row| Some(Key::text(&format!("{} {}", row.agent, row.id)))),
        ("objective", |row| known_text(&row.objective)),
        ("last_at", |row| Some(Key::Time(row.last_at))),
        ("status", |row| Some(Key::text(row.status))),
    ];
}

impl Sortable for PacketView {
    const COLUMNS: &'static [Column<Self>] = &[
        ("id", |row| Some(Key::text(&row.id))),
        ("objective", |row| known_text(&row.objective)),
        ("from", |row| known_text(&row.from)),
        ("to", |row| known_text(row.receiver())),
        ("created_at", |row| row.created_at.parse().ok().map(Key::Time)),
        ("status", |row| Some(Key::text(row.status.name()))),
    ];
}

fn known_text(text: &str) -> Option<Key> {
    (!text.is_empty()).then(|| Key::text(text))
}

pub fn sessions(call: &Call, window: Window) -> Result<Page<RecentSession>> {
    let latest_first = sessions::with_contents(call.home(), call.project()?)?;
    match window.sort {
        // Only the logs up to this page are read.
        None => Ok(window.cut(latest_first)),
        Some(_) => window.sort_and_cut(latest_first.collect()),
    }
}

pub fn packets(call: &Call, window: Window) -> Result<Page<PacketView>> {
    window.sort_and_cut(packets::all(call.home(), call.project()?)?)
}

pub fn status(call: &Call, Id { id }: Id) -> Result<PacketState> {
    packets::state(call.home(), call.project()?, &id)
}

pub fn reception(call: &Call, _: Nothing) -> Result<Reception> {
    status::reception(call.home(), call.project()?, Timestamp::now())
}

pub fn packet(call: &Call, Id { id }: Id) -> Result<String> {
    Ok(packets::inspect(call.project()?, &id)?.text)
}

/// Which session goes to which agent.
#[derive(Deserialize, TS)]
pub struct Transfer {
    agent: String,
    session: String,
    to: String,
}

fn pack(call: &Call, transfer: &Transfer) -> Result<Packet> {
    packets::ensure_can_receive(&transfer.to)?;
    let (home, project) = (call.home(), call.project()?);
    let wanted = Wanted {
        agent: Some(&transfer.agent),
        session: Some(&transfer.session),
        receiver: Some(&transfer.to),
    };
    let source = sessions::choose(home, project, wanted)?;
    packets::pack(home, project, &source, &transfer.to, DEFAULT_BUDGET)
}

pub fn preview(call: &Call, transfer: Transfer) -> Result<String> {
    Ok(packets::preview(&pack(call, &transfer)?))
}

pub fn export(call: &Call, transfer: Transfer) -> Result<String> {
    let id = pack(call, &transfer)?.save(call.project()?)?;
    call.app
        .services
        .record_receipt(call.project()?, packets::export_receipt(&id));
    Ok(id)
}

#[derive(Deserialize, TS)]
pub struct PacketImport {
    id: String,
    allow_drift: bool,
}

/// Returns what becomes of the packets that were already waiting.
pub fn import(call: &Call, PacketImport { id, allow_drift }: PacketImport) -> Result<Vec<String>> {
    let import = Import {
        id: &id,
        agent: None,
        session: None,
        allow_drift,
    };
    let checked = packets::check_import(call.home(), call.project()?, &import)?;
    let others = checked.fate_of_others();
    let request = HandoffRequest {
        checkpoint: None,
        import: Some(checked.arrival),
        is_unseen: false,
    };
    crate::app::handoffs::apply(&call.app.services, call.project()?, request, Timestamp::now())?;
    Ok(others)
}

pub fn cancel(call: &Call, Id { id }: Id) -> Result<()> {
    let project = call.project()?;
    let packet = packets::waiting_id(call.home(), project, &id)?;
    let now = Timestamp::now().as_microsecond();
    arrivals::cancel(&call.app.services.store, project, Some(packet), now)
}
