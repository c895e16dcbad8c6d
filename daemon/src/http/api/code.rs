//! The routes behind Code.

use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::anatomy::impact::Impact;
use crate::anatomy::index::State;
use crate::anatomy::references::Uses;
use crate::anatomy::show::Shown;
use crate::anatomy::tree::Branch;
use crate::app::reports::code::{self, Code, FileEntry, Found, SourceAndUses};
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::paging::{Page, Window};
use crate::http::sorting::{Column, Key, Sortable};

const REFRESH_PATIENCE: Duration = Duration::from_secs(3);

fn ask_index<T>(call: &Call, question: impl Fn(Code) -> Result<T>) -> Result<T> {
    let worktree = call.worktree()?;
    let refresh = |extent| Vec::from_iter(worktree.index.refresh(extent, REFRESH_PATIENCE));
    code::ask(call.home(), &worktree.project, refresh, question)
}

pub fn freshness(call: &Call, _: Nothing) -> Result<(State, Vec<String>)> {
    ask_index(call, |code| code.freshness())
}

pub fn find(call: &Call, window: Window) -> Result<Found> {
    let answer = ask_index(call, |code| code.find(window.query_or_empty()))?;
    Ok(answer.value)
}

#[derive(Deserialize, TS)]
pub struct Named {
    /// NAME, Type.method, PATH:LINE or an id. For `show`, several are separated by line feeds.
    target: String,
}

pub fn show(call: &Call, Named { target }: Named) -> Result<Shown> {
    let root = &call.project()?.root;
    let targets: Vec<String> = target.lines().map(str::to_owned).collect();
    let answer = ask_index(call, |code| code.show(root, &targets))?;
    Ok(answer.value)
}

pub fn references(call: &Call, Named { target }: Named) -> Result<Uses> {
    let root = &call.project()?.root;
    let answer = ask_index(call, |code| code.references(root, &target))?;
    Ok(answer.value)
}

pub fn definition(call: &Call, Named { target }: Named) -> Result<SourceAndUses> {
    let root = &call.project()?.root;
    ask_index(call, |code| code.source_and_uses(root, &target))
}

#[derive(Deserialize, TS)]
pub struct Since {
    #[ts(optional)]
    rev: Option<String>,
}

pub fn impact(call: &Call, Since { rev }: Since) -> Result<Impact> {
    let answer = ask_index(call, |code| code.impact(rev.as_deref()))?;
    Ok(answer.value)
}

impl Sortable for Branch {
    const COLUMNS: &'static [Column<Self>] = &[
        ("path", |row| Some(Key::text(&row.path))),
        ("files", |row| Some(Key::Number(row.files as f64))),
        ("tokens", |row| Some(Key::Number(row.tokens as f64))),
        ("importance", |row| Some(Key::Number(row.importance))),
    ];
}

pub fn folder(call: &Call, window: Window) -> Result<Page<Branch>> {
    // The index gives the largest first, and any other order needs them all.
    let needed = match window.sort {
        None => window.items_needed(),
        Some(_) => i32::MAX as usize,
    };
    window.sort_and_cut(ask_index(call, |code| code.folder(window.query_or_empty(), needed))?)
}

#[derive(Deserialize, TS)]
pub struct FilePath {
    path: String,
}

pub fn file(call: &Call, FilePath { path }: FilePath) -> Result<FileEntry> {
    let root = &call.project()?.root;
    let answer = ask_index(call, |code| code.file(root, &path))?;
    Ok(answer.value)
}

#[derive(Deserialize, TS)]
pub struct FileDescription {
    path: String,
    /// Empty for the generated one.
    description: String,
}

/// Returns what else the person should know, which is usually nothing.
pub fn describe(call: &Call, FileDescription { path, description }: FileDescription) -> Result<String> {
    ask_index(call, |code| code.describe(&path, &description))
}
