//! The daemon's log: a week of daily files, each of bounded length.

use parking_lot::Mutex;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::fmt::writer::MakeWriterExt;
use wolf_protocol::Home;

use crate::app::reports;

const DAYS: usize = 7;
/// A fault that repeats with every event must not fill the disk.
const MOST_LINES_A_DAY: u32 = 2000;

/// A daemon that cannot log still serves.
pub fn start(home: &Home) {
    let _ = std::fs::create_dir_all(reports::log_dir(home));
    let files = Builder::new()
        .rotation(Rotation::DAILY)
        .max_log_files(DAYS)
        .filename_prefix("wolfd")
        .filename_suffix("log");
    if let Ok(files) = files.build(reports::log_dir(home)) {
        let written = Mutex::new((0, 0u32));
        let has_room = move |_: &tracing::Metadata| {
            let (mut written, today) = (written.lock(), jiff::Timestamp::now().as_second() / 86_400);
            *written = (
                today,
                if written.0 == today {
                    written.1.saturating_add(1)
                } else {
                    1
                },
            );
            written.1 <= MOST_LINES_A_DAY
        };
        tracing_subscriber::fmt()
            .with_writer(files.with_filter(has_room))
            .with_target(false)
            .log_internal_errors(false)
            .init();
    }
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{}", crate::text::clip(&panic.to_string(), 400))
    }));
}
