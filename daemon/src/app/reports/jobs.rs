//! When each job ran, and when it will again.

use anyhow::Result;
use wolf_protocol::Home;

use crate::app::jobs::{Job, JobState};
use crate::project::Project;
use crate::store;

pub fn states(home: &Home, project: &Project) -> Result<Vec<JobState>> {
    let db = store::snapshot(home)?;
    Job::ALL.iter().map(|job| job.state(&db, project)).collect()
}
