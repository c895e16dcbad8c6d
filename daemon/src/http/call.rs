//! One API call: who makes it, and about which worktree.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use serde::Deserialize;
use wolf_protocol::Home;

use super::refusal::Refusal;
use super::site::Site;
use super::tokens::Access;
use crate::app::reports::projects::{self, Enrolled};
use crate::app::{App, Worktree};
use crate::error::Error;
use crate::project::Project;

pub struct Call {
    pub app: Arc<App>,
    pub access: Access,
    /// The worktree that `?project=` names, else the most recently active of those that the caller may see.
    chosen: Option<Arc<Worktree>>,
}

#[derive(Deserialize)]
struct ProjectChoice {
    /// As [`projects::key`] gives it.
    project: Option<String>,
}

impl FromRequestParts<Site> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Refusal> {
        let Query(choice) = Query::<ProjectChoice>::try_from_uri(&parts.uri).map_err(anyhow::Error::from)?;
        let mut call = Self {
            app: site.app.clone(),
            // The guard has put it there.
            access: parts.extensions.remove().ok_or_else(Refusal::unauthorized)?,
            chosen: None,
        };
        call.chosen = call.choose(choice.project.as_deref())?;
        if choice.project.is_some() && call.chosen.is_none() {
            return Err(Refusal::forbidden(
                "This link does not open that project, or it is gone.",
            ));
        }
        Ok(call)
    }
}

impl Call {
    fn choose(&self, key: Option<&str>) -> Result<Option<Arc<Worktree>>> {
        let visible = self.visible_projects()?;
        let chosen = match key {
            Some(key) => visible.iter().find(|known| projects::key(&known.root) == key),
            None => visible.first(),
        };
        Ok(chosen.and_then(|known| self.if_visible(self.app.worktree(&known.root)?)))
    }

    /// The most recently active first.
    pub fn visible_projects(&self) -> Result<Vec<Enrolled>> {
        let mut all = projects::enrolled(self.home())?;
        all.retain(|known| self.access.sees(&known.project));
        Ok(all)
    }

    /// For a look at a worktree among many, which does not count as using it.
    pub fn open(&self, known: &Enrolled) -> Option<Arc<Worktree>> {
        self.if_visible(self.app.services.open_worktree(&known.root)?)
    }

    /// Another repository may have taken the folder since it was recorded.
    fn if_visible(&self, worktree: Arc<Worktree>) -> Option<Arc<Worktree>> {
        self.access.sees(&worktree.project.id).then_some(worktree)
    }

    /// `action` completes "This link cannot".
    pub fn ensure_person_may(&self, action: &str) -> Result<()> {
        if !self.access.may_review {
            let advice = format!("This link cannot {action}. Run `wolfctl dashboard` in your own terminal.");
            return Err(Refusal::forbidden(&advice).into());
        }
        Ok(())
    }

    pub fn home(&self) -> &Home {
        &self.app.services.home
    }

    pub fn worktree(&self) -> Result<&Arc<Worktree>> {
        let none_enrolled = || Error::usage("no project is enrolled").hint("Run `wolfctl init` in one");
        self.chosen.as_ref().with_context(none_enrolled)
    }

    pub fn project(&self) -> Result<&Project> {
        Ok(&self.worktree()?.project)
    }
}
