//! Getting one event to the daemon, or else to the spill, and printing the answer.

use std::io::{self, Write};
use std::time::Duration;

use wolf_protocol::envelope::var;
use wolf_protocol::misses::Misses;
use wolf_protocol::{Envelope, Home, Verb, frame, home, launch, spill};

use crate::deadline::Deadline;
use crate::platform;

/// What is left of the deadline while the daemon keeps missing it: enough to notice that it is back.
const SHORT_DEADLINE: Duration = Duration::from_millis(5);
const START_POLL: Duration = Duration::from_millis(3);

pub struct Delivery {
    pub home: Home,
    pub envelope: Envelope,
    pub misses: Misses,
    pub allowed: Duration,
    /// The event is worth waiting for a daemon that is starting.
    pub waits_for_start: bool,
}

fn is_absent(outcome: &io::Result<()>) -> bool {
    outcome.as_ref().is_err_and(home::is_absent)
}

impl Delivery {
    /// Errors go unreported: the client has nowhere to say anything.
    pub fn run(mut self) {
        let earlier_misses = self.misses.count();
        let is_stalled = Misses::are_too_many(earlier_misses);
        let mut deadline = Deadline::after(if is_stalled { SHORT_DEADLINE } else { self.allowed });
        let mut outcome = self.exchange(&deadline);
        if is_absent(&outcome) && launch::on_demand(&self.home).unwrap_or(false) && self.waits_for_start {
            deadline = Deadline::after(self.allowed);
            while is_absent(&outcome) && !deadline.has_passed() {
                std::thread::sleep(START_POLL);
                outcome = self.exchange(&deadline);
            }
        }

        if outcome.is_ok() && self.envelope.verb == Verb::ASK {
            if earlier_misses > 0 {
                let _ = self.misses.reset();
            }
            return;
        }
        // A stalled daemon may be ended before it reads a tell, so the spill gets that too.
        if outcome.is_ok() && !is_stalled {
            return;
        }
        platform::disarm();
        if outcome.is_err() && !is_absent(&outcome) && deadline.has_passed() {
            // Counted before the spill is written: the daemon resets the count when it takes the record in.
            let _ = self.misses.add_one();
            self.envelope.vars.push((var::LATE.to_owned(), "1".to_owned()));
        }
        let _ = spill::write(&self.home, &self.envelope);
    }

    fn exchange(&self, deadline: &Deadline) -> io::Result<()> {
        let mut stream = platform::connect(&self.home)?;
        deadline
            .bound_after_first(&mut stream)
            .write_all(&frame::encode(&self.envelope))?;
        if self.envelope.verb != Verb::ASK {
            return Ok(());
        }
        let reply = frame::read_reply(&mut deadline.bound(&mut stream))?;
        if reply.is_empty() {
            return Ok(());
        }
        if deadline.bound_after_first(platform::stdout()).write_all(&reply).is_ok() {
            // The daemon has the event either way; without this it only books nothing for the reply.
            let _ = stream.write_all(&frame::encode(&self.envelope.acknowledgement()));
        }
        Ok(())
    }
}
