//! The files that hold settings, for one person in one folder.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use wolf_protocol::Home;

use super::keys::Owner;
use crate::error::Error;
use crate::project::config::{self, Layer};
use crate::project::personal::Personal;
use crate::project::{Project, settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// `.wolf/config.json`, which the team shares.
    Project,
    /// This person's, for all projects.
    User,
    /// This person's, for one project.
    Personal,
}

pub struct Places<'a> {
    pub(super) home: &'a Home,
    pub(super) personal: Arc<Personal>,
    /// `None` outside any.
    pub(super) project: Option<&'a Project>,
}

/// One file of a project's keys, as it stands.
pub(super) struct Stated {
    pub place: Place,
    pub file: PathBuf,
    pub layer: Arc<Layer>,
}

impl<'a> Places<'a> {
    pub fn new(home: &'a Home, project: Option<&'a Project>) -> Self {
        Self {
            home,
            personal: Personal::new(home),
            project,
        }
    }

    pub(super) fn require_project(&self) -> Result<&'a Project, Error> {
        self.project.ok_or_else(|| {
            Error::usage("this folder is not in an enrolled project")
                .hint("Run this in one, or add --user for all of your projects.")
        })
    }

    pub(super) fn file(&self, place: Place, owner: Owner) -> Result<PathBuf> {
        Ok(match (owner, place) {
            (Owner::User, _) => settings::file(self.home),
            (Owner::Project, Place::User) => self.personal.settings_file(None),
            (Owner::Project, Place::Personal) => self.personal.settings_file(Some(&self.require_project()?.id)),
            (Owner::Project, Place::Project) => self.require_project()?.root.join(config::FILE),
        })
    }

    /// Each overrides those before it.
    pub(super) fn layers(&self) -> Vec<Stated> {
        let own = |place, project: Option<&str>| Stated {
            place,
            file: self.personal.settings_file(project),
            layer: Arc::new(self.personal.layer(project)),
        };
        let Some(project) = self.project else {
            return vec![own(Place::User, None)];
        };
        let shared = Stated {
            place: Place::Project,
            file: project.root.join(config::FILE),
            layer: project.shared_settings(),
        };
        vec![shared, own(Place::User, None), own(Place::Personal, Some(&project.id))]
    }
}
