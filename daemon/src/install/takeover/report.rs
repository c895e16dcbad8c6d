//! What a takeover took, or would take.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::config;
use super::plan::Plan;
use super::records::{self, Taken};

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub taken: Taken,
    pub descriptions: usize,
    pub unused_config_keys: Vec<String>,
    pub notes: Vec<String>,
    /// `None` in a dry run.
    pub backup: Option<PathBuf>,
}

impl Report {
    pub fn of(root: &Path, plan: &Plan) -> Self {
        Self {
            taken: records::survey(root),
            descriptions: plan.descriptions,
            unused_config_keys: config::unused_keys(root),
            notes: plan.notes.clone(),
            backup: None,
        }
    }
}
