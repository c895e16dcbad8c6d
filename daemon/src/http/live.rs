//! The WebSocket, which names what has changed. The page then reads it through the ordinary routes.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;

use super::call::Call;
use super::sources::{self, Source, Topic, Watched};
use crate::app::App;

/// Also the most often that a busy agent makes the page read again.
const TICK: Duration = Duration::from_millis(500);
/// Well within the time after which an idle worktree's files are no longer watched.
const TICKS_PER_USE: u64 = 20;
/// The page has nothing to say.
const LARGEST_MESSAGE: usize = 1024;

struct Feed {
    app: Arc<App>,
    root: Option<PathBuf>,
    sources: Vec<Source>,
    token_file: Watched,
}

pub async fn connect(call: Call, upgrade: WebSocketUpgrade) -> Response {
    let feed = Feed {
        root: call.project().ok().map(|project| project.root.clone()),
        sources: sources::of(&call),
        token_file: Watched::new(call.access.file),
        app: call.app,
    };
    upgrade
        .protocols(["wolfd"])
        .max_message_size(LARGEST_MESSAGE)
        .on_upgrade(|socket| feed.push_changes(socket))
}

impl Feed {
    /// It ends when the page goes away, which is no fault, or when its token is revoked.
    async fn push_changes(mut self, mut socket: WebSocket) {
        for tick in 1u64.. {
            if !stays_open_for_a_tick(&mut socket).await || self.token_file.has_changed() {
                return;
            }
            if tick.is_multiple_of(TICKS_PER_USE) {
                self.keep_worktree_in_use();
            }
            let topics = self.changed_topics();
            if topics.is_empty() {
                continue;
            }
            let news = Message::text(serde_json::json!(topics).to_string());
            if socket.send(news).await.is_err() {
                return;
            }
        }
    }

    fn changed_topics(&mut self) -> Vec<Topic> {
        let mut topics = Vec::new();
        for Source { topic, watched } in &mut self.sources {
            if watched.has_changed() && !topics.contains(topic) {
                topics.push(*topic);
            }
        }
        topics
    }

    /// The index follows edits only while its worktree is in use.
    fn keep_worktree_in_use(&self) {
        if let Some(root) = self.root.clone() {
            let app = self.app.clone();
            tokio::task::spawn_blocking(move || drop(app.worktree(&root)));
        }
    }
}

async fn stays_open_for_a_tick(socket: &mut WebSocket) -> bool {
    match tokio::time::timeout(TICK, socket.recv()).await {
        Ok(received) => matches!(received, Some(Ok(_))),
        Err(_tick_has_passed) => true,
    }
}
