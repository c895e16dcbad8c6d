//! One client: frames in, answers out. A client that stalls holds only its own task.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use interprocess::local_socket::tokio::Stream;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::{spawn_blocking, yield_now};
use tokio::time::timeout;
use wolf_protocol::{Envelope, Verb, frame};

use crate::app::{App, PendingAck, requests};
use crate::http::Dashboard;

/// Every client of ours has given up by then.
const STALLED_AFTER: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// With this much room, a usual frame takes one read.
const READ_BYTES: usize = 16 << 10;

/// Where frames go.
#[derive(Clone)]
pub struct Handlers {
    pub app: Arc<App>,
    pub dashboard: Arc<Dashboard>,
}

pub struct Connection {
    stream: Stream,
    handlers: Handlers,
    /// What has been read and is not yet a whole frame.
    received: Vec<u8>,
    /// The last reply, until the client acknowledges it. It counts as missed if the connection ends first.
    unacknowledged: Option<PendingAck>,
}

impl Connection {
    pub fn new(stream: Stream, handlers: Handlers) -> Self {
        Self {
            stream,
            handlers,
            received: Vec::new(),
            unacknowledged: None,
        }
    }

    pub async fn serve(mut self) {
        let Err(error) = self.serve_frames().await else {
            return;
        };
        // A client that passes its deadline simply leaves.
        if !matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) {
            tracing::warn!(%error, "dropped a client");
        }
    }

    async fn serve_frames(&mut self) -> io::Result<()> {
        while let Some(envelope) = self.next_frame().await? {
            match envelope.verb {
                Verb::TELL | Verb::REJECT => self.handlers.app.tell(envelope),
                Verb::ASK => self.answer_event(envelope).await?,
                Verb::CONTROL => self.answer_request(envelope).await?,
                Verb::ACK => {
                    if let Some(ack) = self.unacknowledged.take() {
                        ack.confirm();
                    }
                }
                _ => tracing::warn!(verb = ?envelope.verb, "ignored a frame of a later release"),
            }
        }
        Ok(())
    }

    async fn answer_event(&mut self, envelope: Envelope) -> io::Result<()> {
        let_earlier_frames_pass().await;
        let answer = self.handlers.app.ask(envelope);
        let answer = tokio::select! {
            biased;
            answer = answer => answer.unwrap_or_default(),
            // The actor then learns at once that its reply is missed, and gives its notes to the next one.
            outcome = self.until_client_leaves() => return outcome,
        };
        self.unacknowledged = answer.ack;
        self.send(&answer.bytes).await
    }

    async fn answer_request(&mut self, envelope: Envelope) -> io::Result<()> {
        let is_ping = envelope.payload.is_empty();
        if is_ping {
            return self.send(&[]).await;
        }
        let_earlier_frames_pass().await;
        let Handlers { app, dashboard } = self.handlers.clone();
        let reply = spawn_blocking(move || requests::answer(&app, &envelope, || dashboard.serve(&app, None))).await?;
        self.send(&reply).await
    }

    /// `None` once the client has left.
    async fn next_frame(&mut self) -> io::Result<Option<Envelope>> {
        loop {
            if let Some((envelope, length)) = frame::decode(&self.received)? {
                self.received.drain(..length);
                return Ok(Some(envelope));
            }
            if self.read_unless_silent().await? == 0 {
                return Ok(None);
            }
        }
    }

    async fn read_unless_silent(&mut self) -> io::Result<usize> {
        if let Ok(outcome) = timeout(STALLED_AFTER, self.read()).await {
            return outcome;
        }
        let services = self.handlers.app.services.clone();
        let _counted = Counted::new(&services.stalled_clients);
        timeout(LONGEST_SILENCE - STALLED_AFTER, self.read()).await?
    }

    async fn until_client_leaves(&mut self) -> io::Result<()> {
        while self.read().await? > 0 {
            if self.received.len() > 2 * frame::MAX_BODY {
                return Err(io::Error::other("it sends too much while it waits for an answer"));
            }
        }
        Ok(())
    }

    async fn read(&mut self) -> io::Result<usize> {
        self.received.reserve(READ_BYTES);
        self.stream.read_buf(&mut self.received).await
    }

    async fn send(&mut self, body: &[u8]) -> io::Result<()> {
        timeout(LONGEST_SILENCE, self.stream.write_all(&frame::wrap(body))).await?
    }
}

/// Every frame that was complete before this one has to reach its actor first, acknowledgements included. Each yield
/// has the runtime poll the sockets and run the tasks that are ready: once to accept a client, and once to read it.
async fn let_earlier_frames_pass() {
    yield_now().await;
    yield_now().await;
}

/// Adds one to a count for as long as it lives.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
