//! A look at the daemon's own folder each second, on a thread that may wait for the disk.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use same_file::Handle;
use tokio::sync::Notify;

use crate::app::{Exit, Services};
use crate::platform;
use crate::store::database::{LARGEST_LOG, MAIN};

const TICK: Duration = Duration::from_secs(1);

pub struct HomeCheck {
    services: Arc<Services>,
    lock: Handle,
    /// The write-ahead log may grow to this size.
    largest_log: u64,
}

impl HomeCheck {
    pub fn new(services: Arc<Services>, lock: &File) -> io::Result<Self> {
        Ok(Self {
            lock: Handle::from_file(lock.try_clone()?)?,
            largest_log: MAIN.log_bytes(&services.home) + LARGEST_LOG,
            services,
        })
    }

    /// Returns what is notified when the socket's file is gone.
    pub fn start(self) -> Arc<Notify> {
        let socket_gone = Arc::<Notify>::default();
        let notifier = socket_gone.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(TICK);
                if let Some(exit) = self.reason_to_exit() {
                    return self.services.exit.make(exit);
                }
                if platform::SOCKETS_ARE_FILES && !self.services.home.socket().exists() {
                    notifier.notify_one();
                }
            }
        });
        socket_gone
    }

    fn reason_to_exit(&self) -> Option<Exit> {
        let home = &self.services.home;
        let is_lock_gone = match Handle::from_path(home.lock()) {
            Ok(found) => found != self.lock,
            // It may be that descriptors have run out.
            Err(_) => !home.lock().exists(),
        };
        if is_lock_gone {
            Some(Exit::HomeRemoved)
        } else if self.services.store.writer.found_damage() {
            Some(Exit::Damaged)
        } else if platform::REPLACES_OPEN_FILES && MAIN.log_bytes(home) > self.largest_log {
            Some(Exit::LogPinned)
        } else {
            None
        }
    }
}
