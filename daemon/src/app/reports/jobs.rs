//! When each job ran, and when it will again.

use anyhow::Result;
use jiff::Timestamp;
use wolf_protocol::Home;

pub use crate::app::job_switches::problem;
use crate::app::jobs::{Job, JobState};
use crate::project::Project;
use crate::project::personal::Personal;
use crate::store;

pub fn states(home: &Home, project: &Project) -> Result<Vec<JobState>> {
    let db = store::snapshot(home)?;
    let is_off = Personal::new(home).pauses().is_off(&project.id, Timestamp::now());
    Job::ALL.iter().map(|job| job.state(&db, project, is_off)).collect()
}
