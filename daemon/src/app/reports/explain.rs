//! What wolfd did with a project's latest events.

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use crate::project::Project;
use crate::records::decisions::{self, Decision};
use crate::store;

#[derive(Serialize)]
pub struct Explanation {
    /// The latest first.
    pub decisions: Vec<Decision>,
}

pub fn explain(home: &Home, project: &Project, last: u32) -> Result<Explanation> {
    Ok(Explanation {
        decisions: decisions::latest(&store::snapshot(home)?, &project.id, last)?,
    })
}
