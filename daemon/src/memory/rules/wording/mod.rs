//! What an entry bans, and where. A ban is a thing that a prohibition governs, or one that is marked as banned.

mod languages;
mod places;
mod prohibitions;
mod stated;
mod things;
mod vocabulary;

use super::reading::Reading;
use super::tokens::{self, Token, looks_like_code};
use crate::text::regex;
use crate::text::sentences::sentences;
pub use stated::marked;

/// A longer entry tells a story, in which most prohibitions hold only in the case that it describes.
pub const LONGEST_PLAIN_RULE: usize = 200;

pub fn read(entry: &str) -> Reading {
    let mut reading = Reading::default();
    let prose = stated::take_bans(&mut reading, entry);
    let prose = reading.take_stated_paths(&prose);
    let is_stated = reading.has_bans();
    let is_plain = prose.len() <= LONGEST_PLAIN_RULE;

    let prose = languages::with_english_cues(&prose);
    let mut follows_ban = false;
    let mut latest_path = None;
    for sentence in sentences(&prose) {
        if !is_plain && !follows_ban && !may_prohibit(sentence) {
            continue;
        }
        let tokens = tokens::split(sentence);
        let clauses = prohibitions::Sentence::new(sentence, &tokens, is_plain);
        let bans = if is_stated {
            Vec::new()
        } else {
            clauses.bans(latest_path)
        };
        let has_ban = !bans.is_empty();
        for ban in bans {
            reading.ban(ban);
        }
        if has_ban {
            clauses.take_scope(&mut reading);
            reading.spares_new_files |=
                regex!(r"(?i-u)\b(?:existing|applied|old|past)\b|\b(?:add|create) a new\b").is_match(&prose);
        }
        if has_ban || follows_ban || is_plain {
            take_alternatives(&mut reading, &tokens);
        }
        follows_ban = has_ban;
        latest_path = clauses.subject_path();
    }
    reading
}

/// Spares most of a long file a closer reading.
fn may_prohibit(sentence: &str) -> bool {
    let cue = regex!(
        r"(?i-u)\b(?:never|don|dont|do[ *]+not|must|should|mustn|shouldn|avoid|stop|ban|banned|forbidden|prohibited|allowed|disallowed)\b"
    );
    sentence.contains(['`', '/']) && cue.is_match(sentence)
}

/// Whatever else it names beside a ban.
fn take_alternatives(reading: &mut Reading, tokens: &[Token]) {
    for token in tokens {
        let name = match *token {
            Token::Span(span) => span,
            Token::Word(word) if looks_like_code(word) || word.contains('-') => word,
            _ => continue,
        };
        let mut banned = reading.patterns.iter().chain(&reading.commands);
        if !banned.any(|banned| banned == name) {
            reading.alternatives.push(name.to_owned());
        }
    }
}

#[cfg(test)]
mod tests;
