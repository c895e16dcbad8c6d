//! Noticing that a person's settings or pauses have changed, so that no event has to look.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use wolf_protocol::platform::{create_private_dir, real_path};

use super::file_watch::{FileWatch, Subscription};
use crate::error::OrWarn;
use crate::project::personal::Personal;

pub struct PersonalWatch {
    personal: Arc<Personal>,
    file_watch: Arc<FileWatch>,
    subscription: Mutex<Option<Subscription>>,
}

impl PersonalWatch {
    pub fn start(personal: Arc<Personal>, file_watch: Arc<FileWatch>) -> Self {
        let watch = Self {
            personal,
            file_watch,
            subscription: Mutex::default(),
        };
        watch.reload();
        watch
    }

    /// Has the files read again. The watch is renewed too, since the folder may be a new one.
    pub fn reload(&self) {
        let mut subscription = self.subscription.lock();
        *subscription = None;
        *subscription = self.subscribe().or_warn("personal settings are polled");
        self.personal.forget();
    }

    pub fn poll_unless_watched(&self) {
        if self.subscription.lock().is_none() {
            self.personal.forget();
        }
    }

    fn subscribe(&self) -> Result<Subscription> {
        let personal = self.personal.clone();
        create_private_dir(personal.folder())?;
        let folder = real_path(personal.folder())?;
        Ok(self.file_watch.subscribe(folder, move |_| personal.forget())?)
    }
}
