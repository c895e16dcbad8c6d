//! Sums and sequences from the ledger.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Params, Row};
use serde::Serialize;

use super::agent_costs::{SessionCosts, Subject};
use super::finding::QUARTER_MICROS;
use super::prices::{Missing, Prices, Rate};
use super::tokens::Tokens;
use crate::text;

#[derive(Clone, Default)]
pub struct Filter {
    /// `None` is every folder, enrolled or not.
    pub project: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub since: Option<Timestamp>,
    /// Exclusive.
    pub until: Option<Timestamp>,
}

impl Filter {
    /// A condition on `threads`, over [`Self::parameters`].
    pub(super) fn threads(&self) -> String {
        // A statement must use each of its parameters, so one that is not given is tested for that.
        let project = match (&self.project, &self.session) {
            (None, _) => "?1 ISNULL",
            (Some(_), None) => "project = ?1",
            // The plus keeps SQLite off the index of projects, because that of sessions is narrower.
            (Some(_), Some(_)) => "+project = ?1",
        };
        let agent = if self.agent.is_some() {
            "agent = ?2"
        } else {
            "?2 ISNULL"
        };
        let session = if self.session.is_some() {
            "session = ?3"
        } else {
            "?3 ISNULL"
        };
        format!("{project} AND {agent} AND {session}")
    }

    pub(super) fn parameters(&self) -> [&Option<String>; 3] {
        [&self.project, &self.agent, &self.session]
    }

    /// The same, and then the dates in microseconds, as `?4` and `?5`.
    pub(super) fn dated_parameters(&self) -> impl Params {
        let since = self.since.map_or(0, Timestamp::as_microsecond);
        let until = self.until.map_or(i64::MAX, Timestamp::as_microsecond);
        (&self.project, &self.agent, &self.session, since, until)
    }

    pub fn allows_agent(&self, agent: &str) -> bool {
        self.agent.as_deref().is_none_or(|only| only == agent)
    }

    pub fn has_dates(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }
}

/// Measured. The four counts are disjoint, and reasoning is inside `output`.
#[derive(Clone, Debug, Default, Serialize, ts_rs::TS)]
pub struct Totals {
    pub requests: i64,
    pub input: i64,
    pub cache_read: i64,
    pub cache_write: i64,
    pub output: i64,
    /// The part of `cache_write` that was kept for an hour.
    pub cache_write_1h: i64,
    /// Of the priced requests: a list-price equivalent, and `agent_cost_usd`. `None` if there are only unpriced ones.
    pub cost_usd: Option<f64>,
    /// The models, with their tiers, that `cost_usd` leaves out.
    pub unpriced: BTreeSet<String>,
    /// The part of `cost_usd` that is an agent's own figure, for models without a list price.
    pub agent_cost_usd: Option<f64>,
    /// Those models, with their tiers.
    pub agent_priced: BTreeSet<String>,
}

/// In US dollars.
pub enum Cost {
    Listed(f64),
    /// There is no list price, and this is what the agent logged.
    Agents(f64),
    /// The same, for only the first of the requests.
    PartlyAgents(f64, Vec<Missing>),
    Unpriced(Vec<Missing>),
}

impl Cost {
    /// Empty if all of it has a price.
    pub fn missing(&self) -> &[Missing] {
        match self {
            Self::Listed(_) | Self::Agents(_) => &[],
            Self::PartlyAgents(_, missing) | Self::Unpriced(missing) => missing,
        }
    }
}

/// One thread's use of one model at one price, in one quarter hour.
pub struct Slice<'a> {
    pub agent: &'a str,
    pub session: &'a str,
    pub subagent: &'a str,
    pub project: &'a str,
    pub root: &'a str,
    pub at: Timestamp,
    pub rate: Rate<'a>,
    pub calls: i64,
    pub tokens: Tokens,
    pub cost: Cost,
    /// The smallest context of its thread's turns, less its first prompt. 0 for an agent that logs only sums.
    pub opening: i64,
    /// Estimated: the tokens of long results that it sent again.
    pub resent: i64,
}

