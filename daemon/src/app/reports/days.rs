//! Ranges of local days. Every view takes its dates from here.

use anyhow::Result;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan};
use serde::Serialize;

use crate::error::Error;
use crate::ledger::query::Filter;

pub const HOW_TO_WRITE: &str = "write the year first, as in 2026-12-01, or a span such as 7d";

/// A span of days ends with today, so `7d` starts six days ago. One of hours starts with the day that it reaches.
pub fn first_day(text: &str, now: DateTime) -> Option<Date> {
    let Some(span) = span(text) else {
        return written_date(text);
    };
    let is_of_days = span.get_hours() == 0 && span.get_minutes() == 0;
    if is_of_days {
        return Some(first_of_last(span, now.date()));
    }
    last_day(text, now)
}

/// The day that a span reaches back to, so from `14d` until `7d` is the week before `7d`.
pub fn last_day(text: &str, now: DateTime) -> Option<Date> {
    written_date(text).or_else(|| Some(now.checked_sub(span(text)?).ok()?.date()))
}

pub fn first_of_last(span: Span, today: Date) -> Date {
    today.saturating_sub(span).saturating_add(1.day()).min(today)
}

/// A range that a person can pick by its name. A missing day leaves that end open.
#[derive(Serialize, ts_rs::TS)]
pub struct ReadyRange {
    pub key: &'static str,
    pub label: &'static str,
    #[ts(as = "Option<String>")]
    pub since: Option<Date>,
    #[ts(as = "Option<String>")]
    pub until: Option<Date>,
}

pub fn ready_ranges(today: Date) -> Vec<ReadyRange> {
    let range = |key, label, since, until| ReadyRange {
        key,
        label,
        since: Some(since),
        until: Some(until),
    };
    let end_of_last_month = today.first_of_month().saturating_sub(1.day());
    vec![
        range("today", "Today", today, today),
        range("7d", "7 days", first_of_last(7.days(), today), today),
        range("30d", "30 days", first_of_last(30.days(), today), today),
        range("month", "This month", today.first_of_month(), today),
        range(
            "last-month",
            "Last month",
            end_of_last_month.first_of_month(),
            end_of_last_month,
        ),
        ReadyRange {
            key: "all",
            label: "All time",
            since: None,
            until: None,
        },
    ]
}

fn written_date(text: &str) -> Option<Date> {
    text.replace(['/', '.'], "-").parse().ok()
}

fn span(text: &str) -> Option<Span> {
    text.parse::<Span>().ok().map(Span::abs)
}

/// From the start of one local day to the end of another.
pub fn dated(mut filter: Filter, first: Option<Date>, last: Option<Date>, zone: &TimeZone) -> Result<Filter> {
    if let (Some(first), Some(last)) = (first, last)
        && first > last
    {
        return Err(Error::usage("the first day is after the last").hint("Swap them").into());
    }
    if let Some(last) = last {
        filter.until = Some(start_of(last.tomorrow()?, zone)?);
    }
    if let Some(first) = first {
        filter.since = Some(start_of(first, zone)?);
    }
    Ok(filter)
}

pub fn start_of(day: Date, zone: &TimeZone) -> Result<Timestamp> {
    Ok(day.to_zoned_datetime(zone.clone())?.timestamp())
}

pub fn monday_of(day: Date) -> Date {
    day.saturating_sub(day.weekday().to_monday_zero_offset().days())
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::error::{Kind, kind_of};

    #[test]
    fn a_day_is_a_date_with_the_year_first_or_a_span_that_ends_with_today() {
        let read = |text| first_day(text, date(2026, 3, 31).at(9, 0, 0, 0));
        for text in ["2026-03-01", "2026/03/01", "2026.03.01", "20260301", "31d", "1mo"] {
            assert_eq!(read(text), Some(date(2026, 3, 1)), "{text}");
        }
        assert_eq!(["7d", "1w"].map(read), [Some(date(2026, 3, 25)); 2]);
        assert_eq!(["10h", "24h"].map(read), [Some(date(2026, 3, 30)); 2]);
        assert_eq!(["1d", "0d", "5h"].map(read), [Some(date(2026, 3, 31)); 3]);
        assert_eq!(["03/01/2026", "2026-02-30", "soon", ""].map(read), [None; 4]);
    }

    #[test]
    fn until_a_span_ends_just_before_since_that_span_starts() {
        assert_eq!(
            last_day("7d", date(2026, 3, 31).at(9, 0, 0, 0)),
            Some(date(2026, 3, 24))
        );
    }

    #[test]
    fn a_range_ends_with_its_last_local_day_even_as_the_clocks_change() {
        let new_york = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let day = Some(date(2026, 11, 1));
        let filter = dated(Filter::default(), day, day, &new_york).unwrap();
        assert_eq!(filter.since.unwrap().to_string(), "2026-11-01T04:00:00Z");
        assert_eq!(filter.until.unwrap().to_string(), "2026-11-02T05:00:00Z");
    }

    #[test]
    fn a_range_may_be_open_but_not_backwards() {
        let (earlier, later) = (Some(date(2026, 12, 1)), Some(date(2026, 12, 2)));
        assert_eq!(
            dated(Filter::default(), later, None, &TimeZone::UTC).unwrap().until,
            None
        );
        let refusal = dated(Filter::default(), later, earlier, &TimeZone::UTC).err().unwrap();
        assert_eq!(kind_of(&refusal), Kind::Usage);
    }

    #[test]
    fn a_ready_range_is_the_span_or_the_month_that_it_names() {
        let now = date(2028, 3, 31).at(9, 0, 0, 0);
        let days_of = |key| {
            let range = ready_ranges(now.date()).into_iter().find(|range| range.key == key);
            range.map(|range| [range.since, range.until]).unwrap()
        };
        for span in ["7d", "30d"] {
            assert_eq!(days_of(span), [first_day(span, now), Some(now.date())]);
        }
        assert_eq!(days_of("month"), [date(2028, 3, 1), now.date()].map(Some));
        assert_eq!(days_of("last-month"), [date(2028, 2, 1), date(2028, 2, 29)].map(Some));
        assert_eq!(days_of("all"), [None, None]);
    }

    #[test]
    fn a_week_starts_on_monday_even_in_the_year_before() {
        assert_eq!(monday_of(date(2027, 1, 3)), date(2026, 12, 28));
        assert_eq!(monday_of(date(2027, 1, 4)), date(2027, 1, 4));
    }
}
