//! One context's results: what it holds, what it lacks, and what is still on its way to it.

use std::mem::take;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::expected::Expected;
use super::recent::Recent;
use crate::governor::cuts::{self, Charge, Cuts};
use crate::governor::fold::mirror::{self, Mirror};
use crate::governor::fold::passage::{Origin, Passage};
use crate::governor::fold::undone::EditTraces;
use crate::harness::host::History;
use crate::receipts::Receipt;
use crate::records::estimates::Figures;

const MOST_AWAITED_BYTES: usize = 256 << 10;
/// The rest of a context's 2 MB is room for the traces of edits and the small maps, which hold 256 entries each.
const _: () = assert!(mirror::MOST_BYTES + cuts::MOST_BYTES + MOST_AWAITED_BYTES < 1_720_000);

#[derive(Default)]
pub struct Holdings {
    pub mirror: Mirror,
    pub edit_traces: EditTraces,
    pub cuts: Cuts,
    /// How many results it has received.
    pub results: u64,
    /// By a hash of the context and the call.
    pub last_results: Recent<LastResult>,
    /// By the name of a saved copy.
    pub copies: Recent<Charge>,
    /// By call id: results whose delivery a batch event has yet to show.
    awaited: Recent<Awaited>,
    /// By call id: edits that have begun and not succeeded. Some agents report no failure.
    pub open_edits: Recent<Vec<PathBuf>>,
    /// By path: files that have not been shown since an edit of them failed.
    failed_edits: Recent<PathBuf>,
    pub history: Option<Box<dyn History>>,
    /// When its latest event was sent, in microseconds.
    pub active_at: Option<i64>,
    /// By a hash of a shortened command, less its opening `cd`, and of its output: the command as it was given.
    pub calls_with_cd: Recent<String>,
    /// It was resumed or forked, so it may hold markers from under another session's id.
    pub is_continued: bool,
    pub agent_answers_repeats: bool,
}

#[derive(Clone)]
pub enum LastResult {
    /// Without a charge where nothing was lost, or the context has since started afresh.
    Shortened(Option<Charge>),
    /// It was asked for again. `was_cut`: so it is never cut again.
    Whole { was_cut: bool },
}

pub struct Awaited {
    pub subject: String,
    /// `None` where the model gets only a preview.
    pub original: Option<Expected>,
    /// What enters the mirror if the result arrives whole.
    pub passage: Option<Passage>,
    /// The family whose figures count it, if it is long enough to count.
    pub counted_under: Option<&'static str>,
    pub sent: Option<Sent>,
}

/// A replacement that the client has printed.
pub struct Sent {
    pub expected: Expected,
    pub family: &'static str,
    /// `None` where no saving may be claimed.
    pub baseline: Option<i64>,
    pub entered: i64,
    /// Set if the result was cut.
    pub copy: Option<PathBuf>,
    /// The time under which the dashboard lists it, if it was cut.
    pub listed_at: Option<Timestamp>,
    /// What enters the mirror if it arrives.
    pub passage: Option<Passage>,
    /// Made if it arrives.
    pub receipt: Option<Receipt>,
}

impl Sent {
    /// What it comes to once it has arrived.
    pub fn figures(&self) -> Figures {
        Figures {
            results: 1,
            condensed: 1,
            baseline: self.baseline.unwrap_or(self.entered),
            entered: self.entered,
            ..Figures::default()
        }
    }
}

impl Awaited {
    fn bytes(&self) -> usize {
        let mut bytes = self.subject.len();
        bytes += self.original.as_ref().map_or(0, Expected::bytes);
        bytes += self.passage.as_ref().map_or(0, Passage::bytes);
        if let Some(sent) = &self.sent {
            bytes += sent.expected.bytes() + sent.passage.as_ref().map_or(0, Passage::bytes);
        }
        bytes
    }
}

impl Holdings {
    /// The model may have lost any earlier result. A marker that it still has keeps its promise.
    pub fn forget(&mut self) {
        let mut last_results = take(&mut self.last_results);
        last_results.retain(|_, last| matches!(last, LastResult::Shortened(_)));
        last_results
            .values_mut()
            .for_each(|last| *last = LastResult::Shortened(None));
        let mut awaited = take(&mut self.awaited);
        awaited.values_mut().for_each(|awaited| awaited.passage = None);
        *self = Self {
            last_results,
            awaited,
            history: self.history.take(),
            is_continued: self.is_continued,
            agent_answers_repeats: self.agent_answers_repeats,
            ..Self::default()
        };
    }

    /// The model has received these lines.
    pub fn admit(&mut self, passage: Option<Passage>) {
        if let Some(passage) = passage {
            self.mirror.add(passage);
        }
    }

    pub fn await_delivery(&mut self, call_id: &str, awaited: Awaited) {
        self.awaited.put(call_id, awaited);
        let mut bytes: usize = self.awaited.values().map(Awaited::bytes).sum();
        while bytes > MOST_AWAITED_BYTES
            && let Some((_, oldest)) = self.awaited.shift_remove_index(0)
        {
            bytes -= oldest.bytes();
        }
    }

    pub fn take_awaited(&mut self, call_id: &str) -> Option<Awaited> {
        self.awaited.take(call_id)
    }

    /// The model's idea of the file was wrong, so nothing that it holds of it is relied on.
    fn forget_file(&mut self, file: &Path) {
        self.mirror.forget(|origin| match origin {
            Origin::Output { call, .. } => is_named_in(file, call),
            _ => origin.file() == Some(file),
        });
    }

    /// Whether the text shows that one of the model's edits is gone.
    pub fn shows_undone_edit(&mut self, text: &str, may_show: impl Fn(&Path) -> bool) -> bool {
        let files = self.edit_traces.take_undone(text, may_show);
        files.iter().for_each(|file| self.forget_file(file));
        !files.is_empty()
    }

    pub fn fail_edit(&mut self, file: &Path) {
        self.forget_file(file);
        self.failed_edits.put(&file.to_string_lossy(), file.to_owned());
    }

    /// Whether a result shows a file for the first time since an edit of it failed.
    pub fn follows_failed_edit(&mut self, is_shown: impl Fn(&Path) -> bool) -> bool {
        let unfinished: Vec<_> = self
            .open_edits
            .extract_if(.., |_, files| files.iter().any(|file| is_shown(file)))
            .collect();
        for file in unfinished.into_iter().flat_map(|(_, files)| files) {
            self.fail_edit(&file);
        }
        self.failed_edits.extract_if(.., |_, file| is_shown(file)).count() > 0
    }
}

pub fn is_named_in(file: &Path, command: &str) -> bool {
    let Some(name) = file.file_name().map(|name| name.to_string_lossy()) else {
        return false;
    };
    let is_in_a_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    command
        .match_indices(&*name)
        .any(|(at, _)| !command[..at].ends_with(is_in_a_name))
}
