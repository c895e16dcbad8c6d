//! The routes behind Overview's next step.

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::memory::status::{self, editing};

pub fn lines(call: &Call, _: Nothing) -> Result<Vec<String>> {
    Ok(status::next_step(call.project()?))
}

pub fn file(call: &Call, _: Nothing) -> Result<editing::StatusFile> {
    editing::read(call.project()?)
}

#[derive(Deserialize, TS)]
pub struct StatusEdit {
    /// Of the file that the person has seen.
    version: String,
    text: String,
}

pub fn edit(call: &Call, edit: StatusEdit) -> Result<()> {
    editing::replace(call.project()?, &edit.version, &edit.text)
}
