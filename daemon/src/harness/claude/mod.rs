//! Claude Code.

pub mod registration;
mod rivals;
mod wire;

use crate::hooks::event::Abilities;

pub struct Claude;

static ABILITIES: Abilities = Abilities { name: "claude", replaces_output: true, reports_batches: true };
