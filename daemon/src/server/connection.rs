//! One client, read and written without ever waiting for it.

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use interprocess::local_socket::Stream;
use wolf_protocol::{Envelope, frame};

use crate::app::Promise;

const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub struct Connection {
    pub stream: Stream,
    pub serial: u64,
    inbox: Vec<u8>,
    outbox: Vec<u8>,
    /// Waits for this client's acknowledgement.
    pub promise: Option<Promise>,
    /// A worker thread is preparing its reply.
    pub is_waiting: bool,
    is_closed: bool,
    last_heard: Instant,
}

impl Connection {
    pub fn new(stream: Stream, serial: u64) -> Self {
        // With room from the start, a usual frame takes one read.
        let (inbox, outbox) = (Vec::with_capacity(8 << 10), Vec::new());
        Self {
            stream,
            serial,
            inbox,
            outbox,
            promise: None,
            is_waiting: false,
            is_closed: false,
            last_heard: Instant::now(),
        }
    }

    /// The frames that are complete by now.
    pub fn receive(&mut self) -> Vec<Envelope> {
        let room = (2 * frame::MAX_BODY).saturating_sub(self.inbox.len()) as u64;
        let reading = (&self.stream).take(room).read_to_end(&mut self.inbox);
        self.is_closed |= !reading.is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        let mut frames = Vec::new();
        loop {
            match frame::decode(&self.inbox) {
                Ok(Some((envelope, used))) => {
                    self.inbox.drain(..used);
                    self.last_heard = Instant::now();
                    frames.push(envelope);
                }
                Ok(None) => return frames,
                Err(_) => {
                    self.is_closed = true;
                    return frames;
                }
            }
        }
    }

    pub fn reply(&mut self, body: &[u8]) {
        self.outbox = frame::wrap(body);
        self.last_heard = Instant::now();
        self.flush();
    }

    pub fn flush(&mut self) {
        while self.has_unsent() {
            match (&self.stream).write(&self.outbox) {
                Ok(0) => return,
                Ok(sent) => drop(self.outbox.drain(..sent)),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return,
                Err(_) => self.is_closed = true,
            }
        }
    }

    pub fn has_unsent(&self) -> bool {
        !self.outbox.is_empty() && !self.is_closed
    }

    /// Every client of ours has given up by then.
    pub fn is_stalled(&self) -> bool {
        !self.is_waiting && self.last_heard.elapsed() > Duration::from_secs(2)
    }

    pub fn is_finished(&self) -> bool {
        self.is_closed || !self.is_waiting && self.last_heard.elapsed() > LONGEST_SILENCE
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(promise) = self.promise.take() {
            promise.release();
        }
    }
}
