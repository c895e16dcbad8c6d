//! The five-hour windows by which plans count. Each agent has its own, and they span every folder.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Result};

use super::finding::QUARTER_MICROS;
use super::query::Filter;

pub const LENGTH: SignedDuration = SignedDuration::from_hours(5);
const HOUR_MICROS: i64 = 4 * QUARTER_MICROS;

/// By agent: when each of its windows starts, in order.
#[derive(Default)]
pub struct Windows(BTreeMap<String, Vec<Timestamp>>);

impl Windows {
    pub fn of(db: &Connection) -> Result<Self> {
        let mut select =
            db.prepare("SELECT DISTINCT agent, quarter / 4 FROM threads CROSS JOIN totals ON thread = id ORDER BY 2")?;
        let mut windows = Self::default();
        for row in select.query_map([], |row| row.try_into())? {
            let (agent, hour): (String, i64) = row?;
            windows.add_hour(
                agent,
                Timestamp::from_microsecond(hour * HOUR_MICROS).unwrap_or_default(),
            );
        }
        Ok(windows)
    }

    /// A window starts with the hour of the first request that is in no earlier one.
    fn add_hour(&mut self, agent: String, hour: Timestamp) {
        let starts = self.0.entry(agent).or_default();
        if starts.last().is_none_or(|&last| hour.duration_since(last) >= LENGTH) {
            starts.push(hour);
        }
    }

    /// Of the agent's window that holds this time.
    pub fn start(&self, agent: &str, time: Timestamp) -> Option<Timestamp> {
        let starts = self.0.get(agent)?;
        let latest = starts[..starts.partition_point(|&start| start <= time)].last()?;
        (time.duration_since(*latest) < LENGTH).then_some(*latest)
    }

    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

pub fn first_request_at(db: &Connection, filter: &Filter) -> Result<Option<Timestamp>> {
    let sql = format!(
        "SELECT min(at) FROM threads CROSS JOIN requests ON thread = id
         WHERE {} AND last_at >= ?4 AND at >= ?4 AND at < ?5",
        filter.threads()
    );
    let micros: Option<i64> = db.query_row(&sql, filter.dated_parameters(), |row| row.get(0))?;
    Ok(micros.and_then(|micros| Timestamp::from_microsecond(micros).ok()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_lasts_five_hours_and_the_next_starts_only_with_a_request() {
        let hour = |number: i64| Timestamp::from_second(number * 3600).unwrap();
        let mut windows = Windows::default();
        for (agent, number) in [("a", 1), ("b", 3), ("a", 5), ("a", 6), ("a", 20)] {
            windows.add_hour(agent.to_owned(), hour(number));
        }
        let starts = [0, 5, 6, 10, 11, 24].map(|number| windows.start("a", hour(number)));
        assert_eq!(
            starts,
            [None, Some(1), Some(6), Some(6), None, Some(20)].map(|at| at.map(hour))
        );
        assert_eq!(windows.start("b", hour(7)), Some(hour(3)));
    }
}
