//! Users, each known by the text of its security identifier.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use widestring::U16CStr;
use windows_sys::Win32::Foundation::{ERROR_SUCCESS, LocalFree};
use windows_sys::Win32::Security::Authorization::{ConvertSidToStringSidW, GetSecurityInfo, SE_KERNEL_OBJECT};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// The same in an elevated terminal and in an ordinary one.
pub fn own_user() -> io::Result<String> {
    // Room for the record and the longest identifier behind it, aligned for the record's pointer.
    let mut record = [0_u64; 16];
    let mut token = null_mut();
    let mut length = 0;
    // SAFETY: each call is given live buffers and their true sizes, and a result is used only after a success.
    unsafe {
        if OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) == 0 {
            return Err(io::Error::last_os_error());
        }
        let token = OwnedHandle::from_raw_handle(token);
        let room = size_of_val(&record) as u32;
        if GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            record.as_mut_ptr().cast(),
            room,
            &mut length,
        ) == 0
        {
            return Err(io::Error::last_os_error());
        }
        as_text((*record.as_ptr().cast::<TOKEN_USER>()).User.Sid)
    }
}

pub(super) fn owner_of(object: &impl AsRawHandle) -> io::Result<String> {
    let mut owner = null_mut();
    let mut descriptor = null_mut();
    // SAFETY: the handle is open. `owner` points into `descriptor`, which is freed after its last use.
    unsafe {
        let status = GetSecurityInfo(
            object.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor,
        );
        if status != ERROR_SUCCESS {
            return Err(io::Error::from_raw_os_error(status as i32));
        }
        let text = as_text(owner);
        LocalFree(descriptor);
        text
    }
}

/// # Safety
/// `identifier` is null or points to a live identifier.
unsafe fn as_text(identifier: PSID) -> io::Result<String> {
    let mut wide = null_mut();
    // SAFETY: on success the call gives a terminated string, which is ours to free.
    unsafe {
        if ConvertSidToStringSidW(identifier, &mut wide) == 0 {
            return Err(io::Error::last_os_error());
        }
        let text = U16CStr::from_ptr_str(wide).to_string_lossy();
        LocalFree(wide.cast());
        Ok(text)
    }
}
