//! The routes behind Jobs.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::jobs::{Job, JobState};
use crate::app::reports::jobs;
use crate::http::call::Call;
use crate::http::input::Nothing;

pub fn list(call: &Call, _: Nothing) -> Result<Vec<JobState>> {
    jobs::states(call.home(), call.project()?)
}

/// What is wrong with the file that holds the switches.
pub fn problem(call: &Call, _: Nothing) -> Result<Option<String>> {
    Ok(jobs::problem(call.project()?))
}

#[derive(Deserialize, TS)]
pub struct JobName {
    job: Job,
}

pub fn run(call: &Call, JobName { job }: JobName) -> Result<JobState> {
    job.run(&call.app.services, call.worktree()?, Timestamp::now())
}

#[derive(Deserialize, TS)]
pub struct JobSwitch {
    job: Job,
    is_on: bool,
}

pub fn switch(call: &Call, JobSwitch { job, is_on }: JobSwitch) -> Result<()> {
    job.enable(call.project()?, is_on)
}
