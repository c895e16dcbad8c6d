//! Finding the prohibitions of one sentence, and the things that each governs.

use super::vocabulary::{
    AFTER_NAME, ASKING, BEFORE_ORDER, BEFORE_PATH, CHANGING, CONDEMNING, CONDITIONS, FILLERS, HARMLESS, JOINING,
    NO_NAMES, PARTICIPLES, PLACING, PUTTING, RUNNING, SPARING, UNCONDITIONAL, USING, VERBS_WITH_PREPOSITION,
};
use super::{places, things};
use crate::memory::rules::reading::{Ban, Reading};
use crate::memory::rules::tokens::{Token, looks_like_code};

/// How many words may stand between the verb and "with" in "never hash passwords with `md5`".
const MEANS_REACH: usize = 3;
const FEWEST_CAPITALISED_NAMES: usize = 3;

pub struct Sentence<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    /// Each token in lower case. Empty for one that is no word.
    words: Vec<String>,
    /// It is part of a short rule, not of a story.
    is_plain: bool,
}

/// A prohibition, up to where its things start.
struct Order<'a> {
    /// Empty where there is none, as in "no `print`".
    verb: &'a str,
    things_at: usize,
    takes_bare_names: bool,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token<'a>], is_plain: bool) -> Self {
        let lower_case = |token: &Token| match token {
            Token::Word(word) => word.to_lowercase().replace('’', "'").replace('*', ""),
            _ => String::new(),
        };
        Self {
            text,
            tokens,
            words: tokens.iter().map(lower_case).collect(),
            is_plain,
        }
    }

    /// `earlier_path` is what the sentence before was about, to which "do not edit it" may point.
    pub fn bans(&self, earlier_path: Option<String>) -> Vec<Ban> {
        let mut bans = Vec::new();
        for at in 0..self.tokens.len() {
            bans.extend(self.condemned_at(at));
            let Some(order) = self.order_at(at) else { continue };
            if self.points_back(&order) {
                bans.extend(self.subject_path().or(earlier_path.clone()).map(Ban::Path));
            } else {
                bans.extend(self.governed_by(&order, at));
            }
        }
        bans
    }

    /// The path in "`api.ts` is generated".
    pub fn subject_path(&self) -> Option<String> {
        let at = usize::from(self.word(0) == "the");
        self.path_at(at).filter(|_| self.is_plain).map(str::to_owned)
    }

    fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", String::as_str)
    }

    fn word_before(&self, at: usize) -> &str {
        at.checked_sub(1).map_or("", |before| self.word(before))
    }

    /// In a story, quotation marks are for messages and labels.
    fn span_at(&self, at: usize) -> Option<&'a str> {
        let Token::Span(span) = *self.tokens.get(at)? else {
            return None;
        };
        (span.len() > 1 && (self.is_plain || self.text.contains(&format!("`{span}`")))).then_some(span)
    }

    fn path_at(&self, at: usize) -> Option<&'a str> {
        match *self.tokens.get(at)? {
            Token::Span(span) if things::is_path(span) => Some(span),
            Token::Word(word) if things::is_bare_path(word) => Some(word),
            _ => None,
        }
    }

    fn ends_phrase(&self, at: usize) -> bool {
        matches!(self.tokens.get(at), None | Some(Token::Stop | Token::Comma))
    }

    fn starts_clause(&self, at: usize) -> bool {
        at == 0 || self.ends_phrase(at - 1) || BEFORE_ORDER.contains(&self.word(at - 1))
    }

    fn past(&self, mut at: usize, words: &[&str]) -> usize {
        while FILLERS.contains(&self.word(at)) || words.contains(&self.word(at)) {
            at += 1;
        }
        at
    }

    fn order_at(&self, at: usize) -> Option<Order<'_>> {
        let is_order = self.starts_clause(at);
        let without_verb = |things_at, takes_bare_names| Order {
            verb: "",
            things_at,
            takes_bare_names,
        };
        let is_advice = self.is_plain && self.words[..at].iter().any(|word| word == "use" || word == "prefer");
        match (self.word(at), self.word(at + 1)) {
            ("never" | "don't" | "dont", _) if is_order => self.order_with_verb(at + 1),
            ("do", "not") if is_order => self.order_with_verb(at + 2),
            ("must" | "should", "not" | "never") => self.order_with_verb(at + 2),
            ("mustn't" | "shouldn't", _) => self.order_with_verb(at + 1),
            ("avoid" | "stop", next) if is_order && next.ends_with("ing") => self.order_with_verb(at + 1),
            ("avoid", _) if is_order => Some(without_verb(at + 1, true)),
            ("no", _) if is_order && self.is_plain && !self.says_it_is_absent(at) => Some(without_verb(at + 1, false)),
            ("ban" | "banned" | "forbidden", _) if at == 0 => Some(without_verb(at + 1, true)),
            ("replace", _) if at == 0 && self.is_plain => Some(without_verb(at + 1, false)),
            ("not" | "over", _) if is_advice => Some(without_verb(at + 1, true)),
            ("instead", "of") | ("rather", "than") if is_advice => Some(without_verb(at + 2, true)),
            ("instead", "of") if at == 0 && self.is_plain => Some(without_verb(at + 2, false)),
            _ => None,
        }
    }

    /// As in "no `await` is needed".
    fn says_it_is_absent(&self, at: usize) -> bool {
        let mut soon_after = self.words.iter().skip(at).take(5);
        soon_after.any(|word| {
            matches!(
                word.as_str(),
                "needed" | "required" | "exists" | "yet" | "found" | "available"
            )
        })
    }

    fn order_with_verb(&self, at: usize) -> Option<Order<'_>> {
        let at = self.past(at, &[]);
        let verb = self.word(at);
        let mut order = Order {
            verb,
            things_at: at + 1,
            takes_bare_names: USING.contains(&verb) || RUNNING.contains(&verb) || verb.ends_with("push"),
        };
        if let Some(span) = self.span_at(at) {
            order.things_at = at;
            // In `do not "upgrade" it`, the quoted word is the verb.
            let is_thing = self.is_plain && self.word(at + 1) != "it";
            return (is_thing || things::is_command(span)).then_some(order);
        }
        // "Never fires" and "never ran" tell what happened.
        let is_narration = verb.ends_with("ed") || verb.ends_with('s') && !verb.ends_with("ss") || verb == "ran";
        if verb.is_empty() || is_narration {
            return None;
        }
        let next = self.past(at + 1, &[]);
        if VERBS_WITH_PREPOSITION.contains(&(verb, self.word(next))) {
            order.things_at = next + 1;
            return Some(order);
        }
        if let Some(means) = self.means_after(at) {
            return Some(Order {
                verb: "",
                things_at: means,
                takes_bare_names: false,
            });
        }
        (!HARMLESS.contains(&verb)).then_some(order)
    }

    /// Where the things start in "don't skip hooks with `--no-verify`".
    fn means_after(&self, verb_at: usize) -> Option<usize> {
        let verb = self.word(verb_at);
        let pairs_two_things = matches!(verb, "confuse" | "mix" | "combine" | "be") || USING.contains(&verb);
        let object = (verb_at + 1..self.tokens.len()).take(MEANS_REACH + 1);
        let mut plain_words = object.take_while(|&at| !self.word(at).is_empty());
        let with = plain_words.find(|&at| matches!(self.word(at), "with" | "using" | "via"))?;
        (!pairs_two_things).then_some(with + 1)
    }

    /// As in "do not edit it" and "never edit by hand".
    fn points_back(&self, order: &Order) -> bool {
        let object = self.past(order.things_at, &[]);
        let is_pointer = matches!(self.word(object), "it" | "them" | "this" | "by") || self.ends_phrase(object);
        CHANGING.contains(&order.verb) && is_pointer && self.word(order.things_at) != "these"
    }

    fn governed_by(&self, order: &Order, order_at: usize) -> Vec<Ban> {
        let mut bans = Vec::new();
        let mut at = order.things_at;
        // "Never use these: a, b" goes on after its colon.
        if self.tokens.get(self.past(at, &[])) == Some(&Token::Stop) && self.text.contains(": ") {
            at = self.past(at, &[]) + 1;
        }
        let mut takes_bare_names = order.takes_bare_names && self.is_plain;
        let mut end = at;
        while let Some((thing, after)) = self.thing_at(at, order.verb, takes_bare_names) {
            bans.extend(things::banned(order.verb, &thing));
            takes_bare_names &= self.span_at(after - 1).is_none();
            end = after;
            at = after + usize::from(self.tokens.get(after) == Some(&Token::Comma));
            at += usize::from(JOINING.contains(&self.word(at)));
            if at == after || self.starts_advice(at) {
                break;
            }
        }
        if let (Some(Ban::Command(command)), "to", Some(target)) = (bans.last(), self.word(end), self.span_at(end + 1))
            && !command.contains(" -")
        {
            // As in "never run `git push` to `main`".
            bans = vec![Ban::Command(format!("{command} {target}"))];
        }
        if order.verb == "force-push" && bans.is_empty() {
            bans.push(Ban::Command("git push --force".to_owned()));
        }
        if self.starts_condition(end) {
            // Every edit of the file would draw it, and so would the very code that "without" asks for.
            bans.retain(|ban| match ban {
                Ban::Path(_) => false,
                Ban::Text(_) => self.word(end) != "without",
                Ban::Command(_) => true,
            });
        }
        let is_unconditional = self.has_nothing_after(end) && self.has_nothing_before(order_at);
        if !self.is_plain && !is_unconditional {
            // A command is rare enough for its note to be worth a look, whatever the condition.
            bans.retain(|ban| matches!(ban, Ban::Command(_)));
        }
        bans
    }

    fn has_nothing_after(&self, at: usize) -> bool {
        self.ends_phrase(at) || UNCONDITIONAL.contains(&self.word(at))
    }

    /// "Without asking" is none: it holds until someone is asked.
    fn starts_condition(&self, at: usize) -> bool {
        let asks = self.words.iter().skip(at).any(|word| ASKING.contains(&word.as_str()));
        CONDITIONS.contains(&self.word(at)) && !asks
    }

    /// The words that lead up to a prohibition are its condition: "in tests, never…", "handlers must not…".
    fn has_nothing_before(&self, at: usize) -> bool {
        let mut earlier = self.tokens[..at]
            .iter()
            .rev()
            .take_while(|token| **token != Token::Stop);
        earlier.all(|token| *token == Token::Comma)
    }

    /// In "don't use `a`, `b` is safer", the comma ends the list.
    fn starts_advice(&self, at: usize) -> bool {
        let is_verdict = matches!(self.word(at + 1), "is" | "are" | "instead" | "works" | "does" | "has");
        is_verdict && self.tokens.get(at - 1) == Some(&Token::Comma)
    }

    /// The thing, and the position after it.
    fn thing_at(&self, at: usize, verb: &str, takes_bare_names: bool) -> Option<(String, usize)> {
        if CHANGING.contains(&verb) || PUTTING.contains(&verb) || verb == "commit" {
            let at = self.past(at, BEFORE_PATH);
            if let Some(path) = self.path_at(at) {
                return Some((path.to_owned(), at + 1));
            }
            // In "don't write frontend folder tests", no folder is meant.
            let is_folder = matches!(self.word(at + 1), "folder" | "directory") && self.has_nothing_after(at + 2);
            if let Token::Span(name) | Token::Word(name) = self.tokens.get(at)?
                && is_folder
            {
                return Some((format!("{name}/"), at + 2));
            }
        }
        // "Any" is a filler, and also a type.
        let is_any = takes_bare_names && self.word(at) == "any" && self.ends_name(at + 1);
        let at = if is_any { at } else { self.past(at, &[]) };
        if let Some(span) = self.span_at(at) {
            return Some((span.to_owned(), at + 1));
        }
        let Token::Word(name) = *self.tokens.get(at)? else {
            return None;
        };
        if !takes_bare_names || NO_NAMES.contains(&self.word(at)) || !name.is_ascii() {
            return None;
        }
        self.bare_command_at(at).or_else(|| {
            // The capital of "Avoid Lodash" is not in the code.
            let keeps_case = self.lists_capitalised_names()
                || looks_like_code(name)
                || name.len() < 4
                || !name.contains(char::is_lowercase);
            let name = if keeps_case { name } else { self.word(at) };
            (looks_like_code(name) || self.ends_name(at + 1)).then(|| (name.to_owned(), at + 1))
        })
    }

    /// As in "do not use Linked, Fresh or Error", where the capitals are those of the code.
    fn lists_capitalised_names(&self) -> bool {
        let is_capitalised = |token: &&Token| matches!(token, Token::Word(word) if word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase));
        self.tokens.iter().skip(1).filter(is_capitalised).count() >= FEWEST_CAPITALISED_NAMES
    }

    /// As in "never run git push --force on main".
    fn bare_command_at(&self, at: usize) -> Option<(String, usize)> {
        let end = (at + 1..).find(|&next| self.ends_name(next) || self.word(next).is_empty())?;
        let mut words = Vec::new();
        for token in &self.tokens[at..end] {
            if let Token::Word(word) = token {
                words.push(*word);
            }
        }
        let command = words.join(" ");
        (words.len() > 1 && things::is_command(&command)).then_some((command, end))
    }

    fn ends_name(&self, at: usize) -> bool {
        let word = self.word(at);
        self.ends_phrase(at) || AFTER_NAME.contains(&word) || matches!(word, "without" | "while" | "before" | "after")
    }

    /// "`x` is banned" and "`x` must not be used".
    fn condemned_at(&self, at: usize) -> Vec<Ban> {
        let Some(thing) = self.span_at(at).or(self.path_at(at)) else {
            return Vec::new();
        };
        let after = [1, 2, 3, 4].map(|ahead| self.word(at + ahead));
        let (verb, end) = match after {
            ["is" | "are", verdict, ..] if CONDEMNING.contains(&verdict) => ("", at + 3),
            ["is" | "are", "read-only", ..] => ("edit", at + 3),
            ["is" | "are", "not", "allowed", _] => ("", at + 4),
            ["must" | "should", "not" | "never", "be", participle] => {
                match PARTICIPLES.iter().find(|(known, _)| *known == participle) {
                    Some((_, verb)) => (*verb, at + 5),
                    None => return Vec::new(),
                }
            }
            _ => return Vec::new(),
        };
        if !self.is_plain && !self.ends_phrase(end) {
            return Vec::new();
        }
        let is_place = verb.is_empty() && things::is_bare_path(thing);
        things::banned(if is_place { "edit" } else { verb }, thing)
    }

    /// Takes in the paths that the clauses with a ban place it in, or spare from it.
    pub fn take_scope(&self, reading: &mut Reading) {
        let mut is_sparing = false;
        let mut is_in_list = false;
        let mut is_past_ban = false;
        for (at, token) in self.tokens.iter().enumerate() {
            let previous = self.word_before(at);
            let earlier = self.word_before(at.saturating_sub(1));
            let is_only_place = (earlier, previous) == ("anywhere", "but")
                || is_past_ban && earlier == "only" && matches!(previous, "via" | "in" | "through");
            is_sparing |= SPARING.contains(&previous) || is_only_place;
            let is_placed = PLACING.contains(&previous)
                || SPARING.contains(&previous)
                || is_only_place
                || is_sparing && previous == "of";
            match *token {
                // What follows is the reason or the remedy, whose paths limit nothing.
                Token::Stop if is_past_ban && !SPARING.contains(&self.word(at + 1)) => return,
                Token::Span(name) | Token::Word(name) if is_banned(reading, name) => is_past_ban = true,
                Token::Word(_) if is_past_ban && matches!(self.word(at), "use" | "because" | "since") => return,
                _ => {
                    let globs = if is_placed || is_in_list {
                        self.places_at(at)
                    } else {
                        Vec::new()
                    };
                    let goes_on = *token == Token::Comma || JOINING.contains(&self.word(at));
                    is_in_list = !globs.is_empty() || is_in_list && goes_on;
                    let list = if is_sparing {
                        &mut reading.except
                    } else {
                        &mut reading.paths
                    };
                    list.extend(globs.into_iter().map(str::to_owned));
                }
            }
        }
    }

    /// The globs of a path, or of a word such as "tests".
    fn places_at(&self, at: usize) -> Vec<&str> {
        if let Some(path) = self.path_at(at) {
            return vec![path];
        }
        let is_whole_name = self.ends_name(at + 1) || matches!(self.word(at + 1), "files" | "code");
        let is_place = is_whole_name && self.word_before(at) != "for";
        Vec::from(if is_place {
            places::globs_for(self.word(at))
        } else {
            &[]
        })
    }
}

fn is_banned(reading: &Reading, name: &str) -> bool {
    let mut banned = reading
        .patterns
        .iter()
        .chain(&reading.commands)
        .chain(&reading.protected);
    banned.any(|banned| banned.eq_ignore_ascii_case(name))
}
