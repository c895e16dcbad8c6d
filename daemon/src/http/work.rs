//! The routes behind Handover and Jobs.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use super::call::{Call, Id, Nothing, Page, Window};
use crate::app::Letter;
use crate::app::jobs::{Job, JobState};
use crate::app::reports::handover::{self, PacketView, RecentSession};
use crate::handover::packet::{DEFAULT_BUDGET, Packet};
use crate::receipts::{Operation, Receipt};
use crate::{harness, store};

pub fn sessions(call: &Call, window: Window) -> Result<Page<RecentSession>> {
    Ok(window.of(handover::recent(call.home(), call.project()?, window.reach())?))
}

pub fn packets(call: &Call, window: Window) -> Result<Page<PacketView>> {
    Ok(window.of(handover::packets(call.project()?)))
}

#[derive(Deserialize, TS)]
pub struct Transfer {
    agent: String,
    session: String,
    to: String,
}

fn packed(call: &Call, Transfer { agent, session, to }: Transfer) -> Result<Packet> {
    ensure!(
        harness::HOOKED_AGENTS.contains(&&*to),
        "hand over to one of {}",
        harness::HOOKED_AGENTS.join(", ")
    );
    let source = handover::source(call.home(), call.project()?, Some(&agent), Some(&session), &to)?;
    handover::packet(call.home(), call.project()?, &source, &to, DEFAULT_BUDGET)
}

pub fn preview(call: &Call, transfer: Transfer) -> Result<String> {
    Ok(packed(call, transfer)?.text("ID", &[], Some(usize::MAX)))
}

pub fn packet(call: &Call, Id { id }: Id) -> Result<String> {
    let (id, packet) = Packet::load(call.project()?, &id)?;
    Ok(packet.text(&id, &packet.drift(call.project()?)?, Some(usize::MAX)))
}

pub fn export(call: &Call, transfer: Transfer) -> Result<String> {
    let id = packed(call, transfer)?.save(call.project()?)?;
    call.engine.record_receipt(
        call.project()?,
        Receipt::new(Operation::CheckpointSaved, &["export", &id], Timestamp::now()),
    );
    Ok(id)
}

#[derive(Deserialize, TS)]
pub struct Import {
    id: String,
    allow_drift: bool,
}

pub fn import(call: &Call, Import { id, allow_drift }: Import) -> Result<()> {
    let (arrival, _) = handover::arrival(call.project()?, &id, None, None, allow_drift)?;
    let letter = Letter {
        checkpoint: None,
        import: Some(arrival),
        is_unseen: false,
    };
    call.engine
        .take_letter(call.project()?, letter, Timestamp::now())
        .map(drop)
}

pub fn jobs(call: &Call, _: Nothing) -> Result<Vec<JobState>> {
    let db = store::snapshot(call.home())?;
    Job::ALL.iter().map(|job| job.state(&db, call.project()?)).collect()
}

#[derive(Deserialize, TS)]
pub struct JobName {
    job: Job,
}

pub fn run_job(call: &Call, JobName { job }: JobName) -> Result<JobState> {
    job.run(&call.engine, call.worktree()?, Timestamp::now())
}
