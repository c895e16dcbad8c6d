//! How close an occasion is to a passage: the weight of their shared terms, against the lengths of both.
//!
//! The numbers were fitted to public projects' entries and rounded. `tests/bench/run lessons` measures a change.

use foldhash::HashMap;

use super::census::Census;
use super::occasion::{Moment, Occasion, Source};
use super::passage::{self, Span, Stance};
use super::terms::{self, Kind, Term};
use crate::memory::cerebrum::Section;
use crate::memory::rules::Rule;

/// Below these, a lesson is not recalled. Edits need the most, as most entries describe code that is right.
const LEAST_AT_PROMPT: f32 = 0.024;
const LEAST_AT_COMMAND: f32 = 0.035;
const LEAST_AT_FAILURE: f32 = 0.032;
const LEAST_AT_EDIT: f32 = 0.185;

// What a term's weight is multiplied by.
const PAIR: f32 = 0.5;
const CHARACTERS: f32 = 0.6;
const EVERYDAY: f32 = 0.3;
/// An entry starts with what it is about.
const IN_LEAD: f32 = 1.8;
const LEAD_BYTES: usize = 100;
const IN_SETTING: f32 = 0.55;
const IN_WHOLE_SPAN: f32 = 1.5;

// What a passage's weight is multiplied by.
const HOLDS_WARNED_SPAN: f32 = 1.5;
const HOLDS_THE_MISTAKE: f32 = 1.6;
/// An action with this many of an entry's spans is likely the code that the entry describes.
const MANY_SPANS: usize = 3;
const HOLDS_MANY_SPANS: f32 = 0.7;
const WARNS: f32 = 1.1;
const AMONG_MISTAKES: f32 = 1.1;
const MOST_FAVOUR: f32 = 2.8;

/// For a passage this close to the prompt, one rare word of an action is enough.
const VOUCHED_BY_PROMPT: f32 = 0.01;
/// A term that this share of the project's files have is an everyday one there.
const EVERYDAY_SHARE: f32 = 0.2;
/// Warned code that so few files have is the very mistake, however much else the event holds.
const RARE_FILES: u32 = 2;
const LENGTH_AROUND_A_MISTAKE: usize = 12;
/// A quoted message of three words has this many keys.
const KEYS_OF_A_MESSAGE: usize = 5;

/// Below this, a lesson is not recalled.
pub fn least(moment: Moment) -> f32 {
    match moment {
        Moment::Prompt => LEAST_AT_PROMPT,
        Moment::Command => LEAST_AT_COMMAND,
        Moment::Failure => LEAST_AT_FAILURE,
        Moment::Edit => LEAST_AT_EDIT,
    }
}

/// A passage that weighs no more than this cannot come close enough, whatever spans the occasion holds.
pub fn least_weight(occasion: &Occasion) -> f32 {
    let by_spans = IN_WHOLE_SPAN * HOLDS_WARNED_SPAN * HOLDS_THE_MISTAKE;
    least(occasion.moment) / by_spans / by_length(occasion.length.min(LENGTH_AROUND_A_MISTAKE))
}

/// A term of a passage.
#[derive(Clone, Copy)]
pub struct Mention {
    pub kind: Kind,
    pub is_everyday: bool,
    pub weight: f32,
}

pub struct Passage {
    /// Its entry's position among the rules.
    pub rule: usize,
    pub text: String,
    /// From its length and its tone.
    pub factor: f32,
    /// It says when to heed it, so it gets a closer look however little it weighs.
    pub has_trigger: bool,
    warns: bool,
}

