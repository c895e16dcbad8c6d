//! What wolfd kept out of a project's contexts, and what it cost.

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use crate::estimates::{self, Figures};
use crate::project::Project;
use crate::store;

#[derive(Serialize)]
pub struct Report {
    /// Always "estimated": these are character counts, not a tokeniser's.
    pub basis: &'static str,
    pub families: Vec<Row>,
    /// Tokens kept out, less those injected and those fetched again. It can be negative.
    pub net: i64,
}

#[derive(Serialize)]
pub struct Row {
    pub family: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub net: i64,
}

pub fn report(home: &Home, project: &Project) -> Result<Report> {
    let rows = estimates::by_source(&store::snapshot(home)?, &project.id)?;
    let families: Vec<Row> =
        rows.into_iter().map(|(family, figures)| Row { family, figures, net: figures.net() }).collect();
    Ok(Report { basis: "estimated", net: families.iter().map(|row| row.net).sum(), families })
}