impl<'a> Slice<'a> {
    fn from_row(row: &'a Row, prices: &Prices) -> Result<Self> {
        let text = |column| anyhow::Ok(row.get_ref(column)?.as_str()?);
        let rate = Rate {
            model: text(5)?,
            tier: text(6)?,
            band: row.get(7)?,
        };
        let quarter: i64 = row.get(8)?;
        let tokens = Tokens::from_row(row, 10)?;
        let cost = match (prices.cost_or_missing(rate, &tokens), row.get(15)?) {
            (Ok(dollars), _) => Cost::Listed(dollars),
            (Err(_), Some(dollars)) => Cost::Agents(dollars),
            (Err(missing), None) => Cost::Unpriced(missing),
        };
        Ok(Self {
            agent: text(0)?,
            session: text(1)?,
            subagent: text(2)?,
            project: text(3)?,
            root: text(4)?,
            at: Timestamp::from_microsecond(quarter * QUARTER_MICROS)?,
            rate,
            calls: row.get(9)?,
            tokens,
            cost,
            opening: row.get(16)?,
            resent: row.get(17)?,
        })
    }

    pub fn model_and_tier(&self) -> String {
        format!("{} {}", self.rate.model, self.rate.tier).trim_end().to_owned()
    }

    fn take_share_of_session_cost(&mut self, db: &Connection, costs: &mut SessionCosts) -> Result<()> {
        let subject = Subject {
            agent: self.agent.to_owned(),
            session: self.session.to_owned(),
            model: self.rate.model.to_owned(),
        };
        match costs.share(db, subject, self.at.as_microsecond(), &self.tokens)? {
            Some(share) if share.is_partial => {
                self.cost = Cost::PartlyAgents(share.dollars, self.cost.missing().into())
            }
            Some(share) => self.cost = Cost::Agents(share.dollars),
            None => {}
        }
        Ok(())
    }
}

impl Totals {
    pub fn add(&mut self, slice: &Slice) {
        let tokens = &slice.tokens;
        self.requests += slice.calls;
        self.input += tokens.input;
        self.cache_read += tokens.cache_read;
        self.cache_write += tokens.write_5m + tokens.write_1h;
        self.cache_write_1h += tokens.write_1h;
        self.output += tokens.output;
        match slice.cost {
            Cost::Listed(dollars) => *self.cost_usd.get_or_insert(0.0) += dollars,
            Cost::Agents(dollars) | Cost::PartlyAgents(dollars, _) => {
                *self.cost_usd.get_or_insert(0.0) += dollars;
                *self.agent_cost_usd.get_or_insert(0.0) += dollars;
                self.agent_priced.insert(slice.model_and_tier());
            }
            Cost::Unpriced(_) => {}
        }
        if !slice.cost.missing().is_empty() {
            self.unpriced.insert(slice.model_and_tier());
        }
    }

    /// For ranking: by cost, and by size among those without a price.
    pub fn weight(&self) -> (i64, i64) {
        ((self.cost_usd.unwrap_or(0.0) * 1e6) as i64, self.context())
    }

    /// All that the model was given.
    pub fn context(&self) -> i64 {
        self.input + self.cache_read + self.cache_write
    }
}

pub fn slices(db: &Connection, prices: &Prices, filter: &Filter, mut take: impl FnMut(&Slice)) -> Result<()> {
    let since = filter.since.map_or(0, Timestamp::as_microsecond);
    let first_quarter = since / QUARTER_MICROS;
    let end_quarter = filter
        .until
        .map_or(i64::MAX, |time| time.as_microsecond() / QUARTER_MICROS);
    let mut select = db.prepare_cached(&format!(
        "SELECT agent, session, subagent, project, root,
            model, tier, band, quarter, calls,
            input, cache_read, write_5m, write_1h, output, agent_cost, opening, resent
         FROM threads CROSS JOIN totals ON thread = id
         WHERE {} AND last_at >= ?4 AND quarter >= ?5 AND quarter < ?6",
        filter.threads()
    ))?;
    let [project, agent, session] = filter.parameters();
    let mut rows = select.query((project, agent, session, since, first_quarter, end_quarter))?;
    let mut session_costs = SessionCosts::default();
    while let Some(row) = rows.next()? {
        let mut slice = Slice::from_row(row, prices)?;
        if matches!(slice.cost, Cost::Unpriced(_)) {
            slice.take_share_of_session_cost(db, &mut session_costs)?;
        }
        take(&slice);
    }
    Ok(())
}

pub fn totals(db: &Connection, prices: &Prices, filter: &Filter) -> Result<Totals> {
    let mut totals = Totals::default();
    slices(db, prices, filter, |slice| totals.add(slice))?;
    Ok(totals)
}

