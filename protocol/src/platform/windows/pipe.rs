//! A client's end of the named pipe. `interprocess` has one too, but it can limit no wait.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use widestring::U16CString;
use windows_sys::Win32::Foundation::{ERROR_IO_PENDING, ERROR_PIPE_BUSY, WAIT_TIMEOUT};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_OVERLAPPED, ReadFile, SECURITY_IDENTIFICATION, WriteFile};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::WaitNamedPipeW;
use windows_sys::Win32::System::Threading::{CreateEventW, INFINITE, WaitForSingleObject};

use super::user::{own_user, owner_of};
use crate::path_hash;
use crate::platform::{of_another_user, real_path};

/// Even a call that is late gets this long, so that a client that had to wait for a processor loses nothing.
const SHORTEST_WAIT: Duration = Duration::from_millis(5);
/// The daemon may have gone meanwhile, which ends no wait.
const LONGEST_WAIT_FOR_A_TURN: u32 = 50;

pub struct Stream {
    pipe: File,
    /// Signalled when a read or write has finished.
    finished: OwnedHandle,
    due: Option<Instant>,
}

/// Pipes share one namespace on the machine. Every spelling of the daemon's folder gives the same name.
pub fn pipe_name(socket: &Path) -> io::Result<String> {
    let folder = real_path(socket.parent().unwrap_or(socket))?;
    Ok(format!(r"\\.\pipe\wolfd-{}", path_hash::of(&folder)))
}

/// It refuses a pipe that another user made: anyone can take a free name.
pub fn connect(socket: &Path, limit: Option<Duration>) -> io::Result<Stream> {
    let due = limit.map(|limit| Instant::now() + limit.max(SHORTEST_WAIT));
    let pipe = open_in_turn(&pipe_name(socket)?, due)?;
    if owner_of(&pipe)? != own_user()? {
        return Err(of_another_user());
    }
    // SAFETY: the call takes no buffer, and a handle that it returns is ours alone.
    let finished = unsafe {
        let event = CreateEventW(null(), 1, 0, null());
        if event.is_null() {
            return Err(io::Error::last_os_error());
        }
        OwnedHandle::from_raw_handle(event)
    };
    Ok(Stream { pipe, finished, due })
}

/// How long the next exchange with the daemon may take.
pub fn limit_waiting(stream: &mut Stream, limit: Option<Duration>) -> io::Result<()> {
    stream.due = limit.map(|limit| Instant::now() + limit);
    Ok(())
}

/// The daemon admits one client at a time, and the pipe is busy in between.
fn open_in_turn(name: &str, due: Option<Instant>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED);
    // Whoever made the pipe may not act in our name.
    options.security_qos_flags(SECURITY_IDENTIFICATION);
    loop {
        match options.open(name) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {}
            opened => return opened,
        }
        if due.is_some_and(|due| Instant::now() >= due) {
            return Err(ErrorKind::TimedOut.into());
        }
        let wide_name = U16CString::from_str_truncate(name);
        // SAFETY: the name is terminated and outlives the call.
        unsafe { WaitNamedPipeW(wide_name.as_ptr(), millis_until(due).min(LONGEST_WAIT_FOR_A_TURN)) };
    }
}

/// Rounded up, so that a wait which runs out ends after `due`.
fn millis_until(due: Option<Instant>) -> u32 {
    let Some(due) = due else { return INFINITE };
    let left = due.saturating_duration_since(Instant::now()).max(SHORTEST_WAIT);
    u32::try_from(left.as_millis() + 1).unwrap_or(INFINITE)
}

impl Stream {
    /// Runs one read or write until it finishes or is cancelled. Either way its buffer is free again afterwards.
    fn transfer(&self, start: impl FnOnce(*mut OVERLAPPED) -> i32) -> io::Result<usize> {
        let pipe = self.pipe.as_raw_handle();
        let mut operation = OVERLAPPED {
            hEvent: self.finished.as_raw_handle(),
            ..OVERLAPPED::default()
        };
        let operation = &raw mut operation;
        if start(operation) == 0 {
            let error = io::Error::last_os_error();
            if error.raw_os_error() != Some(ERROR_IO_PENDING as i32) {
                return Err(error);
            }
        }
        let mut moved = 0;
        // SAFETY: both handles are open, and the last call returns only once the system is done with `operation`.
        let (is_late, has_succeeded) = unsafe {
            let is_late = WaitForSingleObject(self.finished.as_raw_handle(), millis_until(self.due)) == WAIT_TIMEOUT;
            if is_late {
                CancelIoEx(pipe, operation);
            }
            (is_late, GetOverlappedResult(pipe, operation, &mut moved, 1) != 0)
        };
        match (has_succeeded, is_late) {
            (true, _) => Ok(moved as usize),
            (false, true) => Err(ErrorKind::TimedOut.into()),
            (false, false) => Err(io::Error::last_os_error()),
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = u32::try_from(buffer.len()).unwrap_or(u32::MAX);
        let pipe = self.pipe.as_raw_handle();
        // SAFETY: the buffer has that much room, and outlives the transfer.
        self.transfer(|operation| unsafe { ReadFile(pipe, buffer.as_mut_ptr(), room, null_mut(), operation) })
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        let pipe = self.pipe.as_raw_handle();
        // SAFETY: there are that many bytes, and they outlive the transfer.
        self.transfer(|operation| unsafe { WriteFile(pipe, bytes.as_ptr(), length, null_mut(), operation) })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
