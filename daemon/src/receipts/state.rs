//! The reducer: what is counted, what waits, and what the noise budget lets through. Time is an argument.

use std::collections::{BTreeMap, VecDeque};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::receipt::{Category, Fingerprint, Operation, Receipt};

const MOST_HISTORY: usize = 100;
const MOST_PENDING: usize = 256;
const MOST_IDENTITIES: usize = 256;
const PENDING_FOR: SignedDuration = SignedDuration::from_hours(24);
/// Advice is made only when it can be shown, so it waits only after a reply that was missed. Its figures soon age.
const ADVICE_PENDING_FOR: SignedDuration = SignedDuration::from_mins(15);
const INTERVAL: SignedDuration = SignedDuration::from_mins(5);
const MOST_PER_TURN: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    /// It is redrawn all the time, and goes on showing its receipt for five minutes.
    StatusLine,
    /// It looks like a warning, so it is for recovery, updates and advice unless the mode is verbose.
    Message {
        with_routine: bool,
    },
    Toast,
}

impl Surface {
    pub(super) fn text_of(self, receipt: &Receipt) -> String {
        if self == Self::StatusLine {
            receipt.own_text()
        } else {
            receipt.text()
        }
    }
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
    turns: VecDeque<(Fingerprint, u8)>,
    recovered: VecDeque<Fingerprint>,
    /// The status line's session, and what it shows since when.
    segment: Option<(Fingerprint, Receipt)>,
}

/// What a display will use up, once it is known to have been printed.
pub struct Claim {
    pub shown: Receipt,
    session: Fingerprint,
    ids: Vec<Fingerprint>,
    surface: Surface,
    uses_budget: bool,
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
    pub fn begin_turn(&mut self, session: Fingerprint) -> bool {
        let turns_before = self.turns.len();
        self.turns.retain(|&(owner, _)| owner != session);
        self.turns.len() < turns_before
    }

    /// Whether there was any.
    pub fn withdraw(&mut self, session: Fingerprint, operation: Operation) -> bool {
        let is_meant = |receipt: &Receipt| receipt.session == Some(session) && receipt.operation == operation;
        let was_waiting = self.pending.iter().any(is_meant);
        self.pending.retain(|receipt| !is_meant(receipt));
        self.segment.take_if(|(_, shown)| is_meant(shown)).is_some() || was_waiting
    }

    /// What the session's status line goes on showing.
    pub fn segment(&self, session: Fingerprint, now: Timestamp) -> Option<Receipt> {
        let (owner, shown) = self.segment?;
        (owner == session && is_within_interval(shown.at, now)).then_some(shown)
    }

    /// The most pressing receipt that may be shown, with all that wait of its kind counted in.
    pub fn choose(&self, session: Fingerprint, surface: Surface, now: Timestamp) -> Option<Claim> {
        let has_budget = self.has_budget(session, now);
        let shows_routine = has_budget && surface != Surface::Message { with_routine: false };
        let shows_the_rest = surface != Surface::StatusLine;
        let may_show = |receipt: &&Receipt| match self.urgency(receipt, session) {
            Urgency::Advice => has_budget,
            Urgency::Routine => shows_routine,
            Urgency::Update | Urgency::Recovery => shows_the_rest,
        };
        let first = self
            .waiting_for(session, now)
            .filter(may_show)
            .min_by_key(|receipt| (self.urgency(receipt, session), receipt.operation))?;

        let mut claim = Claim {
            shown: Receipt {
                count: 0,
                at: now,
                ..*first
            },
            session,
            ids: Vec::new(),
            surface,
            uses_budget: matches!(self.urgency(first, session), Urgency::Advice | Urgency::Routine),
        };
        for receipt in self.waiting_for(session, now) {
            if receipt.operation == first.operation {
                claim.shown.count = claim.shown.count.saturating_add(receipt.count);
                claim.ids.push(receipt.id);
            }
        }
        Some(claim)
    }

    /// Whether advice that is added now would be the next to show.
    pub fn has_room_for_advice(&self, session: Fingerprint, surface: Surface, now: Timestamp) -> bool {
        let next = self.choose(session, surface, now);
        let is_held_up = next.is_some_and(|next| self.urgency(&next.shown, session) < Urgency::Routine);
        self.has_budget(session, now) && !is_held_up
    }

    pub fn settle(&mut self, claim: &Claim) {
        self.pending.retain(|receipt| !claim.ids.contains(&receipt.id));
        if claim.uses_budget {
            let shown = self.shown_in_turn(claim.session) + 1;
            self.begin_turn(claim.session);
            push(&mut self.turns, (claim.session, shown), MOST_IDENTITIES);
            self.last_routine = Some(claim.shown.at);
        } else if claim.shown.category == Category::Recovery {
            push(&mut self.recovered, claim.session, MOST_IDENTITIES);
        }
        if claim.surface == Surface::StatusLine {
            self.segment = Some((claim.session, claim.shown));
        }
    }

