//! `wolf.db`: connections, migrations and the one writer.

mod writer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use parking_lot::{Mutex, MutexGuard};
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use rusqlite_migration::{M, Migrations};
use wolf_protocol::Home;
use wolf_protocol::envelope::now_micros;

pub use writer::Writer;

const MIGRATIONS: &[&str] = &[
    include_str!("../../../migrations/001_events.sql"),
    include_str!("../../../migrations/002_touches.sql"),
    include_str!("../../../migrations/003_memory.sql"),
    include_str!("../../../migrations/004_handover.sql"),
    include_str!("../../../migrations/005_receipts.sql"),
];
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Store {
    pub writer: Writer,
    reader: Mutex<Connection>,
}

fn path(home: &Home) -> PathBuf {
    home.dir().join("wolf.db")
}

impl Store {
    pub fn open(home: &Home) -> Result<Self> {
        let path = path(home);
        let open = || {
            let mut connection = open_writable(&path)?;
            migrate(&mut connection)?;
            anyhow::Ok(Self { writer: Writer::start(connection), reader: Mutex::new(open_read_only(&path)?) })
        };
        let opened = match open() {
            Err(error) if is_corruption(&error) => {
                set_aside(&path, &format!("corrupt-{}", now_micros())).map_err(Into::into).and_then(|()| open())
            }
            opened => opened,
        };
        opened.with_context(|| format!("cannot open {}", path.display()))
    }

    /// Sees what is committed; call [`Writer::commit`] first to include queued writes.
    pub fn read(&self) -> MutexGuard<'_, Connection> {
        self.reader.lock()
    }
}

/// What is committed, for a process that is not the daemon. Empty before the daemon's first start.
pub fn snapshot(home: &Home) -> Result<Connection> {
    let path = path(home);
    let open = || {
        let stored = path.exists().then(|| open_read_only(&path)).transpose()?;
        let version = stored.as_ref().map_or(Ok(0), schema_version)?;
        if let Some(stored) = stored.filter(|_| version > 0) {
            if version < MIGRATIONS.len() {
                bail!("it is from an earlier release; run `wolfctl daemon restart` to upgrade it");
            }
            return Ok(stored);
        }
        let mut empty = Connection::open_in_memory()?;
        migrate(&mut empty)?;
        Ok(empty)
    };
    open().with_context(|| format!("cannot read {}", path.display()))
}

pub fn schema_version(connection: &Connection) -> rusqlite::Result<usize> {
    connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map(|version| version as usize)
}

fn migrate(connection: &mut Connection) -> Result<()> {
    if schema_version(connection)? > MIGRATIONS.len() {
        bail!("a newer release of wolfd wrote it; install that release again");
    }
    Ok(Migrations::new(MIGRATIONS.iter().map(|sql| M::up(sql)).collect()).to_latest(connection)?)
}

pub fn open_writable(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 4194304;")?;
    connection.set_prepared_statement_cache_capacity(64);
    // A sandboxed reader cannot create the -wal and -shm files, and cannot read without them.
    let mut persist = 1;
    // SAFETY: the handle is open, and this opcode takes a pointer to an int that outlives the call.
    unsafe {
        ffi::sqlite3_file_control(
            connection.handle(),
            c"main".as_ptr(),
            ffi::SQLITE_FCNTL_PERSIST_WAL,
            (&raw mut persist).cast(),
        )
    };
    Ok(connection)
}

pub fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

pub fn is_corruption(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    causes.any(|code| matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Renames `x.db` to `x.LABEL.db`, with its companions, so that it can still be looked into.
pub fn set_aside(path: &Path, label: &str) -> std::io::Result<()> {
    let rename =
        |ending: &str| std::fs::rename(path.with_extension(ending), path.with_extension(format!("{label}.{ending}")));
    let _ = (rename("db-wal"), rename("db-shm"));
    rename("db")
}

pub fn set_aside_copies(home: &Home) -> impl Iterator<Item = PathBuf> {
    let is_copy = |name: &str| name.starts_with("wolf.corrupt-") && name.ends_with(".db");
    let entries = std::fs::read_dir(home.dir()).into_iter().flatten().flatten();
    entries.filter(move |entry| is_copy(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
}
