//! Nothing interrupts a call on Windows. The pipe has a time limit of its own, and each standard stream is served by
//! a thread that is waited for only so long, and ends with the process.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use wolf_protocol::Home;
use wolf_protocol::platform::Stream;

/// A reply that has arrived gets this long to be printed, however late it is.
const TIME_TO_PRINT: Duration = Duration::from_millis(50);
const PIECE_BYTES: usize = 64 << 10;

thread_local! {
    static DUE: Cell<Instant> = Cell::new(Instant::now());
    static PIECES: Receiver<Vec<u8>> = start_reading();
    /// What has arrived and was not yet asked for.
    static UNREAD: RefCell<VecDeque<u8>> = RefCell::default();
}

pub fn prepare() {}

pub fn interrupt_after(delay: Duration) {
    DUE.set(Instant::now() + delay);
}

/// Only the calls in this file are limited, so there is no timer to stop.
pub fn disarm() {}

fn time_left() -> Duration {
    DUE.get().saturating_duration_since(Instant::now())
}

pub fn connect(home: &Home) -> io::Result<Stream> {
    home.connect_within(time_left())
}

pub fn stdin() -> impl Read {
    Stdin
}

pub fn stdout() -> impl Write {
    Stdout
}

/// The channel closes at the end of the input.
fn start_reading() -> Receiver<Vec<u8>> {
    let (sender, pieces) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        let mut piece = vec![0; PIECE_BYTES];
        while let Ok(length @ 1..) = io::stdin().read(&mut piece) {
            if sender.send(piece[..length].to_vec()).is_err() {
                return;
            }
        }
    });
    pieces
}

struct Stdin;

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        UNREAD.with_borrow_mut(|unread| {
            if unread.is_empty() {
                match PIECES.with(|pieces| pieces.recv_timeout(time_left())) {
                    Ok(piece) => *unread = piece.into(),
                    Err(RecvTimeoutError::Disconnected) => return Ok(0),
                    Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                }
            }
            unread.read(buffer)
        })
    }
}

struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (sender, outcome) = mpsc::channel();
        let copy = bytes.to_vec();
        std::thread::spawn(move || {
            let mut stdout = io::stdout();
            sender.send(stdout.write_all(&copy).and_then(|()| stdout.flush()))
        });
        let written = outcome.recv_timeout(time_left().max(TIME_TO_PRINT));
        written.map_err(|_| ErrorKind::TimedOut)??;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
