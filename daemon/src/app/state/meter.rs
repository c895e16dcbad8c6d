//! What is known of the size of one session's context, beyond what the event at hand says.

use std::time::SystemTime;

use wolf_protocol::Home;

use crate::error::OrWarn;
use crate::ledger::outlook::{self, Logged, Standing};
use crate::ledger::rebuilds::LONGEST_USUAL_LIFETIME;
use crate::ledger::{self, PlanLimit, model_names};
use crate::store::database::LEDGER;

#[derive(Default)]
pub struct Meter {
    /// The smallest context that an event has shown.
    smallest_seen: Option<i64>,
    /// The size of the latest request that an event has shown, and the model that was chosen then.
    latest_request: Option<(i64, String)>,
    logged: Option<Logged>,
    /// When the ledger had last been written, as of `logged`.
    logged_as_of: Option<SystemTime>,
    /// In microseconds. The ledger may not know of it yet.
    pub compacted_at: i64,
    /// A copy of the session's `costly_context`, which spares the status line a look at it. `None` until it is read.
    pub costly_context: Option<Option<i64>>,
    /// The latest that were stored.
    pub limits: Vec<PlanLimit>,
}

/// A session, as the ledger names it.
#[derive(Clone, Copy)]
pub struct SessionName<'a> {
    pub agent: &'a str,
    pub id: &'a str,
}

impl Meter {
    /// What the agent gave, with the cache's time from the ledger if the agent gave none.
    pub fn complete(&mut self, given: &Standing, home: &Home, session: SessionName) -> Standing {
        self.smallest_seen = Some(given.context.min(self.smallest_seen.unwrap_or(i64::MAX)));
        let mut standing = given.clone();
        if standing.cache.is_none() && standing.uses_cache {
            let of_same_request = self
                .latest_logged(home, session)
                .filter(|logged| logged.context == given.context);
            standing.cache = of_same_request.and_then(|logged| logged.cache);
        } else if self.logged.is_none() {
            self.catch_up(home, session);
        }
        standing
    }

    /// Whether the model has been changed since the latest request. A cache serves only the model that wrote it.
    pub fn has_changed_model(&mut self, given: &Standing) -> bool {
        match &self.latest_request {
            Some((context, model)) if *context == given.context => {
                *model != given.model && model_names::plain(model) != model_names::plain(&given.model)
            }
            _ => {
                self.latest_request = Some((given.context, given.model.clone()));
                false
            }
        }
    }

    pub fn latest_logged(&mut self, home: &Home, session: SessionName) -> Option<Standing> {
        self.catch_up(home, session);
        let logged = self
            .logged
            .as_ref()
            .filter(|logged| logged.latest_at > self.compacted_at)?;
        logged.standing.clone()
    }

    /// Whether the ledger's latest request is so old that any cache has expired.
    pub fn is_log_cold(&self, now_micros: i64) -> bool {
        let age = self.logged.as_ref().map(|logged| now_micros - logged.latest_at);
        age > Some(LONGEST_USUAL_LIFETIME * 1_000_000)
    }

    /// The context with which a new session would start.
    pub fn opening(&self, standing: &Standing) -> i64 {
        let logged = self
            .logged
            .as_ref()
            .map(|logged| logged.opening)
            .filter(|&opening| opening > 0);
        outlook::opening(logged).min(self.smallest_seen.unwrap_or(standing.context))
    }

    fn catch_up(&mut self, home: &Home, session: SessionName) {
        let written_at = ledger::written_at(home);
        if std::mem::replace(&mut self.logged_as_of, written_at) == written_at {
            return;
        }
        // A ledger of an earlier release is left for the importer to migrate, since an answer waits here.
        let Ok(db) = LEDGER.snapshot(home) else { return };
        let logged = outlook::logged(&db, session.agent, session.id);
        self.logged = logged.or_warn("a session's usage cannot be read").flatten();
    }
}
