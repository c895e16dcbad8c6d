//! Tables, times and numbers, as a person reads them.

use comfy_table::{CellAlignment, Table, presets};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::text;
pub use crate::text::thousands;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// The columns after the first `text_columns` hold numbers.
pub fn table<const N: usize>(
    header: [&str; N],
    text_columns: usize,
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header);
    for row in rows {
        // A cell may come from a log or a cloned file, and must not steer the terminal.
        table.add_row(row.map(|cell| cell.replace(char::is_control, " ")));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        let alignment = if index < text_columns {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        };
        column.set_padding((0, 2));
        column.set_cell_alignment(alignment);
    }
    table.trim_fmt()
}

/// A titled table and a blank line. Empty without rows.
pub fn section<const N: usize>(
    title: &str,
    header: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> String {
    if rows.len() == 0 {
        return String::new();
    }
    format!("{title}\n{}\n\n", table(header, 1, rows))
}

pub fn ago(time: Timestamp) -> String {
    seconds_ago(Timestamp::now().duration_since(time).as_secs())
}

/// In the largest unit of which there are at least two.
fn seconds_ago(seconds: i64) -> String {
    for (length, unit) in [(DAY, "days"), (HOUR, "h"), (MINUTE, "min")] {
        if seconds >= 2 * length {
            return format!("{} {unit} ago", seconds / length);
        }
    }
    format!("{} s ago", seconds.max(0))
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%F %H:%M")
        .to_string()
}

/// An enum's variant, as JSON spells it.
pub fn word(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

/// A `+` marks a sum that leaves out something unpriced.
pub fn dollars(amount: Option<f64>, is_partial: bool) -> String {
    let Some(amount) = amount else {
        return if is_partial { "unpriced" } else { "-" }.to_owned();
    };
    let mark = if is_partial { "+" } else { "" };
    format!("{}{mark}", text::dollars(amount))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_takes_the_next_unit_at_two_of_it() {
        assert_eq!(
            [-5, 119, 120, 7199, 7200, 172_799, 172_800].map(seconds_ago),
            [
                "0 s ago",
                "119 s ago",
                "2 min ago",
                "119 min ago",
                "2 h ago",
                "47 h ago",
                "2 days ago"
            ]
        );
    }

    #[test]
    fn thousands_are_grouped_on_either_side_of_zero() {
        assert_eq!(
            [0, 999, -1000, 1_234_567].map(thousands),
            ["0", "999", "-1,000", "1,234,567"]
        );
    }

    #[test]
    fn a_small_cost_keeps_its_digits_and_an_unknown_one_is_never_zero() {
        assert_eq!(dollars(Some(0.0123), false), "$0.0123");
        assert_eq!(dollars(Some(12.5), true), "$12.50+");
        assert_eq!([dollars(None, true), dollars(None, false)], ["unpriced", "-"]);
    }

    #[test]
    fn a_table_aligns_numbers_right_and_shows_no_control_character() {
        let row = ["a\u{1b}b".to_owned(), "7".to_owned()];
        assert_eq!(table(["Name", "Count"], 1, [row]), "Name  Count\na b       7");
    }
}
