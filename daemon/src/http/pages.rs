//! The routes behind Projects, Overview, Usage, Governor and Code.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::call::{Call, Nothing, Page, Window};
use crate::anatomy::index::State;
use crate::anatomy::tree::Branch;
use crate::app::Worktree;
use crate::app::reports::code::{Code, FileEntry, Found};
use crate::app::reports::usage::{By, Session, Timeline, Usage};
use crate::app::reports::{self, DaemonInfo};
use crate::error::OrWarn;
use crate::governor::history::{self, Replacement};
use crate::governor::saved;
use crate::ledger::query::Filter;
use crate::{store, text};

const REFRESH_PATIENCE: Duration = Duration::from_secs(3);
const LONGEST_ORIGINAL: usize = 200_000;

#[derive(Serialize, TS)]
pub struct Sight {
    may_review: bool,
    projects: Vec<Choice>,
}

#[derive(Serialize, TS)]
struct Choice {
    key: String,
    name: String,
}

/// Folders that share a name are told apart by their paths.
pub fn access(call: &Call, _: Nothing) -> Result<Sight> {
    let all = call.in_sight()?;
    let choice = |known: &reports::projects::Enrolled| {
        let is_unique = all
            .iter()
            .filter(|other| other.root.file_name() == known.root.file_name())
            .count()
            == 1;
        let name = if is_unique {
            reports::projects::name(&known.root)
        } else {
            known.root.display().to_string()
        };
        Choice {
            key: reports::projects::key(&known.root),
            name,
        }
    };
    let mut projects: Vec<Choice> = all.iter().map(choice).collect();
    projects.sort_by_key(|choice| choice.name.to_lowercase());
    Ok(Sight {
        may_review: call.access.may_review,
        projects,
    })
}

fn daemon(call: &Call, worktree: &Worktree) -> DaemonInfo {
    DaemonInfo::own(call.engine.problems().into_iter().chain(worktree.problems()).collect())
}

pub fn projects(call: &Call, window: Window) -> Result<Page<reports::status::Summary>> {
    let Page { items, has_more } = window.of(call.in_sight()?);
    let worktrees = items.iter().filter_map(|known| call.open(known));
    let summaries =
        worktrees.map(|one| reports::status::summary(call.home(), &one.project, daemon(call, &one), Timestamp::now()));
    Ok(Page {
        items: summaries.collect::<Result<_>>()?,
        has_more,
    })
}

pub fn activity(call: &Call, _: Nothing) -> Result<reports::activity::Activity> {
    let _ = call.engine.store.writer.commit();
    reports::activity::activity(call.home(), call.project()?)
}

pub fn status(call: &Call, _: Nothing) -> Result<reports::status::Status> {
    import_usage_unless_fresh(call.home());
    reports::status::status(
        call.home(),
        call.project()?,
        daemon(call, call.worktree()?),
        Timestamp::now(),
    )
}

/// Only its log shows a session that sends no event. A page reads the status often, and an import is a process.
fn import_usage_unless_fresh(home: &wolf_protocol::Home) {
    const FRESH_FOR: Duration = Duration::from_secs(5);
    static LAST_IMPORT: parking_lot::Mutex<Option<std::time::Instant>> = parking_lot::Mutex::new(None);
    if let Some(mut last) = LAST_IMPORT.try_lock()
        && last.is_none_or(|last| last.elapsed() > FRESH_FOR)
    {
        crate::app::jobs::import_usage(home).or_warn("the agents' logs were not imported");
        *last = Some(std::time::Instant::now());
    }
}

