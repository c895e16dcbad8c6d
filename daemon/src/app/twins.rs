//! One event that two registrations send: the user's global one, and a project's own.
//!
//! Which of them an agent runs depends on its trust and its starting folder, so no look at the settings could say
//! which to ignore. Whichever arrives first is handled.

use std::collections::VecDeque;

use parking_lot::Mutex;
use wolf_protocol::Envelope;
use wolf_protocol::envelope::var;

const MOST_KEPT: usize = 512;
/// An agent may run its hooks in turn, and allows each five seconds.
const LONGEST_GAP_MICROS: u64 = 10_000_000;

/// What tells one registration's calls from another's.
#[derive(Clone, Debug, PartialEq)]
pub struct Sender {
    is_global: bool,
    is_shared: bool,
    client_folder: Option<String>,
}

impl Sender {
    pub fn of(envelope: &Envelope) -> Self {
        Self {
            is_global: envelope.var(var::GLOBAL).is_some(),
            is_shared: envelope.var(var::SHARED).is_some(),
            client_folder: envelope.var(var::BIN_DIR).map(str::to_owned),
        }
    }
}

/// How much an event's sender can be told. Each is more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Reach {
    /// Its client does not wait.
    Nothing,
    Everything,
}

pub struct Sighting {
    pub fingerprint: u64,
    /// No other event can have that fingerprint.
    pub is_unique: bool,
    pub sent_at: i64,
    pub sender: Sender,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kinship {
    First,
    Twin,
    /// It can be told what the first could not.
    TwinThatHearsMore,
}

struct Handled {
    first: Sighting,
    later_senders: Vec<Sender>,
}

impl Handled {
    /// The same payload from the same sender is another event, unless it cannot be.
    fn awaits(&self, sighting: &Sighting) -> bool {
        let is_new_sender = self.first.sender != sighting.sender && !self.later_senders.contains(&sighting.sender);
        self.first.fingerprint == sighting.fingerprint
            && self.first.sent_at.abs_diff(sighting.sent_at) < LONGEST_GAP_MICROS
            && (is_new_sender || sighting.is_unique)
    }
}

/// The oldest first.
#[derive(Default)]
pub struct Twins(Mutex<VecDeque<Handled>>);

impl Twins {
    pub fn meet(&self, sighting: Sighting) -> Kinship {
        let mut latest = self.0.lock();
        if let Some(handled) = latest.iter_mut().find(|handled| handled.awaits(&sighting)) {
            handled.later_senders.push(sighting.sender);
            if sighting.reach <= handled.first.reach {
                return Kinship::Twin;
            }
            handled.first.reach = sighting.reach;
            return Kinship::TwinThatHearsMore;
        }
        if latest.len() == MOST_KEPT {
            latest.pop_front();
        }
        latest.push_back(Handled {
            first: sighting,
            later_senders: Vec::new(),
        });
        Kinship::First
    }
}

#[cfg(test)]
mod tests {
    use super::Kinship::*;
    use super::*;

    fn from(folder: &str) -> Sighting {
        Sighting {
            fingerprint: 1,
            is_unique: false,
            sent_at: 0,
            sender: Sender {
                is_global: false,
                is_shared: false,
                client_folder: Some(folder.to_owned()),
            },
            reach: Reach::Everything,
        }
    }

    fn met<const N: usize>(sightings: [Sighting; N]) -> [Kinship; N] {
        let twins = Twins::default();
        sightings.map(|sighting| twins.meet(sighting))
    }

    #[test]
    fn an_event_that_repeats_is_handled_as_often_as_one_registration_sent_it() {
        assert_eq!(met(["a", "a"].map(from)), [First, First]);
        assert_eq!(met(["a", "b", "c"].map(from)), [First, Twin, Twin]);
        assert_eq!(met(["a", "b", "b", "a"].map(from)), [First, Twin, First, Twin]);
        assert_eq!(
            met(["a", "a", "b", "b", "b"].map(from)),
            [First, First, Twin, Twin, First]
        );
    }

    #[test]
    fn a_stamped_payload_is_one_event_whoever_sends_it() {
        let stamped = |folder| Sighting {
            is_unique: true,
            ..from(folder)
        };
        assert_eq!(met(["a", "a"].map(stamped)), [First, Twin]);
    }

    #[test]
    fn another_payload_or_a_much_later_one_is_no_twin() {
        let other = Sighting {
            fingerprint: 2,
            ..from("b")
        };
        let later = Sighting {
            sent_at: 60_000_000,
            ..from("b")
        };
        assert_eq!(met([from("a"), other, later]), [First; 3]);
    }

    #[test]
    fn only_the_first_twin_that_can_hear_more_is_told() {
        let spilled = Sighting {
            reach: Reach::Nothing,
            ..from("a")
        };
        assert_eq!(met([spilled, from("b"), from("c")]), [First, TwinThatHearsMore, Twin]);
    }
}
