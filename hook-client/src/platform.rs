//! Interrupting blocked calls, and unbuffered standard streams.

pub use imp::*;

/// Interrupts repeat, because one could land just before a call starts to block.
const REPEAT: std::time::Duration = std::time::Duration::from_millis(5);

#[cfg(unix)]
mod imp {
    use std::fs::File;
    use std::os::fd::FromRawFd;
    use std::time::Duration;
    use std::{mem, ptr};

    extern "C" fn interrupt(_signal: libc::c_int) {}

    pub fn prepare() {
        // SAFETY: zeroed structs are valid here, and the handler does nothing. Without SA_RESTART the
        // signal makes a blocked call return.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = interrupt as *const () as usize;
            libc::sigaction(libc::SIGALRM, &action, ptr::null_mut());
            libc::sigprocmask(libc::SIG_SETMASK, &action.sa_mask, ptr::null_mut());
            libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        }
    }

    pub fn interrupt_after(delay: Duration) {
        set_timer(delay.max(Duration::from_micros(1)));
    }

    pub fn disarm() {
        set_timer(Duration::ZERO);
    }

    fn set_timer(delay: Duration) {
        let time = |span: Duration| libc::timeval {
            tv_sec: span.as_secs() as _,
            tv_usec: span.subsec_micros() as _,
        };
        let timer = libc::itimerval {
            it_value: time(delay),
            it_interval: time(super::REPEAT),
        };
        // SAFETY: the struct is initialised and outlives the call.
        unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
    }

    pub fn stdin() -> &'static File {
        standard_stream(libc::STDIN_FILENO)
    }

    pub fn stdout() -> &'static File {
        standard_stream(libc::STDOUT_FILENO)
    }

    fn standard_stream(fd: libc::c_int) -> &'static File {
        // SAFETY: the file is leaked, so it never closes the descriptor.
        Box::leak(Box::new(unsafe { File::from_raw_fd(fd) }))
    }
}

#[cfg(windows)]
mod imp {
    use std::ffi::c_void;
    use std::fs::File;
    use std::os::windows::io::{AsRawHandle, FromRawHandle};
    use std::sync::Mutex;
    use std::time::{Duration, Instant};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentThreadId() -> u32;
        fn OpenThread(access: u32, inherit: i32, thread: u32) -> *mut c_void;
        fn CancelSynchronousIo(thread: *mut c_void) -> i32;
    }

    const THREAD_TERMINATE: u32 = 1;
    /// How long a call that ignores cancellation may overrun before the process gives up.
    const GRACE: Duration = Duration::from_millis(50);
    static DUE: Mutex<Option<Instant>> = Mutex::new(None);

    pub fn prepare() {
        // SAFETY: both calls take plain numbers.
        let main = unsafe { OpenThread(THREAD_TERMINATE, 0, GetCurrentThreadId()) } as usize;
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(super::REPEAT);
                match DUE
                    .lock()
                    .ok()
                    .and_then(|due| Instant::now().checked_duration_since((*due)?))
                {
                    Some(overrun) if overrun > GRACE => std::process::exit(0),
                    // SAFETY: the handle stays open until the process exits.
                    Some(_) => _ = unsafe { CancelSynchronousIo(main as *mut c_void) },
                    None => {}
                }
            }
        });
    }

    pub fn interrupt_after(delay: Duration) {
        set_due(Some(Instant::now() + delay));
    }

    pub fn disarm() {
        set_due(None);
    }

    fn set_due(time: Option<Instant>) {
        if let Ok(mut due) = DUE.lock() {
            *due = time;
        }
    }

    pub fn stdin() -> &'static File {
        standard_stream(&std::io::stdin())
    }

    pub fn stdout() -> &'static File {
        standard_stream(&std::io::stdout())
    }

    fn standard_stream(stream: &impl AsRawHandle) -> &'static File {
        // SAFETY: the file is leaked, so it never closes the handle.
        Box::leak(Box::new(unsafe { File::from_raw_handle(stream.as_raw_handle()) }))
    }
}
