//! One context's part in the governor's experiment.

use super::recent::Recent;

#[derive(Default)]
pub struct Participation {
    /// Whether the experiment was on when the context last looked. `None` before its first event.
    pub was_on: Option<bool>,
    pub takes_part: bool,
    pub is_left_unshortened: bool,
    /// By hash: the files that it has read since it last edited them.
    pub files_read: Recent<()>,
    /// By hash: the commands and searches since its last edit.
    pub calls_made: Recent<()>,
    /// By call id: the edits that have begun and not succeeded.
    pub open_edits: Recent<()>,
}