impl Passage {
    /// With its terms. The entry's heading counts as part of it.
    pub fn new(text: String, at: usize, rule: &Rule) -> (Self, HashMap<Term, Mention>) {
        let mut mentions = HashMap::default();
        let topic = rule.entry.topic.as_deref().unwrap_or_default();
        terms::each(&format!("{text}\n{topic}"), |found| {
            let mut weight = match found.kind {
                Kind::Token => return,
                Kind::Word | Kind::Name => 1.0,
                Kind::Pair => PAIR,
                Kind::Characters => CHARACTERS,
            };
            weight *= if found.is_everyday { EVERYDAY } else { 1.0 };
            weight *= if found.bytes.start < LEAD_BYTES { IN_LEAD } else { 1.0 };
            mentions.entry(found.term).or_insert(Mention {
                kind: found.kind,
                is_everyday: found.is_everyday,
                weight,
            });
        });
        let warns = passage::warns(&passage::without_spans(&text));
        let mut factor = (mentions.len() as f32 + 15.0).sqrt().recip();
        factor *= if warns { WARNS } else { 1.0 };
        factor *= if rule.entry.section == Section::DoNotRepeat {
            AMONG_MISTAKES
        } else {
            1.0
        };
        let passage = Self {
            rule: at,
            has_trigger: passage::has_trigger(&text),
            text,
            factor,
            warns,
        };
        (passage, mentions)
    }
}

/// What a term's weight is multiplied by, in any passage.
pub fn rarity(term: Term, entries_with_it: u32, source: Source, census: &Census) -> f32 {
    let among_entries = (entries_with_it as f32).powf(-0.2);
    let in_code = 1.0 - census.share_with(term);
    among_entries * in_code * if source == Source::Setting { IN_SETTING } else { 1.0 }
}

/// What an occasion's length multiplies its closeness to any passage by.
pub fn by_length(length: usize) -> f32 {
    (length as f32 + 6.0).sqrt().recip()
}

/// What a passage's closeness to the prompt multiplies its closeness to the following actions by.
pub fn favour(to_task: f32) -> f32 {
    MOST_FAVOUR.min(1.0 + 1.3 * to_task / LEAST_AT_PROMPT)
}

/// A term that the occasion and the passage both have.
pub struct Shared {
    pub term: Term,
    pub source: Source,
    /// Its weight includes its rarity.
    pub mention: Mention,
}

pub struct Meeting<'a> {
    pub occasion: &'a Occasion,
    pub passage: &'a Passage,
    pub spans: &'a [Span],
    pub rule: &'a Rule,
    pub shared: &'a [Shared],
    pub census: &'a Census,
    /// How close the passage was to the prompt.
    pub to_task: f32,
}

