//! The socket loop. Each round reads everything that has arrived and applies the tells and
//! acknowledgements before it answers anyone, which is what keeps events in order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use interprocess::local_socket::{self, prelude::*};
use parking_lot::Mutex;
use wolf_protocol::platform::{listen, peer_is_same_user};
use wolf_protocol::{Envelope, Home, Verb, route};

use super::connection::Connection;
use super::dispatch::Answer;
use super::{Daemon, Exit, platform};
use crate::app::Arrival;
use crate::store::database::{LARGEST_LOG, MAIN};

const TICK: Duration = Duration::from_secs(1);
const LONGEST_DRAIN: Duration = Duration::from_secs(1);
/// Below the usual limit of 1,024 open files. Past it the oldest client is dropped.
const MOST_CONNECTIONS: usize = 512;

pub struct Listener {
    daemon: Arc<Daemon>,
    lock: same_file::Handle,
    socket: local_socket::Listener,
    connections: Vec<Connection>,
    accepted: u64,
    /// The write-ahead log may grow to this size.
    largest_log: u64,
    /// From worker threads, by the serial number of the connection that waits.
    answers: Arc<Mutex<Vec<(u64, Answer)>>>,
}

fn bind(home: &Home) -> Result<local_socket::Listener> {
    // Whatever is there is stale: we hold the lock.
    let _ = std::fs::remove_file(home.socket());
    listen(&home.socket()).with_context(|| format!("cannot listen on {}", home.socket().display()))
}

impl Listener {
    pub fn bind(daemon: Arc<Daemon>, lock: same_file::Handle) -> Result<Self> {
        Ok(Self {
            socket: bind(&daemon.home)?,
            largest_log: MAIN.log_bytes(&daemon.home) + LARGEST_LOG,
            daemon,
            lock,
            connections: Vec::new(),
            accepted: 0,
            answers: Arc::default(),
        })
    }

    /// Serves until told to exit, then unlinks the socket and finishes with the clients that it has.
    pub fn serve(&mut self) -> Exit {
        let mut last_tick = Instant::now();
        let exit = loop {
            self.round(TICK);
            if last_tick.elapsed() >= TICK {
                last_tick = Instant::now();
                self.check_home();
                let stalled = self
                    .connections
                    .iter()
                    .filter(|connection| connection.is_stalled())
                    .count();
                self.daemon.stalled.store(stalled, std::sync::atomic::Ordering::Relaxed);
            }
            if let Some(exit) = self
                .daemon
                .exit
                .lock()
                .take()
                .or_else(|| self.daemon.waker.was_signalled().then_some(Exit::Stop))
            {
                break exit;
            }
        };
        if !matches!(exit, Exit::HomeRemoved) {
            let _ = std::fs::remove_file(self.daemon.home.socket());
        }
        let started = Instant::now();
        // The first wait is for a client that found the socket just before it went.
        std::thread::sleep(Duration::from_millis(5));
        self.round(Duration::ZERO);
        while !self.connections.is_empty() && started.elapsed() < LONGEST_DRAIN {
            self.round(Duration::from_millis(20));
        }
        exit
    }

    fn check_home(&mut self) {
        let home = &self.daemon.home;
        if same_file::Handle::from_path(home.lock()).map_or_else(|_| !home.lock().exists(), |found| found != self.lock)
        {
            self.daemon.request_exit(Exit::HomeRemoved);
        } else if self.daemon.engine.store.writer.found_damage() {
            self.daemon.request_exit(Exit::Damaged);
        } else if cfg!(unix) && MAIN.log_bytes(home) > self.largest_log {
            self.daemon.request_exit(Exit::LogPinned);
        } else if cfg!(unix) && !home.socket().exists() {
            match bind(home) {
                Ok(socket) => self.socket = socket,
                Err(error) => tracing::warn!("{error:#}"),
            }
        }
    }

    fn round(&mut self, timeout: Duration) {
        self.daemon.waker.wait(&self.socket, &self.connections, timeout);
        while let Ok(stream) = self.socket.accept() {
            if peer_is_same_user(&stream) {
                self.accepted += 1;
                self.connections.push(Connection::new(stream, self.accepted));
            }
            if self.connections.len() > MOST_CONNECTIONS {
                break;
            }
        }
        let mut frames = Vec::new();
        for connection in &mut self.connections {
            connection.flush();
            for envelope in connection.receive() {
                match connection.promise.take_if(|_| envelope.verb == Verb::ACK) {
                    Some(promise) => self.daemon.acknowledge(promise),
                    None => frames.push((connection.serial, envelope)),
                }
            }
        }
        self.connections.retain(|connection| !connection.is_finished());
        if self.connections.len() > MOST_CONNECTIONS {
            self.connections.remove(0);
        }
        frames.sort_by_key(|(_, envelope)| (matches!(envelope.verb, Verb::ASK | Verb::CONTROL), envelope.sent_at));
        for (serial, envelope) in frames {
            self.dispatch(serial, envelope);
        }
        let answers = std::mem::take(&mut *self.answers.lock());
        for (serial, answer) in answers {
            self.deliver(serial, answer);
        }
    }

    fn dispatch(&mut self, serial: u64, envelope: Envelope) {
        self.daemon.lookout.see(&envelope);
        match envelope.verb {
            Verb::CONTROL => self.answer_aside(serial, move |daemon| daemon.control(&envelope)),
            Verb::ASK if route::may_take_long(&envelope.payload) => {
                self.answer_aside(serial, move |daemon| daemon.event(&envelope, Arrival::Ask))
            }
            Verb::ASK => self.deliver(serial, self.daemon.event(&envelope, Arrival::Ask)),
            Verb::TELL | Verb::REJECT => drop(self.daemon.event(&envelope, Arrival::Tell)),
            _ => {}
        }
    }

    /// Slow work goes to a thread of its own, so that no other answer queues behind it.
    fn answer_aside(&mut self, serial: u64, work: impl FnOnce(&Daemon) -> Answer + Send + 'static) {
        let (daemon, answers) = (self.daemon.clone(), self.answers.clone());
        let worker = std::thread::Builder::new()
            .stack_size(platform::WORKER_STACK)
            .spawn(move || {
                let answer = work(&daemon);
                answers.lock().push((serial, answer));
                daemon.waker.wake();
            });
        if let Some(connection) = self
            .connections
            .iter_mut()
            .find(|connection| connection.serial == serial)
        {
            connection.is_waiting = worker.is_ok();
        }
    }

    fn deliver(&mut self, serial: u64, answer: Answer) {
        match (
            self.connections
                .iter_mut()
                .find(|connection| connection.serial == serial),
            answer.promise,
        ) {
            (Some(connection), promise) => {
                (connection.promise, connection.is_waiting) = (promise, false);
                connection.reply(&answer.bytes);
            }
            (None, Some(promise)) => promise.release(),
            (None, None) => {}
        }
    }
}