    fn waiting_for(&self, session: Fingerprint, now: Timestamp) -> impl Iterator<Item = &Receipt> {
        self.pending.iter().filter(move |receipt| {
            let is_theirs = receipt.session.is_none_or(|owner| owner == session);
            let waits_for = if receipt.advice.is_some() {
                ADVICE_PENDING_FOR
            } else {
                PENDING_FOR
            };
            is_theirs && now.duration_since(receipt.at) < waits_for
        })
    }

    /// A session's second recovery is routine.
    fn urgency(&self, receipt: &Receipt, session: Fingerprint) -> Urgency {
        match receipt.category {
            // Of these, only an update ever waits.
            Category::Dashboard => Urgency::Update,
            Category::Advice => Urgency::Advice,
            Category::Recovery if !self.recovered.contains(&session) => Urgency::Recovery,
            Category::Recovery | Category::Routine => Urgency::Routine,
        }
    }

    fn has_budget(&self, session: Fingerprint, now: Timestamp) -> bool {
        let is_too_soon = self.last_routine.is_some_and(|last| is_within_interval(last, now));
        !is_too_soon && self.shown_in_turn(session) < MOST_PER_TURN
    }

    fn shown_in_turn(&self, session: Fingerprint) -> u8 {
        let turn = self.turns.iter().find(|&&(owner, _)| owner == session);
        turn.map_or(0, |&(_, shown)| shown)
    }
}

/// The most pressing first. Only advice and routine receipts are held to the noise budget.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Update,
    Recovery,
    Advice,
    Routine,
}

/// In either direction, because the clock may have been set back.
fn is_within_interval(then: Timestamp, now: Timestamp) -> bool {
    now.duration_since(then).abs() < INTERVAL
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::receipts::advice::{Advice, Period};

    const QUIET: Surface = Surface::Message { with_routine: false };

    fn at(seconds: i64) -> Timestamp {
        Timestamp::from_second(seconds).unwrap()
    }

    fn add(state: &mut State, operation: Operation, session: &str, seconds: i64) {
        let evidence = format!("{:?}", state.counts);
        state.add(Receipt::new(operation, &[&evidence], at(seconds)).in_session("claude", session));
    }

    fn show(state: &mut State, session: &str, surface: Surface, seconds: i64) -> Option<String> {
        let claim = state.choose(Fingerprint::of(&["claude", session]), surface, at(seconds))?;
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
        state.begin_turn(Fingerprint::of(&["claude", "a"]));
        assert!(show(&mut state, "a", Surface::Toast, 1200).is_some());
    }

    #[test]
    fn repeats_are_aggregated_and_wait_for_a_day() {
        let mut state = State::default();
        for _ in 0..6 {
            add(&mut state, Operation::OutputCondensed, "a", 0);
        }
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
        let is_shown = |(session, seconds)| {
            state
                .segment(Fingerprint::of(&["claude", session]), at(seconds))
                .is_some()
        };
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
            for _ in 0..2 {
                show(&mut state, &session, Surface::Toast, now).unwrap();
            }
        }
        for _ in 0..3 {
            add(&mut state, Operation::CheckpointSaved, "last", 399 * 300);
        }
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

    fn add_budget_receipt(state: &mut State, percent: u8, seconds: i64) {
        let advice = Advice::Budget {
            period: Period::Day,
            percent,
            spent_usd: f64::from(percent) / 10.0,
            budget_usd: 10.0,
        };
        state.add(Receipt::advising(advice, &[&percent.to_string()], at(seconds)));
    }

    #[test]
    fn advice_shows_in_quiet_mode_before_routine_receipts_and_within_the_same_budget() {
        let mut state = State::default();
        add_budget_receipt(&mut state, 80, 0);
        add(&mut state, Operation::FixRetrieved, "a", 0);
        let first = show(&mut state.clone(), "a", Surface::Toast, 0);
        assert_eq!(first, show(&mut state, "a", QUIET, 0));
        assert_eq!(
            first.unwrap(),
            "wolfd · Reached 80% of your daily budget: $8.00 of $10.00"
        );
        let has_room = |seconds| state.has_room_for_advice(Fingerprint::of(&["claude", "a"]), QUIET, at(seconds));
        assert_eq!([299, 300].map(has_room), [false, true]);
        add_budget_receipt(&mut state, 100, 10);
        assert_eq!(show(&mut state, "a", QUIET, 299), None);
        assert_eq!(show(&mut state.clone(), "a", QUIET, 1000), None);
        assert!(show(&mut state, "a", QUIET, 300).unwrap().contains("100%"));
    }
}
