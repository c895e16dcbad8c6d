//! The daemon's log: a week of daily files, each of bounded length.

use parking_lot::Mutex;
use tracing::Level;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::fmt::writer::MakeWriterExt;
use wolf_protocol::Home;

use crate::app::reports;
use crate::text;

const DAYS: usize = 7;
/// A fault that repeats with every event must not fill the disk.
const MOST_LINES_A_DAY: u32 = 2000;

/// A daemon that cannot log still serves.
pub fn start(home: &Home) {
    if let Err(error) = log_to_files(home) {
        eprintln!("wolfd: there will be no log: {error:#}");
    }
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{}", text::clip(&panic.to_string(), 400))
    }));
}

/// For a child of the daemon or of wolfctl. Its stderr may be a person's terminal, so a log that cannot be written,
/// as in a sandbox, goes unmentioned.
pub fn join(home: &Home) {
    if reports::log_dir(home).exists() {
        let _ = log_to_files(home);
    }
}

fn log_to_files(home: &Home) -> anyhow::Result<()> {
    let folder = reports::log_dir(home);
    std::fs::create_dir_all(&folder)?;
    let files = Builder::new()
        .rotation(Rotation::DAILY)
        .max_log_files(DAYS)
        .filename_prefix("wolfd")
        .filename_suffix("log")
        .build(folder)?;
    // Only a daemon that is started by hand can have this variable.
    let level = std::env::var("WOLF_LOG").ok().and_then(|name| name.parse().ok());
    let allowance = Mutex::new(Allowance::default());
    let has_room = move |_: &tracing::Metadata| {
        let today = jiff::Timestamp::now().as_second() / 86_400;
        level.is_some() || allowance.lock().take_line(today)
    };
    tracing_subscriber::fmt()
        .with_max_level(level.unwrap_or(Level::INFO))
        .with_writer(files.with_filter(has_room))
        .with_target(false)
        .log_internal_errors(false)
        .init();
    Ok(())
}

#[derive(Default)]
struct Allowance {
    day: i64,
    lines: u32,
}

impl Allowance {
    fn take_line(&mut self, today: i64) -> bool {
        if self.day != today {
            *self = Self { day: today, lines: 0 };
        }
        self.lines = self.lines.saturating_add(1);
        self.lines <= MOST_LINES_A_DAY
    }
}
