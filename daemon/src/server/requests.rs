//! What the daemon does for wolfctl.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Value, json};
use wolf_protocol::Envelope;

use super::{Daemon, Exit};
use crate::app::reports::{DaemonInfo, Request};

/// Less than wolfctl waits for an answer.
const REFRESH_PATIENCE: Duration = Duration::from_secs(8);

impl Daemon {
    pub(super) fn serve_request(&self, envelope: &Envelope) -> Result<Value> {
        let request = serde_json::from_slice(&envelope.payload)
            .context("the running daemon does not know this request; run `wolfctl daemon restart`")?;
        self.learn_log_folders(envelope);
        let (engine, now) = (&self.engine, Timestamp::now());
        let worktree = || {
            engine
                .worktree(Path::new(&envelope.cwd))
                .context("this folder is not in an enrolled project")
        };
        let problems = match request {
            Request::Stop => {
                self.request_exit(Exit::Stop);
                Vec::new()
            }
            Request::Sync => {
                self.replay();
                if let Ok(worktree) = worktree() {
                    engine.drain_inbox(&worktree.project);
                    worktree.fixes(engine);
                }
                engine.chores.finish();
                // The second stores what followed from the first. A failure is reported below.
                (0..2).for_each(|_| drop(engine.store.writer.commit()));
                engine.problems()
            }
            Request::Refresh => worktree()?.index.refresh(REFRESH_PATIENCE).into_iter().collect(),
            Request::Inspect => {
                let stalled = self.stalled.load(std::sync::atomic::Ordering::Relaxed);
                let stalled = (stalled > 0).then(|| {
                    format!(
                        "{} connected and stalled. That holds nobody up, and ends after 30 s.",
                        crate::text::count(stalled, "client")
                    )
                });
                worktree()?.problems().into_iter().chain(stalled).collect()
            }
            Request::RunJob { job } => return Ok(json!(job.run(engine, &worktree()?, now)?)),
            Request::Take(letter) => return Ok(json!(engine.take_letter(&worktree()?.project, *letter, now)?)),
            Request::Tidy => {
                super::retention::apply(self, now);
                engine.store.writer.commit()?;
                Vec::new()
            }
            Request::CancelHandovers => {
                crate::handover::arrivals::cancel(&engine.store, &worktree()?.project)?;
                Vec::new()
            }
            Request::Dashboard => return Ok(json!(self.dashboard.serve(engine, None)?)),
            Request::Inherit => {
                return Ok(json!(crate::install::takeover::records::take_in(
                    &engine.home,
                    &engine.store,
                    &engine.receipts,
                    &worktree()?.project
                )?));
            }
            Request::Done { receipt } => {
                engine.record_receipt(&worktree()?.project, receipt);
                Vec::new()
            }
        };
        Ok(json!(DaemonInfo::own(problems)))
    }
}
