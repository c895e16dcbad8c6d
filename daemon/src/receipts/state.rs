//! The reducer: what is counted, what waits, and what the noise budget lets through. Time is an argument.

use std::collections::{BTreeMap, VecDeque};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::receipt::{Category, Digest, Operation, Receipt};

const MOST_HISTORY: usize = 100;
const MOST_PENDING: usize = 256;
const MOST_IDENTITIES: usize = 256;
const PENDING_FOR: SignedDuration = SignedDuration::from_hours(24);
const INTERVAL: SignedDuration = SignedDuration::from_mins(5);
const MOST_PER_TURN: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    /// It is redrawn all the time, and goes on showing its receipt for five minutes.
    StatusLine,
    /// It looks like a warning, so it is for recovery and updates unless the mode is verbose.
    Message {
        with_routine: bool,
    },
    Toast,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub counts: BTreeMap<Operation, u64>,
    /// The latest first.
    pub history: VecDeque<Receipt>,
    /// The part of `counts` that came from OpenWolf.
    inherited: BTreeMap<Operation, u64>,
    pending: VecDeque<Receipt>,
    last_routine: Option<Timestamp>,
    /// By session: routine displays in its current turn.
    turns: VecDeque<(Digest, u8)>,
    recovered: VecDeque<Digest>,
    /// The status line's session, and what it shows since when.
    segment: Option<(Digest, Receipt)>,
}

/// What a display will use up, once it is known to have been printed.
pub struct Claim {
    pub shown: Receipt,
    session: Digest,
    ids: Vec<Digest>,
    surface: Surface,
    is_routine: bool,
}

fn push<T>(list: &mut VecDeque<T>, item: T, most: usize) {
    list.push_front(item);
    list.truncate(most);
}

impl State {
    /// The caller has ruled out a repeat.
    pub fn add(&mut self, receipt: Receipt) {
        *self.counts.entry(receipt.operation).or_default() += u64::from(receipt.count);
        push(&mut self.history, receipt, MOST_HISTORY);
        self.pending
            .retain(|waiting| receipt.at.duration_since(waiting.at) < PENDING_FOR);
        if receipt.operation.is_update() {
            // Its notice is what reaches the terminal, and only the newest matters.
            self.pending.retain(|waiting| !waiting.operation.is_update());
        }
        if receipt.operation != Operation::ReadDenied {
            push(&mut self.pending, receipt, MOST_PENDING);
        }
    }

    /// The same counts again add nothing.
    pub fn inherit(&mut self, counts: BTreeMap<Operation, u64>) {
        for (operation, count) in counts {
            let known = self.inherited.entry(operation).or_default();
            *self.counts.entry(operation).or_default() += count.saturating_sub(*known);
            *known = count.max(*known);
        }
    }

    /// Whether that changed anything.
    pub fn begin_turn(&mut self, session: Digest) -> bool {
        self.turns
            .iter()
            .position(|turn| turn.0 == session)
            .and_then(|at| self.turns.remove(at))
            .is_some()
    }

    pub fn segment(&self, session: Digest, now: Timestamp) -> Option<Receipt> {
        self.segment
            .filter(|(owner, shown)| *owner == session && now.duration_since(shown.at).abs() < INTERVAL)
            .map(|segment| segment.1)
    }

    pub fn choose(&self, session: Digest, surface: Surface, now: Timestamp) -> Option<Claim> {
        let has_budget = self
            .last_routine
            .is_none_or(|last| now.duration_since(last).abs() >= INTERVAL)
            && self
                .turns
                .iter()
                .all(|&(owner, shown)| owner != session || shown < MOST_PER_TURN)
            && surface != Surface::Message { with_routine: false };
        let is_routine = |receipt: &Receipt| {
            receipt.category == Category::Routine
                || receipt.category == Category::Recovery && self.recovered.contains(&session)
        };
        let waiting = || {
            self.pending.iter().filter(|receipt| {
                receipt.session.is_none_or(|owner| owner == session) && now.duration_since(receipt.at) < PENDING_FOR
            })
        };
        let may_show = |receipt: &&Receipt| {
            if is_routine(receipt) {
                has_budget
            } else {
                surface != Surface::StatusLine
            }
        };
        let first = *waiting()
            .filter(may_show)
            .min_by_key(|receipt| (!receipt.operation.is_update(), is_routine(receipt), receipt.operation))?;
        let alike = || waiting().filter(|receipt| receipt.operation == first.operation);
        let shown = Receipt {
            count: alike().fold(0, |sum: u32, receipt| sum.saturating_add(receipt.count)),
            at: now,
            ..first
        };
        Some(Claim {
            shown,
            session,
            ids: alike().map(|receipt| receipt.id).collect(),
            surface,
            is_routine: is_routine(&first),
        })
    }

