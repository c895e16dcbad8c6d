//! The cost that an agent logged for a whole session, shared out among that session's requests.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use rusqlite::{Connection, Result, params};

use super::finding::{QUARTER_MICROS, SessionCost, Thread};
use super::model_names;
use super::tokens::Tokens;

/// An agent logs a cost of 0 where it knows no price.
pub fn is_known(dollars: f64) -> bool {
    dollars > 0.0 && dollars < 1e9
}

/// The sum only grows, so the largest is the latest.
pub fn record(db: &Connection, thread: &Thread, at: i64, cost: &SessionCost) -> Result<()> {
    if !is_known(cost.dollars) || !cost.tokens.is_plausible() {
        return Ok(());
    }
    let mut upsert = db.prepare_cached(
        "INSERT INTO session_costs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
         ON CONFLICT DO UPDATE SET
            at = ?4, dollars = ?5, input = ?6, cache_read = ?7, write_5m = ?8, write_1h = ?9, output = ?10
         WHERE ?5 > dollars",
    )?;
    let (agent, session, model) = (&thread.agent, &thread.session, model_names::plain(&cost.model));
    let [input, cache_read, write_5m, write_1h, output] = cost.tokens.counts();
    let dollars = cost.dollars;
    upsert.execute(params![
        agent, session, model, at, dollars, input, cache_read, write_5m, write_1h, output
    ])?;
    Ok(())
}

/// By the usual ratios of the rates. They only divide a known sum between days and subagents.
fn weight(tokens: &Tokens) -> f64 {
    const RATIOS: [f64; 5] = [1.0, 0.1, 1.25, 2.0, 5.0];
    let weighted = tokens.counts().into_iter().zip(RATIOS);
    weighted.map(|(count, ratio)| count as f64 * ratio).sum()
}

#[derive(Clone, Copy)]
struct Sharing {
    dollars_per_weight: f64,
    /// The quarter hour in which the agent logged its sum. Later requests are not in that.
    last_quarter: i64,
    /// Of that quarter hour's weight, the part that came before the sum.
    part_of_last_quarter: f64,
}

/// A slice's part of the agent's sum.
pub struct Share {
    pub dollars: f64,
    /// Some of the slice's requests came after the sum.
    pub is_partial: bool,
}

/// One model in one session.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub agent: String,
    pub session: String,
    pub model: String,
}

#[derive(Default)]
pub struct SessionCosts(HashMap<Subject, Option<Sharing>>);

impl SessionCosts {
    /// For these tokens, which were used in the quarter hour that holds `at`.
    pub fn share(&mut self, db: &Connection, subject: Subject, at: i64, tokens: &Tokens) -> Result<Option<Share>> {
        let sharing = match self.0.get(&subject) {
            Some(&known) => known,
            None => {
                let found = look_up(db, &subject)?;
                *self.0.entry(subject).or_insert(found)
            }
        };
        let Some(sharing) = sharing else { return Ok(None) };
        let part = match (at / QUARTER_MICROS).cmp(&sharing.last_quarter) {
            Ordering::Less => 1.0,
            Ordering::Equal => sharing.part_of_last_quarter,
            Ordering::Greater => 0.0,
        };
        Ok((part > 0.0).then(|| Share {
            dollars: sharing.dollars_per_weight * weight(tokens) * part,
            is_partial: part < 1.0,
        }))
    }
}

fn look_up(db: &Connection, subject: &Subject) -> Result<Option<Sharing>> {
    let mut select = db.prepare_cached(
        "SELECT model, at, dollars, input, cache_read, write_5m, write_1h, output
         FROM session_costs WHERE session = ? AND agent = ?",
    )?;
    let mut rows = select.query((&subject.session, &subject.agent))?;
    while let Some(row) = rows.next()? {
        let model: String = row.get("model")?;
        if model != model_names::plain(&subject.model) {
            continue;
        }
        let (logged_at, dollars): (i64, f64) = (row.get("at")?, row.get("dollars")?);
        let last_quarter = logged_at / QUARTER_MICROS;
        let quarter_start = last_quarter * QUARTER_MICROS;
        let weight_of = |times| weight_in_ledger(db, subject, &model, times);
        // A fork's sum is also for the tokens of its parent, and their share stays out.
        let whole = weight(&Tokens::from_row(row, 3)?).max(weight_of(0..=logged_at)?);
        let of_last_quarter = weight_of(quarter_start..=quarter_start + QUARTER_MICROS - 1)?;
        return Ok(Some(Sharing {
            dollars_per_weight: dollars / whole.max(f64::MIN_POSITIVE),
            last_quarter,
            part_of_last_quarter: weight_of(quarter_start..=logged_at)? / of_last_quarter.max(f64::MIN_POSITIVE),
        }));
    }
    Ok(None)
}

fn weight_in_ledger(db: &Connection, subject: &Subject, plain_model: &str, times: RangeInclusive<i64>) -> Result<f64> {
    let mut select = db.prepare_cached(
        "SELECT model, sum(input), sum(cache_read), sum(write_5m), sum(write_1h), sum(output)
         FROM threads CROSS JOIN requests ON thread = id
         WHERE session = ? AND agent = ? AND at BETWEEN ? AND ? GROUP BY model",
    )?;
    let mut rows = select.query((&subject.session, &subject.agent, times.start(), times.end()))?;
    let mut sum = 0.0;
    while let Some(row) = rows.next()? {
        if model_names::plain(row.get_ref(0)?.as_str()?) == plain_model {
            sum += weight(&Tokens::from_row(row, 1)?);
        }
    }
    Ok(sum)
}
