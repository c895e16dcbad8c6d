//! Edits: keeping the index in step with them.

use super::context::remember;
use super::event::FileEdit;
use super::turn::Turn;
use crate::anatomy::touches::{self, Touch};

impl Turn<'_> {
    pub(super) fn after_edit(&mut self, edit: &FileEdit) {
        let Some(relative) = self.tracked(&edit.path) else { return };
        self.worktree.index.mark_edit(relative.clone());
        remember(&mut self.context.lock().in_flight, &relative, ());
        touches::record(&self.engine.store, self.account(), relative, Touch::Edit, self.event.at);
    }
}
