//! The routes behind Memory's session log.

use anyhow::Result;

use crate::app::reports::journal::{self, Block};
use crate::http::call::Call;
use crate::http::input::Id;
use crate::http::paging::{Page, Window};
use crate::memory::archive;

pub fn blocks(call: &Call, window: Window) -> Result<Page<Block>> {
    Ok(window.cut(journal::blocks(call.project()?, window.items_needed())?))
}

pub fn restore(call: &Call, Id { id }: Id) -> Result<()> {
    archive::restore(call.project()?, &id)?;
    Ok(())
}
