//! A timer's signal interrupts whatever call blocks.

use std::fs::File;
use std::os::fd::FromRawFd;
use std::time::Duration;
use std::{io, mem, ptr};

use wolf_protocol::Home;
use wolf_protocol::platform::Stream;

/// Interrupts repeat, because one could land just before a call starts to block.
const REPEAT: Duration = Duration::from_millis(5);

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
        it_interval: time(REPEAT),
    };
    // SAFETY: the struct is initialised and outlives the call.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
}

pub fn connect(home: &Home) -> io::Result<Stream> {
    home.connect()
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
