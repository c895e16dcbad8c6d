//! What the system offers for files that other programs use at the same time.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

/// Makes the open return at once, even if a FIFO has taken the file's place.
pub fn never_blocking(options: &mut OpenOptions) -> &mut OpenOptions {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NONBLOCK | libc::O_NOCTTY);
    options
}

/// A temporary file with the permissions that any new file would get.
pub fn draft_in(dir: &Path) -> io::Result<tempfile::NamedTempFile> {
    // The library's own kind would be private, and on Windows would stay marked as temporary after a rename.
    tempfile::Builder::new()
        .suffix(".tmp")
        .make_in(dir, |path| File::create_new(path))
}

/// On Windows it fails while a virus scanner or a reader has either file open, which is rarely for long.
pub fn rename_over(from: &Path, to: &Path) -> io::Result<()> {
    const IN_USE: [i32; 2] = [5, 32];
    const MOST_RETRIES: u32 = if cfg!(windows) { 100 } else { 0 };
    let mut retries = 0..MOST_RETRIES;
    loop {
        let outcome = fs::rename(from, to);
        let is_in_use = |error: &io::Error| error.raw_os_error().is_some_and(|code| IN_USE.contains(&code));
        if !outcome.as_ref().is_err_and(is_in_use) || retries.next().is_none() {
            return outcome;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// When the file last changed, in nanoseconds since the Unix epoch. No program can set this time back.
#[cfg(unix)]
pub fn changed_nanos(metadata: &Metadata) -> i64 {
    use std::os::unix::fs::MetadataExt;
    let whole_seconds = metadata.ctime().saturating_mul(1_000_000_000);
    whole_seconds.saturating_add(metadata.ctime_nsec())
}

/// When the file was last written, in nanoseconds since the Unix epoch.
#[cfg(windows)]
pub fn changed_nanos(metadata: &Metadata) -> i64 {
    const TICKS_BEFORE_UNIX_EPOCH: i64 = 116_444_736_000_000_000;
    let ticks = std::os::windows::fs::MetadataExt::last_write_time(metadata) as i64;
    (ticks - TICKS_BEFORE_UNIX_EPOCH) * 100
}

/// Gives each of the two files the other's name. `path` names a whole file at every moment.
pub fn exchange(spare: &Path, path: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        let unsupported = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::PERM];
        match renameat_with(CWD, spare, CWD, path, RenameFlags::EXCHANGE) {
            Err(errno) if unsupported.contains(&errno) => {}
            outcome => return Ok(outcome?),
        }
    }
    exchange_in_steps(spare, path)
}

/// A second name keeps hold of the old file, and so of whatever is still written to it.
fn exchange_in_steps(spare: &Path, path: &Path) -> io::Result<()> {
    let second_name = spare.with_extension("old.tmp");
    if fs::hard_link(path, &second_name).is_err() {
        // The file system has no hard links.
        fs::copy(path, &second_name)?;
    }
    if let Err(error) = rename_over(spare, path) {
        fs::remove_file(&second_name)?;
        return Err(error);
    }
    rename_over(&second_name, spare)
}

/// Whether any program has a file open for writing.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux says"))]
pub enum Writers<'a> {
    /// Whoever opens it for writing now waits until the lease is dropped.
    None(#[cfg_attr(target_os = "linux", expect(dead_code, reason = "only its life matters"))] Lease<'a>),
    Some,
    /// The system does not say.
    Unknown,
}

pub struct Lease<'a>(#[cfg_attr(not(target_os = "linux"), expect(dead_code))] &'a File);

#[cfg(not(target_os = "linux"))]
pub fn writers_of(_file: &File) -> Writers<'_> {
    Writers::Unknown
}

/// `file` is open for reading only. Linux grants a read lease only while nobody has it open for writing.
#[cfg(target_os = "linux")]
pub fn writers_of(file: &File) -> Writers<'_> {
    const F_SETSIG: libc::c_int = 10;
    // A writer's arrival is signalled. SIGIO, the default, would end the process; SIGURG is ignored.
    let leased = control(file, F_SETSIG, libc::SIGURG).and_then(|()| control(file, libc::F_SETLEASE, libc::F_RDLCK));
    match leased {
        Ok(()) => Writers::None(Lease(file)),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock && is_on_local_disk(file) => Writers::Some,
        // It is another user's file, or leases are turned off.
        Err(_) => Writers::Unknown,
    }
}

/// A network file system refuses a lease in the same words when nobody is writing.
#[cfg(target_os = "linux")]
fn is_on_local_disk(file: &File) -> bool {
    const LOCAL: [u32; 8] = [
        0x0000_ef53, // ext4
        0x9123_683e, // Btrfs
        0x5846_5342, // XFS
        0x0102_1994, // tmpfs
        0x794c_7630, // OverlayFS
        0xf2f5_2010, // F2FS
        0x2fc1_2fc1, // ZFS
        0xca45_1a4e, // bcachefs
    ];
    rustix::fs::fstatfs(file).is_ok_and(|system| LOCAL.contains(&(system.f_type as u32)))
}

#[cfg(target_os = "linux")]
fn control(file: &File, command: libc::c_int, argument: libc::c_int) -> io::Result<()> {
    // SAFETY: the descriptor is open, and the commands used here take an int and touch no memory.
    match unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(file), command, argument) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        {
            use crate::error::OrWarn;
            control(self.0, libc::F_SETLEASE, libc::F_UNLCK).or_warn("a file's lease lasts until the file is closed");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn either_way_of_exchanging_keeps_hold_of_what_is_still_written_to_the_old_file() {
        for exchange in [exchange, exchange_in_steps] {
            let dir = tempfile::tempdir().unwrap();
            let (spare, path) = (dir.path().join("spare.tmp"), dir.path().join("notes.md"));
            fs::write(&spare, "new\n").unwrap();
            fs::write(&path, "old\n").unwrap();
            let mut appender = File::options().append(true).open(&path).unwrap();
            exchange(&spare, &path).unwrap();
            appender.write_all(b"late\n").unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "new\n");
            assert_eq!(fs::read_to_string(&spare).unwrap(), "old\nlate\n");
            assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
        }
    }
}
