//! Why the daemon ends. Any thread may ask for it, and the first reason counts.

use std::path::PathBuf;

use parking_lot::Mutex;
use tokio::sync::Notify;

#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    Stop,
    /// To the newer binaries in this folder.
    HandOver(PathBuf),
    HomeRemoved,
    /// To start again, with `wolf.db` set aside.
    Damaged,
    /// To start again, without a write-ahead log that a reader has pinned.
    LogPinned,
}

#[derive(Default)]
pub struct ExitRequest {
    reason: Mutex<Option<Exit>>,
    made: Notify,
}

impl ExitRequest {
    pub fn make(&self, reason: Exit) {
        self.reason.lock().get_or_insert(reason);
        self.made.notify_one();
    }

    pub async fn wait(&self) -> Exit {
        loop {
            if let Some(reason) = self.reason.lock().clone() {
                return reason;
            }
            self.made.notified().await;
        }
    }
}
