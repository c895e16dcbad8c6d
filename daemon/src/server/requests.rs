//! What the daemon does for wolfctl.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Value, json};
use wolf_protocol::{Envelope, Release};

use super::{Daemon, Exit};
use crate::api::{DaemonInfo, Request};

/// Less than wolfctl waits for an answer.
const REFRESH_PATIENCE: Duration = Duration::from_secs(8);

impl Daemon {
    pub(super) fn serve_request(&self, envelope: &Envelope) -> Result<Value> {
        let request = serde_json::from_slice(&envelope.payload)
            .context("the running daemon does not know this request; run `wolfctl daemon restart`")?;
        self.learn_log_folders(envelope);
        let (engine, now) = (&self.engine, Timestamp::now());
        let worktree =
            || engine.worktree(Path::new(&envelope.cwd)).context("this folder is not in an enrolled project");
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
                engine
                    .store
                    .writer
                    .failure()
                    .iter()
                    .map(|error| format!("The database cannot be written: {error}"))
                    .collect()
            }
            Request::Refresh => worktree()?.index.refresh(REFRESH_PATIENCE).into_iter().collect(),
            Request::Inspect => worktree()?.problems(),
            Request::RunJob { job } => return Ok(json!(job.run(engine, &worktree()?, now)?)),
            Request::Take(letter) => return Ok(json!(engine.take_letter(&worktree()?.project, *letter, now)?)),
            Request::Done { receipt } => {
                engine.record_receipt(&worktree()?.project, receipt);
                Vec::new()
            }
        };
        let (pid, version) = (Some(std::process::id()), Some(Release::current().to_string()));
        Ok(json!(DaemonInfo { running: true, pid, version, problems }))
    }
}
