//! What the page's token lets it see and do.

use anyhow::Result;
use serde::Serialize;
use ts_rs::TS;

use crate::app::reports::projects::{self, Choice};
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::tokens;

#[derive(Serialize, TS)]
pub struct Granted {
    may_review: bool,
    /// False for a link that opens one project.
    sees_all: bool,
    projects: Vec<Choice>,
}

pub fn granted(call: &Call, _: Nothing) -> Result<Granted> {
    Ok(Granted {
        may_review: call.access.may_review,
        sees_all: call.access.project.is_none(),
        projects: projects::choices(&call.visible_projects()?),
    })
}

pub fn renew(call: &Call, _: Nothing) -> Result<String> {
    tokens::renew(call.home(), &call.access)
}
