//! The daemon's clock: letting idle worktrees go, importing usage, retention, and jobs when they are due.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::application::App;
use super::{jobs, retention};
use crate::error::OrWarn;
use crate::platform;

const TICK: Duration = Duration::from_secs(5);
/// How often the jobs of a worktree in use are looked at, and those of one at rest.
const TICKS_PER_LOOK: u64 = 12;
const TICKS_PER_LOOK_AT_REST: u64 = 120;

/// A job may take an hour, so tidying and importing each have a thread of their own.
pub fn start(app: &Arc<App>) {
    let tidied = app.clone();
    std::thread::spawn(move || keep_tidy(&tidied));
    let services = app.services.clone();
    std::thread::spawn(move || {
        loop {
            let outcome = services.importing.run_next(&services.home);
            outcome.or_warn("cannot import the agents' logs");
        }
    });
    let app = app.clone();
    std::thread::spawn(move || {
        let mut schedule = Schedule::default();
        loop {
            let panics = &app.services.panics;
            panics.shield_and_go_on("Forgetting old records", || schedule.apply_retention_daily(&app));
            std::thread::sleep(TICK);
            panics.shield_and_go_on("A scheduled job", || schedule.tick(&app));
        }
    });
}

fn keep_tidy(app: &App) {
    let mut was_in_use = false;
    loop {
        std::thread::sleep(TICK);
        app.personal_watch.poll_unless_watched();
        app.registry.tidy(Instant::now());
        let is_in_use = !app.registry.active_roots().is_empty();
        if was_in_use && !is_in_use {
            app.services.store.drop_caches();
            platform::give_back_memory();
        }
        was_in_use = is_in_use;
    }
}

#[derive(Default)]
struct Schedule {
    ticks: u64,
    /// In days since the Unix epoch.
    retention_day: Option<i64>,
    /// The worktrees that were in use at the last tick.
    active: HashSet<PathBuf>,
}

impl Schedule {
    fn apply_retention_daily(&mut self, app: &App) {
        let now = Timestamp::now();
        let today = now.as_second() / 86_400;
        if self.retention_day.replace(today) != Some(today) {
            retention::apply(&app.services, now);
        }
    }

    fn tick(&mut self, app: &App) {
        let services = &app.services;
        for root in self.roots_to_look_at(app) {
            let _entered = tracing::info_span!("jobs", project = %root.display()).entered();
            if let Some(worktree) = services.open_worktree(&root) {
                jobs::run_due(services, &worktree, Timestamp::now()).or_warn("cannot run the jobs that are due");
            }
        }
    }

    fn roots_to_look_at(&mut self, app: &App) -> Vec<PathBuf> {
        self.ticks += 1;
        let mut roots = app.registry.active_roots();
        let active_before = std::mem::replace(&mut self.active, roots.iter().cloned().collect());
        if self.ticks.is_multiple_of(TICKS_PER_LOOK_AT_REST) {
            return app.registry.all_roots();
        }
        if !self.ticks.is_multiple_of(TICKS_PER_LOOK) {
            roots.retain(|root| !active_before.contains(root));
        }
        roots
    }
}
