//! One API call: who makes it, about which worktree, and how it is refused.

use std::sync::Arc;

use anyhow::Result;
use axum::Json;
use axum::extract::{FromRequestParts, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wolf_protocol::Home;

use super::site::Site;
use super::tokens::Access;
use crate::app::reports::projects::{self, Enrolled};
use crate::app::{Engine, Worktree};
use crate::project::Project;

const PAGE: usize = 50;

#[derive(Debug)]
pub struct Refusal(pub StatusCode, pub String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.1)
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        error
            .downcast()
            .unwrap_or_else(|error| Self(StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(serde_json::json!({ "error": self.1 }))).into_response()
    }
}

pub struct Call {
    pub engine: Arc<Engine>,
    pub access: Access,
    /// The worktree that `?project=` names, else the most recently active of those in sight.
    chosen: Option<Arc<Worktree>>,
}

impl FromRequestParts<Site> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Refusal> {
        #[derive(Deserialize)]
        struct Choice {
            project: Option<String>,
        }
        let access = parts
            .extensions
            .remove()
            .ok_or(Refusal(StatusCode::UNAUTHORIZED, String::new()))?;
        let key = Query::<Choice>::try_from_uri(&parts.uri)
            .map_err(anyhow::Error::from)?
            .0
            .project;
        let mut call = Self {
            engine: site.engine.clone(),
            access,
            chosen: None,
        };
        let is_named = |known: &Enrolled| key.as_ref().is_none_or(|key| *key == projects::key(&known.root));
        call.chosen = call
            .in_sight()?
            .into_iter()
            .find(is_named)
            .and_then(|known| call.open(&known));
        if key.is_some() && call.chosen.is_none() {
            return Err(Refusal(
                StatusCode::FORBIDDEN,
                "This link does not open that project, or it is gone.".to_owned(),
            ));
        }
        Ok(call)
    }
}

impl Call {
    pub fn in_sight(&self) -> Result<Vec<Enrolled>> {
        let mut all = projects::enrolled(self.home())?;
        all.retain(|known| self.access.project.as_ref().is_none_or(|own| *own == known.project));
        Ok(all)
    }

    /// Another repository may have taken the folder since it was recorded.
    pub fn open(&self, known: &Enrolled) -> Option<Arc<Worktree>> {
        let worktree = self.engine.worktree(&known.root)?;
        self.access
            .project
            .as_ref()
            .is_none_or(|own| *own == worktree.project.id)
            .then_some(worktree)
    }

    pub fn home(&self) -> &Home {
        &self.engine.home
    }

    pub fn worktree(&self) -> Result<&Arc<Worktree>> {
        self.chosen
            .as_ref()
            .ok_or_else(|| anyhow::anyhow!("no project is enrolled. Run `wolfctl init` in one"))
    }

    pub fn project(&self) -> Result<&Project> {
        Ok(&self.worktree()?.project)
    }
}

#[derive(Deserialize, TS)]
pub struct Nothing {}

#[derive(Deserialize, TS)]
pub struct Id {
    pub id: String,
}

/// One page of a list. `query` is a search or a folder, where the list has one.
#[derive(Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Window {
    pub query: Option<String>,
    pub page: Option<u16>,
}

#[derive(Serialize, TS)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub has_more: bool,
}

impl Window {
    pub fn offset(&self) -> usize {
        usize::from(self.page.unwrap_or(0)) * PAGE
    }

    /// How many items from the start of the list it takes to fill the page, and to know whether more follow.
    pub fn reach(&self) -> usize {
        self.offset() + PAGE + 1
    }

    pub fn of<T>(&self, from_start: impl IntoIterator<Item = T>) -> Page<T> {
        Page::from_iter(from_start.into_iter().skip(self.offset()))
    }
}

impl<T> FromIterator<T> for Page<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rest: I) -> Self {
        let mut rest = rest.into_iter();
        Self {
            items: rest.by_ref().take(PAGE).collect(),
            has_more: rest.next().is_some(),
        }
    }
}
