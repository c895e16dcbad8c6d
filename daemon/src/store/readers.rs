//! Read-only connections, lent one to a thread, so that one project's query never holds up another's.

use std::ops::Deref;
use std::path::PathBuf;

use parking_lot::{Condvar, Mutex};
use rusqlite::Connection;

use super::connection::open_read_only;
use crate::error::OrWarn;

/// Each keeps descriptors and a cache of pages.
const MOST_IDLE: usize = 2;

pub struct Readers {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
    returned: Condvar,
}

pub struct Reader<'a> {
    /// Taken only as it is dropped.
    connection: Option<Connection>,
    readers: &'a Readers,
}

impl Readers {
    pub fn open(path: PathBuf) -> rusqlite::Result<Self> {
        let first = open_read_only(&path)?;
        Ok(Self {
            path,
            idle: Mutex::new(vec![first]),
            returned: Condvar::new(),
        })
    }

    pub fn lend(&self) -> Reader<'_> {
        let idle = self.idle.lock().pop();
        let connection = idle
            .or_else(|| open_read_only(&self.path).or_warn("cannot open another reader"))
            .or_else(|| self.wait_for_one());
        Reader {
            connection,
            readers: self,
        }
    }

    pub fn drop_caches(&self) {
        for connection in self.idle.lock().iter() {
            connection.release_memory().or_warn("a reader keeps its cache");
        }
    }

    fn wait_for_one(&self) -> Option<Connection> {
        let mut idle = self.idle.lock();
        self.returned.wait_while(&mut idle, |idle| idle.is_empty());
        idle.pop()
    }
}

impl Deref for Reader<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection
            .as_ref()
            .expect("a reader has its connection until it is dropped")
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        let mut idle = self.readers.idle.lock();
        if idle.len() < MOST_IDLE {
            idle.extend(self.connection.take());
            self.readers.returned.notify_one();
        }
    }
}