pub fn next_step(call: &Call, _: Nothing) -> Result<Vec<String>> {
    Ok(crate::memory::status::next_step(call.project()?))
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Period {
    since: Option<String>,
    until: Option<String>,
    /// The browser's, because the daemon's environment has none.
    zone: Option<String>,
    by: Option<By>,
    then_by: Option<By>,
    page: Option<u16>,
}

impl Period {
    fn filter(&self, call: &Call) -> Result<(Filter, TimeZone)> {
        let zone = self
            .zone
            .as_ref()
            .and_then(|name| TimeZone::get(name).ok())
            .unwrap_or_else(TimeZone::system);
        let day = |text: &Option<String>| {
            text.as_deref()
                .map(str::parse::<Date>)
                .transpose()
                .context("write a day as 2026-12-01")
        };
        let own = Filter {
            project: Some(call.project()?.id.clone()),
            ..Filter::default()
        };
        Ok((
            reports::usage::dated(own, day(&self.since)?, day(&self.until)?, &zone)?,
            zone,
        ))
    }
}

pub fn usage(call: &Call, period: Period) -> Result<Usage> {
    let (filter, zone) = period.filter(call)?;
    let mut usage = reports::usage::usage(
        call.home(),
        &filter,
        period.by.unwrap_or(By::Day),
        period.then_by,
        &zone,
    )?;
    if call.access.project.is_none() {
        usage.notes.extend(reports::usage::gaps(call.home())?);
    }
    Ok(usage)
}

pub fn sessions(call: &Call, period: Period) -> Result<Page<Session>> {
    let window = Window {
        page: period.page,
        query: None,
    };
    let sessions = reports::usage::sessions(
        call.home(),
        &period.filter(call)?.0,
        window.offset(),
        window.reach() - window.offset(),
    );
    Ok(sessions?.into_iter().collect())
}

#[derive(Deserialize, TS)]
pub struct SessionName {
    agent: String,
    session: String,
}

pub fn timeline(call: &Call, SessionName { agent, session }: SessionName) -> Result<Timeline> {
    let (project, agent, session) = (Some(call.project()?.id.clone()), Some(agent), Some(session));
    reports::usage::timeline(
        call.home(),
        &Filter {
            project,
            agent,
            session,
            ..Filter::default()
        },
    )
}

pub fn refresh_usage(call: &Call, _: Nothing) -> Result<()> {
    // A long import must not take up a second worker.
    static RUNNING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    RUNNING
        .try_lock()
        .map_or(Ok(()), |_alone| crate::app::jobs::import_usage(call.home()))
}

pub fn kept_out(call: &Call, _: Nothing) -> Result<reports::report::KeptOut> {
    reports::report::kept_out(call.home(), call.project()?)
}

pub fn replacements(call: &Call, window: Window) -> Result<Page<Replacement>> {
    Ok(window.of(history::replacements(&store::snapshot(call.home())?, call.project()?)?))
}

#[derive(Deserialize, TS)]
pub struct Serial {
    id: i64,
}

#[derive(Serialize, TS)]
pub struct Comparison {
    condensed: String,
    /// `None` once the saved copy has been evicted.
    original: Option<String>,
}

pub fn comparison(call: &Call, Serial { id }: Serial) -> Result<Comparison> {
    let project = call.project()?;
    let condensed = history::replacement_text(&store::snapshot(call.home())?, project, id)?
        .context("that result is no longer kept")?;
    let copy = condensed.lines().rev().find_map(saved::mentioned_in);
    let original = copy.and_then(|name| project.read(&format!(".wolf/cache/bash/{name}")).ok()?);
    Ok(Comparison {
        original: original.map(|text| text::clip(&text, LONGEST_ORIGINAL).into_owned()),
        condensed,
    })
}

fn code<T>(call: &Call, query: impl Fn(Code) -> Result<T>) -> Result<T> {
    let (home, Worktree { project, index, .. }) = (call.home(), &**call.worktree()?);
    reports::code::mending(home, project, || {
        query(Code::open(
            home,
            project,
            index.refresh(REFRESH_PATIENCE).into_iter().collect(),
        )?)
    })
}

pub fn freshness(call: &Call, _: Nothing) -> Result<(State, Vec<String>)> {
    code(call, |code| code.freshness())
}

pub fn find(call: &Call, window: Window) -> Result<Found> {
    Ok(code(call, |code| code.find(window.query.as_deref().unwrap_or_default()))?.value)
}

pub fn folder(call: &Call, window: Window) -> Result<Page<Branch>> {
    Ok(window.of(code(call, |code| {
        code.folder(window.query.as_deref().unwrap_or_default(), window.reach())
    })?))
}

#[derive(Deserialize, TS)]
pub struct FilePath {
    path: String,
}

pub fn file(call: &Call, FilePath { path }: FilePath) -> Result<FileEntry> {
    Ok(code(call, |code| code.file(&call.project()?.root, &path))?.value)
}
