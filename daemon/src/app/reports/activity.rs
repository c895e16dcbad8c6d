//! What wolfd has done in a project. These are counts of work, never savings.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::{Home, Release};

use crate::install::upgrade::Update;
use crate::project::Project;
use crate::project::config::Visibility;
use crate::receipts::{self, Operation, Receipt};
use crate::store;

#[derive(Serialize, ts_rs::TS)]
pub struct Activity {
    pub counts: BTreeMap<Operation, u64>,
    /// The latest first.
    pub history: Vec<Action>,
    pub mode: Visibility,
    pub version: String,
    /// `None` while no newer release is known.
    pub update: Option<Update>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Action {
    #[serde(flatten)]
    pub receipt: Receipt,
    pub text: String,
}

pub fn activity(home: &Home, project: &Project) -> Result<Activity> {
    let state = receipts::stored(&store::snapshot(home)?, &project.id)?;
    let history = state
        .history
        .iter()
        .map(|&receipt| Action {
            receipt,
            text: receipt.text(),
        })
        .collect();
    Ok(Activity {
        counts: state.counts,
        history,
        mode: project.config().visibility(),
        version: Release::current().to_string(),
        update: Update::known(home),
    })
}
