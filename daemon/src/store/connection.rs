//! Opening a SQLite file, and telling when it is damaged.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use wolf_protocol::Home;

use crate::platform::shared_files;

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub fn schema_version(connection: &Connection) -> rusqlite::Result<usize> {
    connection
        .pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
        .map(|version| version as usize)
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

/// Only a URI can ask for that, so the path is spelt as one.
pub fn attach_read_only(connection: &Connection, path: &Path, name: &str) -> rusqlite::Result<()> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    connection.execute("ATTACH ? AS ?", (format!("file:{escaped}?mode=ro"), name))?;
    Ok(())
}

pub fn is_corruption(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    causes.any(|code| matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Renames `x.db` to `x.LABEL.db`, with its companions, so that it can still be looked into.
pub fn set_aside(path: &Path, label: &str) -> std::io::Result<()> {
    let rename = |ending: &str| {
        shared_files::rename_over(
            &path.with_extension(ending),
            &path.with_extension(format!("{label}.{ending}")),
        )
    };
    let _ = (rename("db-wal"), rename("db-shm"));
    rename("db")
}

pub fn set_aside_copies(home: &Home) -> impl Iterator<Item = PathBuf> {
    let is_copy = |name: &str| name.contains(".corrupt-") && name.ends_with(".db");
    let entries = std::fs::read_dir(home.dir()).into_iter().flatten().flatten();
    entries
        .filter(move |entry| is_copy(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
}
