//! An actor's one queue, and the messages that pass through it.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;
use wolf_protocol::Envelope;

use super::seen_events::Stored;
use super::state::ContextKey;
use super::use_cases::Booking;

/// Past this, a stuck worktree's events go to the spill.
const MOST_BYTES: usize = 64 << 20;
/// About what an envelope takes besides its payload.
const BYTES_PER_ENVELOPE: usize = 1024;
/// Once one message has taken this long, those who only want every worktree caught up go on without this one.
pub const STUCK_AFTER: Duration = Duration::from_millis(250);

pub enum Message {
    Event {
        envelope: Arc<Envelope>,
        origin: Origin,
    },
    /// What became of a reply.
    Settle {
        reply: Box<SentReply>,
        was_delivered: bool,
    },
    /// It is answered once everything before it has been applied.
    Barrier(mpsc::Sender<()>),
}

/// Who sent an event, and waits for what.
pub enum Origin {
    Teller,
    Asker(oneshot::Sender<Answer>),
    Spill(mpsc::Sender<Stored>),
}

/// The default says nothing.
#[derive(Default)]
pub struct Answer {
    /// For the client to print.
    pub bytes: Vec<u8>,
    pub ack: Option<PendingAck>,
}

/// A reply that is on its way to the agent.
pub struct SentReply {
    pub context: ContextKey,
    /// The event's time.
    pub at: i64,
    pub booking: Booking,
}

/// Tells the actor what became of a reply. Dropping it unconfirmed means that the reply was missed.
pub struct PendingAck {
    mailbox: Arc<Mailbox>,
    reply: Option<Box<SentReply>>,
    was_delivered: bool,
}

impl PendingAck {
    pub fn new(mailbox: Arc<Mailbox>, reply: SentReply) -> Self {
        Self {
            mailbox,
            reply: Some(Box::new(reply)),
            was_delivered: false,
        }
    }

    /// The client has printed the reply.
    pub fn confirm(mut self) {
        self.was_delivered = true;
    }

    /// For the actor itself, which settles a reply that it could not send before it takes the next event.
    pub(super) fn withdraw(mut self) -> Option<Box<SentReply>> {
        self.reply.take()
    }
}

impl Drop for PendingAck {
    fn drop(&mut self) {
        if let Some(reply) = self.reply.take() {
            let was_delivered = self.was_delivered;
            self.mailbox.post(Message::Settle { reply, was_delivered });
        }
    }
}

#[derive(Default)]
pub struct Mailbox {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Message>,
    bytes: usize,
    /// When the actor took the message that it is working on.
    busy_since: Option<Instant>,
    /// The event in that message.
    in_hand: Option<Arc<Envelope>>,
    is_closed: bool,
}

impl Message {
    fn unspilled_event(&self) -> Option<Arc<Envelope>> {
        match self {
            Self::Event { envelope, origin } if !matches!(origin, Origin::Spill(_)) => Some(envelope.clone()),
            _ => None,
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Event { envelope, .. } => envelope.payload.len() + BYTES_PER_ENVELOPE,
            Self::Settle { .. } | Self::Barrier(_) => 0,
        }
    }
}

impl Mailbox {
    pub fn post(&self, message: Message) {
        let mut queue = self.queue.lock();
        queue.bytes += message.bytes();
        queue.messages.push_back(message);
        drop(queue);
        self.changed.notify_one();
    }

    /// Waits for one. `None` once the mailbox is closed and empty.
    pub fn next(&self) -> Option<Message> {
        let mut queue = self.queue.lock();
        queue.busy_since = None;
        queue.in_hand = None;
        self.changed
            .wait_while(&mut queue, |queue| queue.messages.is_empty() && !queue.is_closed);
        let message = queue.messages.pop_front()?;
        queue.bytes -= message.bytes();
        queue.busy_since = Some(Instant::now());
        queue.in_hand = message.unspilled_event();
        Some(message)
    }

    /// The actor ends once it has worked through what is here.
    pub fn close(&self) {
        self.queue.lock().is_closed = true;
        self.changed.notify_one();
    }

    /// Empties the mailbox, and returns the events that the actor has not finished and the spill does not hold.
    pub fn take_unfinished(&self) -> Vec<Arc<Envelope>> {
        let mut queue = self.queue.lock();
        queue.bytes = 0;
        let mut events = Vec::from_iter(queue.in_hand.take());
        events.extend(queue.messages.drain(..).filter_map(|message| message.unspilled_event()));
        events
    }

    pub fn is_full(&self) -> bool {
        self.queue.lock().bytes > MOST_BYTES
    }

    pub fn is_idle(&self) -> bool {
        let queue = self.queue.lock();
        queue.messages.is_empty() && queue.busy_since.is_none()
    }

    pub fn is_stuck(&self) -> bool {
        let busy_since = self.queue.lock().busy_since;
        busy_since.is_some_and(|since| since.elapsed() > STUCK_AFTER)
    }

    /// Waits for the actor's answer until `deadline`, but not while the actor is stuck.
    pub fn wait_unless_stuck<T>(&self, answer: &mpsc::Receiver<T>, deadline: Instant) -> Option<T> {
        while !self.is_stuck() && Instant::now() < deadline {
            match answer.recv_timeout(STUCK_AFTER / 4) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                outcome => return outcome.ok(),
            }
        }
        answer.try_recv().ok()
    }
}
