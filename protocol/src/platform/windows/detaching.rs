//! Starting a process that outlives its starter and holds nothing of it.

use std::io::{self, ErrorKind};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// Handles are multiples of four. An inherited one keeps the number that it had in the agent.
const HIGHEST_HANDLE: usize = 1 << 16;

/// The child gets a console without a window. Its own children, such as git and scans, share that console,
/// where with none at all each would open a window.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    keep_handles_from_children();
    let apart = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // An agent may end all of a hook's job with the hook. Not every job lets a process leave.
    match command.creation_flags(apart | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => command.creation_flags(apart).spawn(),
        outcome => outcome,
    }
}

/// An agent waits for every pipe that it handed to a hook to close, and a shell in between leaves copies of them.
fn keep_handles_from_children() {
    for number in (4..HIGHEST_HANDLE).step_by(4) {
        // SAFETY: the call changes one flag, and only fails for a number that is no handle.
        unsafe { SetHandleInformation(number as HANDLE, HANDLE_FLAG_INHERIT, 0) };
    }
}
