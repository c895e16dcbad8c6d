//! Reading the event from stdin. A busy agent writes late, so this has a longer limit than the deadline.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use wolf_protocol::envelope::MAX_PAYLOAD;
use wolf_protocol::route::Route;

use crate::platform;

/// How long a silent stdin is waited for at a time. After each wait, a whole event is taken as it is.
const WAIT: Duration = Duration::from_millis(100);
/// Together they stay under three seconds, the shortest time that an agent allows a hook.
const MOST_WAITS: u32 = 25;

pub struct Input {
    pub payload: Vec<u8>,
    pub route: Route,
}

/// The error says why the input is no event.
pub fn read(agent: &str) -> Result<Input, &'static str> {
    let mut payload = Vec::with_capacity(16 << 10);
    for _ in 0..MOST_WAITS {
        platform::interrupt_after(WAIT);
        let room = MAX_PAYLOAD + 1 - payload.len();
        let reading = Interruptible(platform::stdin())
            .take(room as u64)
            .read_to_end(&mut payload);
        if payload.len() > MAX_PAYLOAD {
            return Err("over 16 MiB");
        }
        if let Some(route) = Route::of(agent, &payload) {
            return Ok(Input { payload, route });
        }
        if reading.is_ok() {
            return Err("not JSON");
        }
    }
    Err("stdin stalled")
}

/// `read_to_end` would go on after an interrupt.
struct Interruptible<T>(T);

impl<T: Read> Read for Interruptible<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|_| ErrorKind::TimedOut.into())
    }
}
