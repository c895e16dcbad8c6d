//! Waiting for clients, which differs between operating systems.

pub use imp::*;

/// As much as a main thread has: parsers recurse.
pub const WORKER_STACK: usize = 8 << 20;

#[cfg(unix)]
mod imp {
    use std::io::{self, Read, Write};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::net::UnixStream;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    use interprocess::local_socket::{Listener, Stream};
    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGINT, SIGTERM};
    use wolf_protocol::Home;

    use crate::server::connection::Connection;

    pub fn create_home(home: &Home) -> io::Result<()> {
        home.create()?;
        std::fs::set_permissions(home.dir(), PermissionsExt::from_mode(0o700))
    }

    pub struct Waker {
        sender: UnixStream,
        receiver: UnixStream,
        signalled: Arc<AtomicBool>,
    }

    impl Waker {
        pub fn new() -> io::Result<Self> {
            let (sender, receiver) = UnixStream::pair()?;
            sender.set_nonblocking(true)?;
            receiver.set_nonblocking(true)?;
            let signalled = Arc::<AtomicBool>::default();
            for signal in [SIGTERM, SIGINT] {
                signal_hook::flag::register(signal, signalled.clone())?;
                signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
            }
            Ok(Self {
                sender,
                receiver,
                signalled,
            })
        }

        pub fn wake(&self) {
            let _ = (&self.sender).write(b".");
        }

        pub fn was_signalled(&self) -> bool {
            self.signalled.load(Ordering::Relaxed)
        }

        /// Returns when a client needs attention, on a wake, or after `timeout`.
        pub fn wait(&self, listener: &Listener, connections: &[Connection], timeout: Duration) {
            let Listener::UdSocket(listener) = listener;
            let mut watched = vec![
                PollFd::new(&self.receiver, PollFlags::IN),
                PollFd::new(listener, PollFlags::IN),
            ];
            watched.extend(connections.iter().map(|connection| {
                let Stream::UdSocket(stream) = &connection.stream;
                PollFd::new(
                    stream,
                    if connection.has_unsent() {
                        PollFlags::IN | PollFlags::OUT
                    } else {
                        PollFlags::IN
                    },
                )
            }));
            if poll(&mut watched, timeout.try_into().ok().as_ref()).is_ok() && !watched[0].revents().is_empty() {
                let _ = (&self.receiver).read(&mut [0; 256]);
            }
        }
    }
}

#[cfg(windows)]
mod imp {
    use std::io;
    use std::time::Duration;

    use interprocess::local_socket::Listener;
    use wolf_protocol::Home;

    use crate::server::connection::Connection;

    pub fn create_home(home: &Home) -> io::Result<()> {
        home.create()
    }

    /// Named pipes cannot be polled, so the loop runs on a short timer and needs no waking.
    pub struct Waker;

    impl Waker {
        pub fn new() -> io::Result<Self> {
            Ok(Self)
        }

        pub fn wake(&self) {}

        pub fn was_signalled(&self) -> bool {
            false
        }

        pub fn wait(&self, _: &Listener, _: &[Connection], timeout: Duration) {
            std::thread::sleep(timeout.min(Duration::from_millis(2)));
        }
    }
}
