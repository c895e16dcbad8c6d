//! The routes behind Governor.

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::reports::governor::{self, Comparison, KeptOut};
use crate::governor::history::Replacement;
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::paging::{Page, Window};

pub fn kept_out(call: &Call, _: Nothing) -> Result<KeptOut> {
    governor::kept_out(call.home(), call.project()?)
}

pub fn replacements(call: &Call, window: Window) -> Result<Page<Replacement>> {
    Ok(window.cut(governor::replacements(call.home(), call.project()?)?))
}

#[derive(Deserialize, TS)]
pub struct ReplacementId {
    id: i64,
}

pub fn comparison(call: &Call, ReplacementId { id }: ReplacementId) -> Result<Comparison> {
    governor::comparison(call.home(), call.project()?, id)
}
