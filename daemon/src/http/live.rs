//! The WebSocket, which names what has changed. The page then reads it through the ordinary routes.
//!
//! wolfctl, scans, imports and editors all write behind the daemon's back, so it is the files that are watched.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde::Serialize;

use super::call::Call;
use crate::anatomy::index;
use crate::memory::{buglog, cerebrum, journal, status};
use crate::store::database::{LEDGER, MAIN};

/// Also the most often that a busy agent makes the page read again.
const TICK: Duration = Duration::from_millis(500);
/// The page has nothing to say.
const LARGEST_MESSAGE: usize = 1024;
const HOME_FILES: [&str; 3] = ["approvals", "personal", "update.json"];
const PROJECT_FILES: [&str; 6] = [
    cerebrum::FILE,
    buglog::FILE,
    journal::FILE,
    status::FILE,
    ".wolf/config.json",
    ".wolf/handoff/packets",
];

#[derive(Clone, Copy, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Events,
    Usage,
    Index,
    Files,
}

/// A file whose change is news on a topic.
struct Source {
    topic: Topic,
    path: PathBuf,
    /// `None` while it is absent.
    written_at: Option<SystemTime>,
}

impl Source {
    fn file(topic: Topic, path: PathBuf) -> Self {
        let written_at = written_at(&path);
        Self {
            topic,
            path,
            written_at,
        }
    }

    /// A commit changes only the write-ahead log.
    fn database(topic: Topic, path: &Path) -> Self {
        Self::file(topic, path.with_extension("db-wal"))
    }

    /// Since the last time that this was asked.
    fn has_changed(&mut self) -> bool {
        let before = self.written_at;
        self.written_at = written_at(&self.path);
        self.written_at != before
    }
}

/// Not the change time: SQLite, run as root, sets a log's owner whenever it opens one.
fn written_at(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn sources(call: &Call) -> Vec<Source> {
    let home = call.home();
    let mut sources = vec![
        Source::database(Topic::Events, &MAIN.path(home)),
        Source::database(Topic::Usage, &LEDGER.path(home)),
    ];
    for name in HOME_FILES {
        sources.push(Source::file(Topic::Files, home.dir().join(name)));
    }
    if let Ok(project) = call.project() {
        for name in PROJECT_FILES {
            sources.push(Source::file(Topic::Files, project.root.join(name)));
        }
        sources.push(Source::database(Topic::Index, &index::path(home, project)));
    }
    sources
}

pub async fn connect(call: Call, upgrade: WebSocketUpgrade) -> Response {
    let sources = sources(&call);
    upgrade
        .protocols(["wolfd"])
        .max_message_size(LARGEST_MESSAGE)
        .on_upgrade(|socket| push_changes(socket, sources))
}

/// It ends when the page goes away, which is no fault.
async fn push_changes(mut socket: WebSocket, mut sources: Vec<Source>) {
    while stays_open_for_a_tick(&mut socket).await {
        let mut topics = Vec::new();
        for source in &mut sources {
            if source.has_changed() {
                topics.push(source.topic);
            }
        }
        if topics.is_empty() {
            continue;
        }
        let news = Message::text(serde_json::json!(topics).to_string());
        if socket.send(news).await.is_err() {
            return;
        }
    }
}

async fn stays_open_for_a_tick(socket: &mut WebSocket) -> bool {
    match tokio::time::timeout(TICK, socket.recv()).await {
        Ok(received) => matches!(received, Some(Ok(_))),
        Err(_tick_has_passed) => true,
    }
}
