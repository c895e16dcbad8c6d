//! Another process's command line, where the system shows it.

#[cfg(target_os = "linux")]
pub fn arguments_of(process: u32) -> Option<Vec<String>> {
    let line = std::fs::read(format!("/proc/{process}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect())
}

/// `ps` joins the arguments with spaces, so a path that holds one is not found, which errs towards caution.
#[cfg(all(unix, not(target_os = "linux")))]
pub fn arguments_of(process: u32) -> Option<Vec<String>> {
    let mut ps = std::process::Command::new("ps");
    let shown = ps
        .args(["-ww", "-o", "args=", "-p", &process.to_string()])
        .output()
        .ok()?;
    let line = String::from_utf8_lossy(&shown.stdout);
    shown
        .status
        .success()
        .then(|| line.split_whitespace().map(str::to_owned).collect())
}

#[cfg(windows)]
pub fn arguments_of(process: u32) -> Option<Vec<String>> {
    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

    let line = widestring::U16CString::from_vec_truncate(windows::command_line_of(process)?);
    let mut count = 0;
    // SAFETY: the line is terminated. The call gives `count` terminated strings in one block, which is ours to free.
    unsafe {
        let words = std::ptr::NonNull::new(CommandLineToArgvW(line.as_ptr(), &mut count))?.as_ptr();
        let text_of = |at| widestring::U16CStr::from_ptr_str(*words.add(at)).to_string_lossy();
        let arguments = (0..count as usize).map(text_of).collect();
        LocalFree(words.cast());
        Some(arguments)
    }
}

/// A process keeps its command line in its own memory, behind two records that `winternl.h` declares.
#[cfg(windows)]
mod windows {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
    use std::ptr::{NonNull, null_mut};

    use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
    use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
    use windows_sys::Win32::System::Threading::{
        OpenProcess, PROCESS_BASIC_INFORMATION, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_VM_READ,
    };

    pub fn command_line_of(process: u32) -> Option<Vec<u16>> {
        let mut basics = PROCESS_BASIC_INFORMATION::default();
        // SAFETY: the handle is ours alone, the record is given with its true size, and all that is read is plain data.
        unsafe {
            let handle = NonNull::new(OpenProcess(
                PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ,
                0,
                process,
            ))?;
            let process = OwnedHandle::from_raw_handle(handle.as_ptr());
            let (record, size) = ((&raw mut basics).cast(), size_of_val(&basics) as u32);
            if NtQueryInformationProcess(
                process.as_raw_handle(),
                ProcessBasicInformation,
                record,
                size,
                null_mut(),
            ) < 0
            {
                return None;
            }
            let parameters = read(&process, basics.PebBaseAddress, 1)?.pop()?.ProcessParameters;
            let line = read(&process, parameters, 1)?.pop()?.CommandLine;
            read(&process, line.Buffer, usize::from(line.Length) / 2)
        }
    }

    /// # Safety
    /// Any bytes make a valid `T`.
    unsafe fn read<T: Clone + Default>(process: &OwnedHandle, address: *const T, count: usize) -> Option<Vec<T>> {
        let mut values = vec![T::default(); count];
        let (buffer, size) = (values.as_mut_ptr().cast(), size_of_val(&values[..]));
        // SAFETY: the buffer has that size. The address is one in the other process, which the system checks.
        let is_read = unsafe { ReadProcessMemory(process.as_raw_handle(), address.cast(), buffer, size, null_mut()) };
        (is_read != 0).then_some(values)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_process_has_the_arguments_that_it_was_started_with() {
        let found = super::arguments_of(std::process::id()).unwrap();
        assert!(found.starts_with(&Vec::from_iter(std::env::args())), "{found:?}");
    }
}