    pub fn settle(&mut self, claim: &Claim) {
        self.pending.retain(|receipt| !claim.ids.contains(&receipt.id));
        if claim.is_routine {
            let before = self
                .turns
                .iter()
                .find(|turn| turn.0 == claim.session)
                .map_or(0, |turn| turn.1);
            self.begin_turn(claim.session);
            push(&mut self.turns, (claim.session, before + 1), MOST_IDENTITIES);
            self.last_routine = Some(claim.shown.at);
        } else if claim.shown.category == Category::Recovery {
            push(&mut self.recovered, claim.session, MOST_IDENTITIES);
        }
        if claim.surface == Surface::StatusLine {
            self.segment = Some((claim.session, claim.shown));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUIET: Surface = Surface::Message { with_routine: false };

    fn at(seconds: i64) -> Timestamp {
        Timestamp::from_second(seconds).unwrap()
    }

    fn add(state: &mut State, operation: Operation, session: &str, seconds: i64) {
        let evidence = format!("{:?}", state.counts);
        state.add(Receipt::new(operation, &[&evidence], at(seconds)).in_session("claude", session));
    }

    fn show(state: &mut State, session: &str, surface: Surface, seconds: i64) -> Option<String> {
        let claim = state.choose(Digest::of(&["claude", session]), surface, at(seconds))?;
        state.settle(&claim);
        Some(claim.shown.text())
    }

    #[test]
    fn a_project_gets_one_routine_display_in_five_minutes_and_a_turn_three() {
        let mut state = State::default();
        let mut shows = |session, seconds| {
            add(&mut state, Operation::FixRetrieved, session, seconds);
            show(&mut state, session, Surface::Toast, seconds).is_some()
        };
        let tries = [
            ("a", 0),
            ("b", 299),
            ("a", 299),
            ("a", 300),
            ("a", 600),
            ("a", 900),
            ("b", 900),
        ];
        assert_eq!(
            tries.map(|(session, seconds)| shows(session, seconds)),
            [true, false, false, true, true, false, true]
        );
        state.begin_turn(Digest::of(&["claude", "a"]));
        assert!(show(&mut state, "a", Surface::Toast, 1200).is_some());
    }

    #[test]
    fn repeats_are_aggregated_and_wait_for_a_day() {
        let mut state = State::default();
        (0..6).for_each(|_| add(&mut state, Operation::OutputCondensed, "a", 0));
        assert_eq!(show(&mut state.clone(), "a", Surface::Toast, 86_400), None);
        assert_eq!(
            show(&mut state, "a", Surface::Toast, 86_399).unwrap(),
            "OpenWolf · Condensed 6 long outputs"
        );
    }

    #[test]
    fn a_notice_comes_first_then_one_recovery_and_never_a_denial() {
        let mut state = State::default();
        add(&mut state, Operation::ReadDenied, "a", 0);
        add(&mut state, Operation::ContextRestored, "a", 0);
        state.add(Receipt {
            release: Some((2, 6, 0)),
            ..Receipt::new(Operation::RuntimeReady, &["2.6.0"], at(0))
        });
        assert_eq!(
            show(&mut state, "a", QUIET, 1).unwrap(),
            "OpenWolf 2.6.0 · Ready for new sessions"
        );
        assert_eq!(
            show(&mut state, "a", QUIET, 1).unwrap(),
            "OpenWolf · Restored saved context"
        );
        assert_eq!(show(&mut state, "a", Surface::Toast, 1), None);
        add(&mut state, Operation::ContextRestored, "a", 2);
        assert_eq!(show(&mut state, "a", QUIET, 1000), None);
    }

    #[test]
    fn the_segment_is_one_sessions_for_five_minutes() {
        let mut state = State::default();
        add(&mut state, Operation::FixRetrieved, "a", 0);
        assert_eq!(show(&mut state, "b", Surface::StatusLine, 10), None);
        show(&mut state, "a", Surface::StatusLine, 10).unwrap();
        let is_shown = |(session, seconds)| state.segment(Digest::of(&["claude", session]), at(seconds)).is_some();
        assert_eq!([("a", 309), ("a", 310), ("b", 11)].map(is_shown), [true, false, false]);
    }

    #[test]
    fn everything_but_the_counts_is_bounded() {
        let mut state = State::default();
        for number in 0..400 {
            let (session, now) = (number.to_string(), number * 300);
            for operation in [
                Operation::ContextRestored,
                Operation::FixRetrieved,
                Operation::CheckpointSaved,
            ] {
                add(&mut state, operation, &session, now);
            }
            (0..2).for_each(|_| drop(show(&mut state, &session, Surface::Toast, now).unwrap()));
        }
        (0..3).for_each(|_| add(&mut state, Operation::CheckpointSaved, "last", 399 * 300));
        assert_eq!(
            [
                state.history.len(),
                state.pending.len(),
                state.turns.len(),
                state.recovered.len()
            ],
            [100, 256, 256, 256]
        );
        assert_eq!(state.counts[&Operation::FixRetrieved], 400);
    }
}