impl Meeting<'_> {
    /// `None` where no weight would make it worth a note.
    pub fn closeness(&self) -> Option<f32> {
        let is_held = |span: &&Span| span.keys.iter().all(|key| self.occasion.terms.contains_key(key));
        let held: Vec<&Span> = self.spans.iter().filter(is_held).collect();
        let is_triggered = held.iter().any(|span| span.stance == Stance::Trigger);
        if !is_triggered && (self.is_already_followed(&held) || !self.has_something_rare(&held)) {
            return None;
        }
        let mut weight = 0.0;
        for shared in self.shared {
            let is_in_span = held.iter().any(|span| span.terms.contains(&shared.term));
            weight += shared.mention.weight * if is_in_span { IN_WHOLE_SPAN } else { 1.0 };
        }
        if held.iter().any(|span| span.stance == Stance::Warned) {
            weight *= HOLDS_WARNED_SPAN;
        }
        if held.len() >= MANY_SPANS {
            weight *= HOLDS_MANY_SPANS;
        }
        let mut length = self.occasion.length;
        if held.iter().any(|span| self.is_the_mistake(span)) {
            weight *= HOLDS_THE_MISTAKE;
            length = length.min(LENGTH_AROUND_A_MISTAKE);
        }
        let closeness = weight * self.passage.factor * by_length(length) * favour(self.to_task);
        Some(if is_triggered {
            closeness + least(self.occasion.moment)
        } else {
            closeness
        })
    }

    /// The action does what the entry recommends or describes, and nothing that it warns of.
    fn is_already_followed(&self, held: &[&Span]) -> bool {
        if held.is_empty() || held.iter().any(|span| span.stance == Stance::Warned) {
            return false;
        }
        let warns_of_another = self.spans.iter().any(|span| span.stance == Stance::Warned);
        let is_recommended = held.iter().any(|span| span.stance == Stance::Recommended);
        let takes_the_advice = self.rule.is_plain() && (is_recommended || warns_of_another);
        let is_as_described = !self.passage.warns && (self.rule.is_plain() || held.len() == self.spans.len());
        match self.occasion.moment {
            Moment::Edit => takes_the_advice || is_as_described,
            Moment::Command => takes_the_advice,
            Moment::Prompt | Moment::Failure => false,
        }
    }

    /// One ordinary word in common is a coincidence.
    fn has_something_rare(&self, held: &[&Span]) -> bool {
        let is_edit = self.occasion.moment == Moment::Edit;
        let (mut words, mut rare_words) = (0, 0);
        for shared in self.shared {
            if shared.source == Source::Setting || self.is_only_of_the_remedy(shared.term) {
                continue;
            }
            let is_common_here = self.census.share_with(shared.term) >= EVERYDAY_SHARE;
            let is_rare = !shared.mention.is_everyday && !is_common_here;
            let is_in = |span: &Span| span.terms.contains(&shared.term);
            let is_in_held_span = held.iter().any(|span| is_in(span));
            let is_named_program = shared.source == Source::Program && self.spans.iter().any(is_in);
            let is_enough = match shared.mention.kind {
                Kind::Name => is_rare,
                Kind::Pair if is_in_held_span => !is_common_here,
                Kind::Pair => is_rare && (!is_edit || self.spans.iter().any(is_in)),
                _ => is_rare && (is_in_held_span || is_named_program),
            };
            if is_enough {
                return true;
            }
            if matches!(shared.mention.kind, Kind::Word | Kind::Characters) {
                words += 1;
                rare_words += usize::from(is_rare);
            }
        }
        if self.to_task >= VOUCHED_BY_PROMPT {
            return rare_words >= 1;
        }
        if is_edit {
            // Code is full of names that are words, so it meets prose by chance more often.
            return rare_words >= 3 || rare_words == 2 && words >= 4;
        }
        let is_short_and_asked_for = self.rule.is_plain() && self.occasion.moment == Moment::Prompt;
        let enough_words = if is_short_and_asked_for { 2 } else { 3 };
        rare_words >= 2 || rare_words == 1 && words >= enough_words
    }

    /// Where a short entry names what goes wrong, an action that only resembles its remedy does not call for it.
    fn is_only_of_the_remedy(&self, term: Term) -> bool {
        let is_action = matches!(self.occasion.moment, Moment::Edit | Moment::Command);
        let mut problems = self
            .spans
            .iter()
            .filter(|span| matches!(span.stance, Stance::Warned | Stance::Trigger))
            .peekable();
        let is_of_remedy = |span: &Span| span.stance == Stance::Recommended && span.terms.contains(&term);
        is_action
            && self.rule.is_plain()
            && problems.peek().is_some()
            && self.spans.iter().any(is_of_remedy)
            && !problems.any(|span| span.terms.contains(&term))
    }

    fn is_the_mistake(&self, span: &Span) -> bool {
        let source = |key| self.occasion.terms.get(key);
        if span.keys.iter().any(|key| source(key) == Some(&Source::Setting)) {
            return false;
        }
        let is_rare = |kind| {
            let mut own = self.shared.iter().filter(|shared| span.terms.contains(&shared.term));
            own.any(|shared| shared.mention.kind == kind && self.census.files_with(shared.term) <= RARE_FILES)
        };
        match self.occasion.moment {
            Moment::Failure => span.keys.len() >= KEYS_OF_A_MESSAGE || is_rare(Kind::Name),
            Moment::Prompt => false,
            Moment::Edit | Moment::Command => {
                span.stance == Stance::Warned && span.is_distinctive && (is_rare(Kind::Name) || is_rare(Kind::Pair))
            }
        }
    }
}
