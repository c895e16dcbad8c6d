//! A project's settings with a person's own laid over them.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::config::{Config, Layer};
use super::personal::Personal;

#[derive(Default)]
pub struct Layers {
    /// Without it, only the project's file counts.
    personal: Option<Arc<Personal>>,
    latest: Mutex<Option<Combined>>,
}

struct Combined {
    of_project: Arc<Layer>,
    personal_version: u64,
    config: Arc<Config>,
}

impl Layers {
    pub fn with(personal: Arc<Personal>) -> Self {
        Self {
            personal: Some(personal),
            latest: Mutex::default(),
        }
    }

    /// It reads no file unless one has changed.
    pub fn over(&self, of_project: Arc<Layer>, project_id: &str) -> Arc<Config> {
        let personal_version = self.personal.as_ref().map_or(0, |personal| personal.version());
        if let Some(latest) = &*self.latest.lock()
            && latest.personal_version == personal_version
            && Arc::ptr_eq(&latest.of_project, &of_project)
        {
            return latest.config.clone();
        }
        let config = Arc::new(match &self.personal {
            Some(personal) => Config::of(&[&of_project, &personal.layer(None), &personal.layer(Some(project_id))]),
            None => Config::of(&[&of_project]),
        });
        *self.latest.lock() = Some(Combined {
            of_project,
            personal_version,
            config: config.clone(),
        });
        config
    }

    pub fn personal_files(&self, project_id: &str) -> Vec<PathBuf> {
        let files_of = |personal: &Arc<Personal>| [None, Some(project_id)].map(|id| personal.settings_file(id));
        self.personal.iter().flat_map(files_of).collect()
    }
}
