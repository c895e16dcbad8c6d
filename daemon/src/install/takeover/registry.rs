//! OpenWolf's own list of projects.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::error::Error;
use crate::harness::lenient;
use crate::project::{files, user_home};
use crate::text::json;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Registry {
    projects: Vec<RegisteredProject>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RegisteredProject {
    root: String,
}

pub fn registry() -> Result<Vec<PathBuf>> {
    let file = user_home().join(".openwolf/registry.json");
    let Some(text) = files::read(&file)? else {
        let error = Error::usage(format!("{} does not exist", file.display()));
        return Err(error.hint("Run `wolfctl init` in each project").into());
    };
    let document = json::parse(&text).with_context(|| Error::config(format!("{} cannot be used", file.display())))?;
    let projects = lenient::read::<Registry>(&document).projects;
    let roots = projects.into_iter().map(|project| PathBuf::from(project.root));
    Ok(roots.filter(|root| root.is_absolute()).collect())
}
