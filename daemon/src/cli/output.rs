//! Printing, as text or as JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use serde::Serialize;

use super::Invocation;

pub fn print(text: impl AsRef<str>) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.as_ref().trim_end()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ReaderGone.into()),
        written => Ok(written?),
    }
}

/// Whoever read the output, such as `head`, has had enough. Unlike a broken pipe to the daemon, that is no failure.
#[derive(Debug)]
pub struct ReaderGone;

impl std::fmt::Display for ReaderGone {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("the output's reader has gone")
    }
}

impl std::error::Error for ReaderGone {}

impl Invocation {
    pub(super) fn show<T: Serialize>(&self, value: &T, as_text: impl FnOnce(&T) -> String) -> Result<()> {
        print(if self.json {
            serde_json::to_string_pretty(value)?
        } else {
            as_text(value)
        })
    }
}

/// The columns after the first `text_columns` hold numbers.
pub fn table<const N: usize>(
    header: [&str; N],
    text_columns: usize,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    let printable = |row: [String; N]| row.map(|cell| cell.replace(char::is_control, " "));
    table
        .load_preset(presets::NOTHING)
        .set_header(header)
        .add_rows(rows.map(printable));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < text_columns {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt()
}

pub fn ago(time: Timestamp) -> String {
    match Timestamp::now().duration_since(time).as_secs().max(0) {
        seconds @ ..120 => format!("{seconds} s ago"),
        seconds @ ..7200 => format!("{} min ago", seconds / 60),
        seconds @ ..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    }
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%F %H:%M")
        .to_string()
}

/// An enum's variant, as JSON spells it.
pub fn word(value: &impl Serialize) -> String {
    crate::text::json::string(&serde_json::json!(value)).to_owned()
}

pub fn thousands(number: i64) -> String {
    format!(
        "{}{}",
        if number < 0 { "-" } else { "" },
        indicatif::HumanCount(number.unsigned_abs())
    )
}

/// A `+` marks a sum that leaves out something unpriced.
pub fn dollars(amount: Option<f64>, is_partial: bool) -> String {
    match amount {
        Some(amount) => format!(
            "${amount:.*}{}",
            if amount < 0.1 { 4 } else { 2 },
            if is_partial { "+" } else { "" }
        ),
        None if is_partial => "unpriced".to_owned(),
        None => "-".to_owned(),
    }
}

pub fn failure_if(has_failed: bool) -> ExitCode {
    if has_failed {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}

/// It shows only on a terminal, and only for a long import.
pub fn import_progress() -> ProgressBar {
    let style = ProgressStyle::with_template("Importing logs {wide_bar} {pos}/{len}").expect("the template is valid");
    ProgressBar::no_length().with_style(style)
}
