//! One completed operation. No field can hold a file name, an excerpt, a rule or a title: there is no string.

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use wolf_protocol::Release;

use super::advice::{Advice, Period};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ts_rs::TS)]
pub struct Fingerprint(pub(super) i64);

impl Fingerprint {
    pub fn of(parts: &[&str]) -> Self {
        let hash = Sha256::digest(parts.join("\0"));
        // 53 bits, which JavaScript holds exactly.
        Self(i64::from_be_bytes(std::array::from_fn(|at| hash[at])) >> 11)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    ContextRestored,
    FixRetrieved,
    RuleVerified,
    MemoryArchived,
    MapPreserved,
    CheckpointSaved,
    OutputCondensed,
    ReadDenied,
    RuntimeReady,
    /// Verified, and left to the person to switch to.
    RuntimeAvailable,
    ContextGrown,
    DailyBudgetReached,
    WeeklyBudgetReached,
}

impl Operation {
    pub(super) fn is_update(self) -> bool {
        matches!(self, Self::RuntimeReady | Self::RuntimeAvailable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Recovery,
    Routine,
    /// The person can save money by acting on it.
    Advice,
    /// Something else has already told the person.
    Dashboard,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Actor {
    Claude,
    Codex,
    Opencode,
    Grok,
    Gemini,
    Copilot,
    #[serde(other)]
    Wolfd,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Completed,
}

/// `Copy` is the proof that it owns no text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Receipt {
    pub id: Fingerprint,
    /// `None` for work that belongs to no session, which any of them may show.
    pub session: Option<Fingerprint>,
    pub agent: Actor,
    pub operation: Operation,
    pub outcome: Outcome,
    #[ts(as = "String")]
    pub at: jiff::Timestamp,
    pub evidence: Fingerprint,
    pub count: u32,
    pub category: Category,
    pub release: Option<(u16, u16, u16)>,
    #[serde(default)]
    pub advice: Option<Advice>,
}

impl Receipt {
    /// The same evidence gives the same id, whichever session or retry brings it.
    pub fn new(operation: Operation, evidence: &[&str], at: jiff::Timestamp) -> Self {
        let evidence = Fingerprint::of(evidence);
        let category = match operation {
            Operation::ContextRestored => Category::Recovery,
            Operation::ReadDenied | Operation::RuntimeReady | Operation::RuntimeAvailable => Category::Dashboard,
            _ => Category::Routine,
        };
        let id = Fingerprint::of(&[&format!("{operation:?}:{}", evidence.0)]);
        Self {
            id,
            session: None,
            agent: Actor::Wolfd,
            operation,
            outcome: Outcome::Completed,
            at,
            evidence,
            count: 1,
            category,
            release: None,
            advice: None,
        }
    }

    pub fn advising(advice: Advice, evidence: &[&str], at: jiff::Timestamp) -> Self {
        let operation = match advice {
            Advice::Compact { .. } => Operation::ContextGrown,
            Advice::Budget {
                period: Period::Day, ..
            } => Operation::DailyBudgetReached,
            Advice::Budget {
                period: Period::Week, ..
            } => Operation::WeeklyBudgetReached,
        };
        Self {
            category: Category::Advice,
            advice: Some(advice),
            ..Self::new(operation, evidence, at)
        }
    }

    pub fn in_session(self, agent: &str, session: &str) -> Self {
        Self {
            session: Some(Fingerprint::of(&[agent, session])),
            agent: serde_json::from_value(agent.into()).unwrap_or(Actor::Wolfd),
            ..self
        }
    }

    pub fn counting(self, count: usize) -> Self {
        Self {
            count: count.try_into().unwrap_or(u32::MAX),
            ..self
        }
    }

    /// Under wolfd's own name. Elsewhere the receipts that OpenWolf also has keep its name, which people's scripts know.
    pub fn own_text(&self) -> String {
        format!("wolfd · {}", self.words())
    }

    pub fn text(&self) -> String {
        if self.category == Category::Advice {
            return self.own_text();
        }
        match self.release {
            Some((major, minor, patch)) if self.operation.is_update() => {
                format!("OpenWolf {} · {}", Release(major, minor, patch), self.words())
            }
            _ => format!("OpenWolf · {}", self.words()),
        }
    }

    fn words(&self) -> String {
        let count = self.count;
        match (self.operation, count) {
            (Operation::ContextGrown | Operation::DailyBudgetReached | Operation::WeeklyBudgetReached, _) => {
                self.advice.map(Advice::words).unwrap_or_default()
            }
            (Operation::RuntimeReady, _) => "Ready for new sessions".to_owned(),
            (Operation::RuntimeAvailable, _) => "Update available".to_owned(),
            (Operation::ContextRestored, _) => "Restored saved context".to_owned(),
            (Operation::CheckpointSaved, _) => "Saved context for handover".to_owned(),
            (Operation::MapPreserved, _) => "Kept the last complete project map".to_owned(),
            (Operation::FixRetrieved, 1) => "Found a previous fix for this error".to_owned(),
            (Operation::FixRetrieved, _) => format!("Found {count} previous fixes"),
            (Operation::RuleVerified, 1) => "Applied a reviewed project rule".to_owned(),
            (Operation::RuleVerified, _) => format!("Applied {count} reviewed project rules"),
            (Operation::ReadDenied, 1) => "Reused an unchanged file".to_owned(),
            (Operation::ReadDenied, _) => format!("Reused {count} unchanged files"),
            (Operation::OutputCondensed, 1) => "Condensed a long output".to_owned(),
            (Operation::OutputCondensed, _) => format!("Condensed {count} long outputs"),
            (Operation::MemoryArchived, _) => {
                let sessions = crate::text::count(count as usize, "old session");
                format!("Archived {sessions} · restorable")
            }
        }
    }
}
