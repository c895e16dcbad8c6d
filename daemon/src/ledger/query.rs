//! Sums and sequences from the ledger.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;

use super::prices::{Prices, Rate};
use super::{QUARTER_MICROS, Tokens};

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
        let test = |number, column, value: &Option<String>| match value {
            // A session is the narrower index.
            Some(_) if column == "project" && self.session.is_some() => format!("+{column} = ?{number}"),
            Some(_) => format!("{column} = ?{number}"),
            None => format!("?{number} ISNULL"),
        };
        [
            test(1, "project", &self.project),
            test(2, "agent", &self.agent),
            test(3, "session", &self.session),
        ]
        .join(" AND ")
    }

    pub(super) fn parameters(&self) -> [&Option<String>; 3] {
        [&self.project, &self.agent, &self.session]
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
    /// A list-price equivalent of the priced requests. `None` if there are only unpriced ones.
    pub cost_usd: Option<f64>,
    /// The models, with their tiers, that `cost_usd` leaves out.
    pub unpriced: BTreeSet<String>,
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
    calls: i64,
    tokens: Tokens,
    cost: Option<f64>,
}

impl Totals {
    pub fn add(&mut self, slice: &Slice) {
        let Tokens {
            input,
            cache_read,
            write_5m,
            write_1h,
            output,
        } = slice.tokens;
        self.requests += slice.calls;
        self.input += input;
        self.cache_read += cache_read;
        self.cache_write += write_5m + write_1h;
        self.cache_write_1h += write_1h;
        self.output += output;
        match slice.cost {
            Some(cost) => *self.cost_usd.get_or_insert(0.0) += cost,
            None => {
                self.unpriced.insert(
                    format!("{} {}", slice.rate.model, slice.rate.tier)
                        .trim_end()
                        .to_owned(),
                );
            }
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
    let quarters = (
        since / QUARTER_MICROS,
        filter
            .until
            .map_or(i64::MAX, |time| time.as_microsecond() / QUARTER_MICROS),
    );
    let mut select = db.prepare_cached(&format!(
        "SELECT agent, session, subagent, project, root, model, tier, band, quarter, calls, input, cache_read, write_5m, write_1h, output
         FROM threads CROSS JOIN totals ON thread = id WHERE {} AND last_at >= ?4 AND quarter >= ?5 AND quarter < ?6",
        filter.threads()
    ))?;
    let [project, agent, session] = filter.parameters();
    let mut rows = select.query((project, agent, session, since, quarters.0, quarters.1))?;
    while let Some(row) = rows.next()? {
        let text = |column| anyhow::Ok(row.get_ref(column)?.as_str()?);
        let (rate, tokens) = (
            Rate {
                model: text(5)?,
                tier: text(6)?,
                band: row.get(7)?,
            },
            Tokens::from_row(row, 10)?,
        );
        take(&Slice {
            agent: text(0)?,
            session: text(1)?,
            subagent: text(2)?,
            project: text(3)?,
            root: text(4)?,
            at: Timestamp::from_microsecond(row.get::<_, i64>(8)? * QUARTER_MICROS)?,
            calls: row.get(9)?,
            cost: prices.cost(rate, &tokens),
            rate,
            tokens,
        });
    }
    Ok(())
}

pub fn totals(db: &Connection, prices: &Prices, filter: &Filter) -> Result<Totals> {
    let mut totals = Totals::default();
    slices(db, prices, filter, |slice| totals.add(slice))?;
    Ok(totals)
}

/// Agent, session and last request of a project's main conversations in the filter's dates, the latest first.
pub fn sessions(db: &Connection, filter: &Filter, offset: usize, limit: usize) -> Result<Vec<(String, String, i64)>> {
    let sql = "SELECT agent, session, last_at FROM threads WHERE project = ? AND subagent = '' AND last_at >= ? AND last_at < ?
               ORDER BY last_at DESC LIMIT ? OFFSET ?";
    let dates = (
        filter.since.map_or(1, Timestamp::as_microsecond),
        filter.until.map_or(i64::MAX, Timestamp::as_microsecond),
    );
    let row = (&filter.project, dates.0, dates.1, limit as i64, offset as i64);
    Ok(db
        .prepare(sql)?
        .query_map(row, |row| row.try_into())?
        .collect::<Result<_, _>>()?)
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
    let sql = format!("SELECT at FROM marks WHERE thread = ({thread}) AND kind = 'compaction' ORDER BY at");
    let compactions: Vec<i64> = db
        .prepare(&sql)?
        .query_map(filter.parameters(), |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let sql = format!(
        "SELECT key, at, (input + cache_read + write_5m + write_1h) / calls FROM requests
         WHERE thread = ({thread}) AND kind != 'compaction' ORDER BY at DESC LIMIT {limit}"
    );
    let rows: Vec<(i64, i64, i64)> = db
        .prepare(&sql)?
        .query_map(filter.parameters(), |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    let step = |(index, &(key, at, context)): (usize, &(i64, i64, i64))| {
        let before = rows.get(index + 1).map_or(at, |row| row.1);
        let follows_compaction = compactions.iter().any(|&time| before < time && time <= at);
        Ok(Step {
            key,
            at: Timestamp::from_microsecond(at)?,
            context,
            follows_compaction,
        })
    };
    rows.iter().enumerate().rev().map(step).collect()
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
        "SELECT agent, sum(kind = 'answer'), sum(kind = 'failure'), sum(kind = 'note'), sum(tokens)
         FROM threads CROSS JOIN marks ON thread = id WHERE project = ? GROUP BY agent",
    )?;
    let rows = select.query_map([project], |row| {
        let (agent, answers, failures, notes, note_tokens) = row.try_into()?;
        Ok((
            agent,
            Sightings {
                answers,
                failures,
                notes,
                note_tokens,
            },
        ))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Logs that were not read whole, in words.
pub fn gaps(db: &Connection) -> Result<Vec<String>> {
    let mut select = db.prepare("SELECT path, skipped, problem FROM logs WHERE skipped OR problem NOTNULL LIMIT 5")?;
    let rows = select.query_map([], |row| {
        let (path, skipped, problem): (String, u32, Option<String>) = row.try_into()?;
        Ok(match problem {
            Some(problem) => format!("{path} cannot be read: {problem}."),
            None => {
                format!(
                    "Skipped {} in {path}: damaged, or over 16 MiB.",
                    crate::text::count(skipped as usize, "line")
                )
            }
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
