//! Everything that a use case can ask to have done. `app/effects.rs` does it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::holdings::Sent;
use crate::anatomy::touches::Touch;
use crate::governor::cuts::Charge;
use crate::governor::{experiment, history};
use crate::handover::arrivals::{Claim, WaitingPacket};
use crate::ledger::PlanLimit;
use crate::memory::rules::Rules;
use crate::memory::sessions::SharedSession;
use crate::receipts::{Receipt, Showing};
use crate::records::decisions::Decision;
use crate::records::estimates::Figures;

pub enum Effect {
    // The books.
    Estimate {
        source: &'static str,
        figures: Figures,
    },
    Explain(Decision),
    Touch {
        path: String,
        touch: Touch,
    },
    CountRuleHit {
        rule: String,
    },
    CountLongCommand {
        command: String,
        tokens: i64,
    },
    /// Adds a cut result to those that the dashboard shows.
    ListReplacement {
        row: history::Replacement,
        shown: String,
    },
    /// The agent has shown whether such a result reached the model.
    SettleReplacement {
        listed_at: Timestamp,
        delivery: history::Delivery,
    },
    RecordLimits(Vec<PlanLimit>),
    /// The agent runs with `WOLF_OFF`.
    RecordRunOff,

    // Receipts.
    Receipt(Receipt),
    /// Stores the session, and makes the receipt once that is committed.
    ReceiptOnceSessionIsStored(Receipt),
    MarkReceiptShown(Showing),

    // Shortened results.
    RememberShortening(Box<Shortening>),
    ForgetShortenedCall {
        key: String,
    },
    MarkFetchedAgain {
        charge_id: i64,
    },
    /// The replacement is booked once a batch event shows that the model received it.
    AwaitBatch {
        call_id: String,
        sent: Box<Sent>,
    },
    /// The replacement is taken to have reached the model.
    BookReplacement(Box<Sent>),
    RemoveSavedCopy(PathBuf),

    // The governor's experiment.
    JoinExperiment,
    LeaveExperiment,
    CountInExperiment(experiment::Counts),

    // Reads.
    RememberRefusal {
        path: String,
        source: &'static str,
    },
    /// The denial did not arrive, so the file may still be denied once.
    ReleaseDenial {
        path: String,
    },
    /// What was reserved under this key did not arrive, so it may still be said.
    ReleaseKey(String),

    // The session and the project's memory.
    SaveSession(SharedSession),
    MarkStartNoteDelivered,
    MarkSaidInSession {
        key: String,
    },
    TakeInPacket {
        packet: Box<WaitingPacket>,
        claim: Claim,
    },
    FlushJournal,
    DrainInbox,
    RefreshFixes,
    RefreshLessons(Arc<Rules>),
    SyncNativeMemory {
        folder: PathBuf,
    },
    ImportUsage,
    SelfTest,

    // The index.
    CheckIndex,
    MarkEdited {
        path: String,
    },
    ExportEdits,
}

impl Effect {
    pub fn writes_in_the_project(&self) -> bool {
        matches!(
            self,
            Self::FlushJournal | Self::ExportEdits | Self::SyncNativeMemory { .. } | Self::SelfTest
        )
    }
}

/// A result that reached the model in a shorter form.
pub struct Shortening {
    pub call: String,
    /// The call's hashes within its context, and within its project.
    pub context_key: String,
    pub project_key: String,
    pub original: String,
    pub shown: String,
    /// The positions of the lines that may be missing.
    pub thinned: Vec<Range<usize>>,
    /// The file name of the saved original.
    pub copy: Option<String>,
    /// Its id is given when it is remembered.
    pub charge: Charge,
}

impl Shortening {
    pub fn has_loss(&self) -> bool {
        self.copy.is_some() || self.thinned.iter().any(|lines| !lines.is_empty())
    }
}
