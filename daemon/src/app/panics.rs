//! A panic costs one piece of work, and shows in `status`. The panic hook has logged it by the time it is caught.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::text;

const SHOWN_FOR: Duration = Duration::from_secs(3600);

/// Turns a panic into its message.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = match panic.downcast_ref::<String>() {
            Some(formatted) => formatted.as_str(),
            None => panic.downcast_ref::<&str>().copied().unwrap_or_default(),
        };
        format!("panicked: {}", text::clip(message, 80))
    })
}

/// For work that has no record of its own to carry the error.
#[derive(Default)]
pub struct Panics(Mutex<Option<LatestPanic>>);

struct LatestPanic {
    at: Instant,
    problem: String,
}

impl Panics {
    /// `what` names the work, as the subject of a sentence.
    pub fn shield<T>(&self, what: &str, work: impl FnOnce() -> T) -> Result<T, String> {
        caught(work).inspect_err(|message| {
            *self.0.lock() = Some(LatestPanic {
                at: Instant::now(),
                problem: format!("{what} failed in the last hour ({message}). See `wolfctl daemon logs`."),
            });
        })
    }

    /// As [`Self::shield`], for work that nobody waits for.
    pub fn shield_and_go_on(&self, what: &str, work: impl FnOnce()) {
        if let Err(message) = self.shield(what, work) {
            tracing::warn!("{what} {message}");
        }
    }

    pub fn problem(&self) -> Option<String> {
        let latest = self.0.lock();
        let recent = latest.as_ref().filter(|panic| panic.at.elapsed() < SHOWN_FOR)?;
        Some(recent.problem.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_for_that_work_alone_and_a_problem_in_status() {
        let panics = Panics::default();
        assert_eq!(panics.shield("A job", || 1), Ok(1));
        assert_eq!(panics.problem(), None);
        let failed = panics.shield("A job", || -> u8 { panic!("at {}", 7) });
        assert_eq!(failed, Err("panicked: at 7".to_owned()));
        let problem = "A job failed in the last hour (panicked: at 7). See `wolfctl daemon logs`.";
        assert_eq!(panics.problem().unwrap(), problem);
    }
}