/// Whether any of a project's main conversations has made a request since then.
pub fn has_session_since(db: &Connection, project: &str, since: Timestamp) -> Result<bool> {
    let mut select = db.prepare("SELECT 1 FROM threads WHERE project = ? AND subagent = '' AND last_at >= ?")?;
    Ok(select.exists((project, since.as_microsecond()))?)
}

#[derive(Serialize, ts_rs::TS)]
pub struct Step {
    #[serde(skip)]
    pub key: i64,
    #[ts(as = "String")]
    pub at: Timestamp,
    /// For an agent that logs only whole turns, the mean over the turn.
    pub context: i64,
    pub follows_compaction: bool,
}

/// The latest requests of one session's main conversation, oldest first.
pub fn steps(db: &Connection, filter: &Filter, limit: usize) -> Result<Vec<Step>> {
    let thread = format!("SELECT id FROM threads WHERE {} AND subagent = ''", filter.threads());
    let mut select = db.prepare(&format!(
        "SELECT key, at, (input + cache_read + write_5m + write_1h) / calls FROM requests
         WHERE thread = ({thread}) AND kind NOT IN ('compaction', 'side')
         ORDER BY at DESC LIMIT {limit}"
    ))?;
    let mut rows = select.query(filter.parameters())?;
    let mut steps = Vec::new();
    while let Some(row) = rows.next()? {
        steps.push(Step {
            key: row.get(0)?,
            at: Timestamp::from_microsecond(row.get(1)?)?,
            context: row.get(2)?,
            follows_compaction: false,
        });
    }
    steps.reverse();

    let mut select = db.prepare(&format!(
        "SELECT at FROM marks WHERE thread = ({thread}) AND kind = 'compaction'"
    ))?;
    for compacted_at in select.query_map(filter.parameters(), |row| row.get(0))? {
        mark_compaction(&mut steps, compacted_at?);
    }
    Ok(steps)
}

/// On the first step that is not earlier, unless that is the very first, which follows nothing.
fn mark_compaction(steps: &mut [Step], micros: i64) {
    let next = steps.partition_point(|step| step.at.as_microsecond() < micros);
    if next > 0 && next < steps.len() {
        steps[next].follows_compaction = true;
    }
}

/// What an agent's logs show of our hooks. They leave out every hook that said nothing.
#[derive(Clone, Copy, Default, Serialize, ts_rs::TS)]
pub struct Sightings {
    pub answers: i64,
    pub failures: i64,
    pub notes: i64,
    pub note_tokens: i64,
}

/// By agent.
pub fn sightings(db: &Connection, project: &str) -> Result<BTreeMap<String, Sightings>> {
    let mut select = db.prepare(
        "SELECT agent, sum(kind = 'answer'), sum(kind = 'failure'), sum(kind = 'note'),
            sum(iif(kind = 'note', tokens, 0))
         FROM threads CROSS JOIN marks ON thread = id WHERE project = ? GROUP BY agent",
    )?;
    let mut rows = select.query([project])?;
    let mut by_agent = BTreeMap::new();
    while let Some(row) = rows.next()? {
        let sightings = Sightings {
            answers: row.get(1)?,
            failures: row.get(2)?,
            notes: row.get(3)?,
            note_tokens: row.get(4)?,
        };
        by_agent.insert(row.get(0)?, sightings);
    }
    Ok(by_agent)
}

/// Logs that were not read whole, in words.
pub fn gaps(db: &Connection) -> Result<Vec<String>> {
    let mut select = db.prepare("SELECT path, skipped, problem FROM logs WHERE skipped OR problem NOTNULL LIMIT 5")?;
    let mut rows = select.query([])?;
    let mut gaps = Vec::new();
    while let Some(row) = rows.next()? {
        let path: String = row.get(0)?;
        let skipped = text::count(row.get::<_, u32>(1)? as usize, "line");
        gaps.push(match row.get::<_, Option<String>>(2)? {
            Some(problem) => format!("{path} cannot be read: {problem}."),
            None => format!("Skipped {skipped} in {path}: damaged, or over 16 MiB."),
        });
    }
    Ok(gaps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compaction_marks_the_step_after_it_but_never_the_first() {
        let mut steps = [10, 20, 30].map(|micros| Step {
            key: micros,
            at: Timestamp::from_microsecond(micros).unwrap(),
            context: 0,
            follows_compaction: false,
        });
        for micros in [5, 20, 35] {
            mark_compaction(&mut steps, micros);
        }
        assert_eq!(steps.map(|step| step.follows_compaction), [false, true, false]);
    }
}
