//! What we kept out of context and what we put in, in tokens estimated from character counts.

use std::collections::{BTreeMap, HashMap};

use rusqlite::{Connection, Result, params};
use serde::Serialize;

use crate::store::Store;

#[derive(Clone, Copy, Debug, Default, Serialize, ts_rs::TS)]
pub struct Figures {
    /// Results whose fate is known.
    pub results: i64,
    /// Those of them that reached the model in our shorter form.
    pub condensed: i64,
    /// Replacements that were sent but not seen to arrive. They count as no saving.
    pub unconfirmed: i64,
    /// What the agent would have shown the model.
    pub baseline: i64,
    pub entered: i64,
    pub injected: i64,
    /// What the model fetched again after getting less.
    pub refetched: i64,
}

impl Figures {
    /// A result that reached the model as it was.
    pub fn of_whole_result(tokens: i64) -> Self {
        Self {
            results: 1,
            baseline: tokens,
            entered: tokens,
            ..Self::default()
        }
    }

    pub fn of_refetch(tokens: i64) -> Self {
        Self {
            refetched: tokens,
            ..Self::default()
        }
    }

    pub fn net(&self) -> i64 {
        self.baseline - self.entered - self.injected - self.refetched
    }
}

#[derive(Clone, Debug)]
pub struct Account {
    pub project: String,
    pub agent: &'static str,
    pub session: String,
}

pub fn add(store: &Store, account: &Account, source: &'static str, figures: Figures) {
    let Account {
        project,
        agent,
        session,
    } = account.clone();
    store.writer.queue(move |db| {
        let Figures { results, condensed, unconfirmed, baseline, entered, injected, refetched } = figures;
        db.prepare_cached(
            "INSERT INTO estimates VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
             ON CONFLICT DO UPDATE SET results = results + ?5, condensed = condensed + ?6, unconfirmed = unconfirmed + ?7,
                 baseline = baseline + ?8, entered = entered + ?9, injected = injected + ?10, refetched = refetched + ?11",
        )?
        .execute(params![project, agent, session, source, results, condensed, unconfirmed, baseline, entered, injected, refetched])
        .map(drop)
    });
}

/// Of every project, if none is given.
pub fn by_source(db: &Connection, project: Option<&str>) -> Result<Vec<(String, Figures)>> {
    db.prepare(&format!(
        "SELECT source, sum(results), sum(condensed), sum(unconfirmed), sum(baseline), sum(entered), sum(injected), sum(refetched)
         FROM estimates WHERE {} GROUP BY source ORDER BY sum(baseline) DESC, source",
        in_project(project)
    ))?
    .query_map([project], |row| {
        let (source, results, condensed, unconfirmed, baseline, entered, injected, refetched) = row.try_into()?;
        Ok((source, Figures { results, condensed, unconfirmed, baseline, entered, injected, refetched }))
    })?
    .collect()
}

pub fn net_of_session(db: &Connection, project: &str, agent: &str, session: &str) -> Result<i64> {
    let sql = "SELECT ifnull(sum(baseline - entered - injected - refetched), 0) FROM estimates WHERE project = ? AND agent = ? AND session = ?";
    db.prepare_cached(sql)?
        .query_row([project, agent, session], |row| row.get(0))
}

/// By agent and session. Of every project, if none is given.
pub fn net_by_session(db: &Connection, project: Option<&str>) -> Result<HashMap<(String, String), i64>> {
    let mut select = db.prepare(&format!(
        "SELECT agent, session, sum(baseline - entered - injected - refetched) FROM estimates
         WHERE {} GROUP BY agent, session",
        in_project(project)
    ))?;
    let rows = select.query_map([project], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?;
    rows.collect()
}

/// A condition that takes the project as its parameter.
fn in_project(project: Option<&str>) -> &'static str {
    if project.is_some() { "project = ?" } else { "? ISNULL" }
}

/// By agent.
pub fn injected(db: &Connection, project: &str) -> Result<BTreeMap<String, i64>> {
    let sql = "SELECT agent, sum(injected) FROM estimates WHERE project = ? GROUP BY agent";
    db.prepare(sql)?.query_map([project], |row| row.try_into())?.collect()
}
