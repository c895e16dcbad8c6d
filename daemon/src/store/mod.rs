//! SQLite: connections, migrations, and the one writer of `wolf.db`.

mod allocation;
mod connection;
pub mod database;
mod readers;
mod writer;

use anyhow::Result;
use rusqlite::Connection;
use wolf_protocol::{Home, spill};

use crate::error::OrWarn;
pub use allocation::use_fast_allocator;
pub use connection::{
    attach_read_only, is_corruption, open_read_only, open_writable, schema_version, set_aside, set_aside_copies,
};
use database::MAIN;
use readers::{Reader, Readers};
pub use writer::Writer;

pub struct Store {
    pub writer: Writer,
    readers: Readers,
}

impl Store {
    pub fn open(home: &Home) -> Result<Self> {
        let connection = MAIN.open(home)?;
        let readers = Readers::open(MAIN.path(home))?;
        let home = home.clone();
        let count_lost_event = move || {
            spill::count_drop(&home).or_warn("cannot count a lost event");
        };
        Ok(Self {
            writer: Writer::start(connection, count_lost_event),
            readers,
        })
    }

    /// Sees what is committed; call [`Writer::commit`] first to include queued writes.
    pub fn read(&self) -> Reader<'_> {
        self.readers.lend()
    }

    /// Frees the pages that the connections have cached.
    pub fn drop_caches(&self) {
        self.readers.drop_caches();
        let freed = self.writer.store(Connection::release_memory);
        freed.or_warn("the writer keeps its cache");
    }
}

/// What is committed in `wolf.db`, on a connection of the caller's own.
pub fn snapshot(home: &Home) -> Result<Connection> {
    MAIN.snapshot(home)
}
