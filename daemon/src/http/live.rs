//! The WebSocket, which names what has changed. The page then reads it through the ordinary routes.
//!
//! wolfctl, scans, imports and editors all write behind the daemon's back, so it is the files that are watched.

use std::path::PathBuf;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde::Serialize;

use super::call::Call;
use crate::anatomy::index;
use crate::memory::{buglog, cerebrum, journal, status};
use crate::store::database::{LEDGER, MAIN};

/// Also the most often that a busy agent makes the page read again.
const TICK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Events,
    Usage,
    Index,
    Files,
}

fn sources(call: &Call) -> Vec<(Topic, PathBuf)> {
    let (home, log) = (call.home(), |database: PathBuf| database.with_extension("db-wal"));
    let mut sources = vec![
        (Topic::Events, log(MAIN.path(home))),
        (Topic::Usage, log(LEDGER.path(home))),
    ];
    sources.extend(["approvals", "update.json"].map(|name| (Topic::Files, home.dir().join(name))));
    if let Ok(project) = call.project() {
        let files = [
            cerebrum::FILE,
            buglog::FILE,
            journal::FILE,
            status::FILE,
            ".wolf/config.json",
            ".wolf/handoff/packets",
        ];
        sources.extend(files.map(|name| (Topic::Files, project.root.join(name))));
        sources.push((Topic::Index, log(index::path(home, project))));
    }
    sources
}

pub async fn connect(call: Call, upgrade: WebSocketUpgrade) -> Response {
    let sources = sources(&call)
        .into_iter()
        .map(|(topic, path)| (topic, written(&path), path))
        .collect();
    upgrade
        .protocols(["wolfd"])
        .max_message_size(1024)
        .on_upgrade(|socket| push(socket, sources))
}

/// Not the change time: SQLite, run as root, sets a log's owner whenever it opens one.
fn written(path: &std::path::Path) -> Option<std::time::SystemTime> {
    path.metadata().ok()?.modified().ok()
}

async fn push(mut socket: WebSocket, mut sources: Vec<(Topic, Option<std::time::SystemTime>, PathBuf)>) {
    while let Err(_) | Ok(Some(Ok(_))) = tokio::time::timeout(TICK, socket.recv()).await {
        let mut changed = Vec::new();
        for (topic, known, path) in &mut sources {
            changed.extend((std::mem::replace(known, written(path)) != *known).then_some(*topic));
        }
        if !changed.is_empty()
            && socket
                .send(Message::text(serde_json::json!(changed).to_string()))
                .await
                .is_err()
        {
            return;
        }
    }
}
