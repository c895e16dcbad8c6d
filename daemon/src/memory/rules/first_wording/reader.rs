//! Reading a rule from left to right, keeping track of the stance that its current clause takes.

use super::vocabulary::{
    AGAINST, BEFORE_OBJECT, CONDEMNING, FOR, LEADING, LIST_GLUE, MAY_ONLY_DESCRIBE, NEW_CLAUSE, OMITTING, PLACING,
    POINTING, SPARING, TRAILING, USING, is_cue,
};
use crate::memory::rules::reading::Reading;
use crate::memory::rules::tokens::{self, Token, is_path, looks_like_code};

/// How many tokens after a thing its verdict may come.
const VERDICT_REACH: usize = 5;
/// How many tokens before "with" a "skip" may come.
const SKIP_REACH: usize = 4;

pub fn read(rule: &str) -> Reading {
    let mut reading = Reading::default();
    let rule = reading.take_stated_paths(rule);
    let tokens = tokens::split(&rule);
    let words: Vec<String> = tokens.iter().map(plain_word).collect();
    let mut reader = Reader {
        reading,
        ..Reader::default()
    };
    for (at, token) in tokens.iter().enumerate() {
        let position = Position {
            tokens: &tokens,
            words: &words,
            at,
        };
        match *token {
            Token::Stop => reader.end_clause(),
            Token::Comma => {}
            Token::Span(name) | Token::Word(name) => reader.take(name, position),
        }
    }
    reader.finish()
}

/// In lower case. Empty for a token that is no word.
fn plain_word(token: &Token) -> String {
    match token {
        Token::Word(word) => word.to_lowercase().replace('’', "'"),
        _ => String::new(),
    }
}

/// One token among its neighbours.
#[derive(Clone, Copy)]
struct Position<'a> {
    tokens: &'a [Token<'a>],
    /// The [`plain_word`] of each token.
    words: &'a [String],
    at: usize,
}

impl<'a> Position<'a> {
    fn word(self) -> &'a str {
        &self.words[self.at]
    }

    fn previous(self) -> &'a str {
        self.words[..self.at].last().map_or("", String::as_str)
    }

    fn next(self) -> &'a str {
        self.words.get(self.at + 1).map_or("", String::as_str)
    }

    fn is_span(self) -> bool {
        matches!(self.tokens[self.at], Token::Span(_))
    }

    fn follows_word(self) -> bool {
        !self.previous().is_empty()
    }

    fn follows_comma(self) -> bool {
        self.tokens[..self.at].last() == Some(&Token::Comma)
    }

    fn ends_phrase(self) -> bool {
        matches!(self.tokens.get(self.at + 1), None | Some(Token::Stop | Token::Comma))
    }

    /// In "don't skip hooks with `x`", the means is what is banned.
    fn leads_to_means_of_skipping(self) -> bool {
        let earlier = &self.words[self.at.saturating_sub(SKIP_REACH)..self.at];
        matches!(self.word(), "with" | "using" | "via") && earlier.iter().any(|word| word == "skip")
    }

    /// As in "`x` instead", but not "`x` is banned, so instead".
    fn is_offered_instead(self) -> bool {
        for ahead in (self.at + 1..self.tokens.len()).take(VERDICT_REACH) {
            let word = self.words[ahead].as_str();
            if self.tokens[ahead] == Token::Stop || CONDEMNING.contains(&word) {
                return false;
            }
            if word == "instead" {
                return true;
            }
        }
        false
    }
}

/// What the clause has said so far about whatever it names next.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stance {
    #[default]
    Neutral,
    Against,
    /// Something was just banned, and a list of such things may go on.
    Listing,
    For,
    /// Reasons and circumstances.
    Aside,
}

#[derive(Default)]
struct Reader<'a> {
    reading: Reading,
    stance: Stance,
    /// The thing may come without quotes, as after "avoid" or "never use".
    expects_bare_name: bool,
    /// The clause has said "except", so its paths are where the rule does not hold.
    is_sparing: bool,
    /// A list of paths may go on.
    is_after_path: bool,
    /// Spans that the rule speaks of, without being for or against them.
    mentioned: Vec<&'a str>,
    /// Only the first clause that mentions anything counts.
    are_mentions_over: bool,
}

impl<'a> Reader<'a> {
    fn end_clause(&mut self) {
        // "Never use these: a, b" goes on after its colon.
        let goes_on = self.stance == Stance::Against && self.expects_bare_name;
        if !goes_on {
            self.stance = Stance::Neutral;
        }
        self.is_sparing = false;
        self.is_after_path = false;
        self.are_mentions_over |= !self.mentioned.is_empty();
    }

    fn take(&mut self, name: &'a str, position: Position) {
        if self.is_scope(name, position) {
            self.take_scope(name);
            return;
        }
        self.is_after_path &= matches!(position.word(), "or" | "and");
        self.is_sparing |= SPARING.contains(&position.word());

        let is_banning = matches!(self.stance, Stance::Against | Stance::Listing);
        if is_banning && (position.is_span() || self.is_bare_name(name, position)) {
            self.ban(name, position);
        } else if !position.is_span() {
            self.take_word(name, position);
        } else if self.is_mere_mention(position) {
            self.mentioned.push(name);
        } else {
            self.reading.alternatives.push(name.to_owned());
        }
    }

    fn finish(mut self) -> Reading {
        // A rule that only describes something, as in "`x` rounds down", warns of that thing.
        if !self.has_banned() {
            self.reading.patterns = self.mentioned.into_iter().map(str::to_owned).collect();
        }
        self.reading.patterns.retain(|pattern| pattern.len() > 1);
        self.reading
    }

    fn has_banned(&self) -> bool {
        !self.reading.patterns.is_empty()
    }

    /// Whether this is a path that says where the rule holds.
    fn is_scope(&self, name: &str, position: Position) -> bool {
        let belongs_to_advice = self.stance == Stance::For && self.has_banned();
        if belongs_to_advice || !is_path(name) {
            return false;
        }
        let previous = position.previous();
        let is_placed = PLACING.contains(&previous)
            || SPARING.contains(&previous)
            || previous == "of" && self.is_sparing
            || self.is_after_path;
        let is_the_banned_thing = self.stance == Stance::Against
            && position.is_span()
            && BEFORE_OBJECT.contains(&previous)
            && !self.has_banned();
        name.contains("**") || is_placed && !is_the_banned_thing
    }

    fn take_scope(&mut self, path: &str) {
        // In "never use `x`; it broke in a.ts", the path limits nothing.
        let is_in_reason = self.stance == Stance::Neutral && self.has_banned() && !path.contains('*');
        if self.is_sparing {
            self.reading.except.push(path.to_owned());
        } else if !is_in_reason {
            self.reading.paths.push(path.to_owned());
        }
        self.is_after_path = true;
    }

    /// Whether a word without quotes is the name of a banned thing.
    fn is_bare_name(&self, name: &str, position: Position) -> bool {
        let word = position.word();
        if !self.expects_bare_name || is_cue(word) || POINTING.contains(&word) {
            return false;
        }
        // After a banned name, only a list goes on banning.
        if self.stance == Stance::Listing && position.follows_word() && !LIST_GLUE.contains(&position.previous()) {
            return false;
        }
        looks_like_code(name) || TRAILING.contains(&position.next()) || position.ends_phrase()
    }

    fn ban(&mut self, name: &str, position: Position) {
        // The capital of "Avoid Lodash" is not in the code.
        let keeps_case =
            position.is_span() || looks_like_code(name) || name.len() < 4 || !name.contains(char::is_lowercase);
        let pattern = if keeps_case { name } else { position.word() };
        self.reading.patterns.push(pattern.to_owned());
        self.stance = Stance::Listing;
        if position.is_span() {
            self.expects_bare_name = false;
        }
    }

    fn is_mere_mention(&self, position: Position) -> bool {
        if self.stance != Stance::Neutral
            || self.are_mentions_over
            || self.has_banned()
            || position.is_offered_instead()
        {
            return false;
        }
        self.mentioned.is_empty() || matches!(position.previous(), "" | "or" | "and")
    }

    /// A word that names no banned thing may change the stance.
    fn take_word(&mut self, written: &str, position: Position) {
        let word = position.word();
        let contrasts = matches!((position.previous(), word), ("instead", "of") | ("rather", "than"))
            || word == "over" && self.stance == Stance::For;
        self.stance = if contrasts {
            Stance::Against
        } else {
            self.stance_after(position)
        };
        match self.stance {
            Stance::Against => {
                let opens = contrasts || word == "avoid" || USING.contains(&word);
                let stays_open = LEADING.contains(&word) || matches!(word, "these" | "following");
                self.expects_bare_name = opens || self.expects_bare_name && stays_open;
            }
            Stance::Listing => {}
            Stance::Neutral | Stance::For | Stance::Aside => self.expects_bare_name = false,
        }
        if self.stance == Stance::For && (looks_like_code(written) || written.contains('-')) {
            self.reading.alternatives.push(written.to_owned());
        }
    }

    fn stance_after(&self, position: Position) -> Stance {
        let word = position.word();
        if AGAINST.contains(&word) && !self.only_describes(position) {
            return Stance::Against;
        }
        if OMITTING.contains(&word) || matches!(word, "->" | "=>" | "→") {
            return Stance::For;
        }
        match self.stance {
            Stance::Against if word == "without" => Stance::For,
            Stance::Against if NEW_CLAUSE.contains(&word) => Stance::Aside,
            Stance::Against if matches!(word, "use" | "prefer") && position.follows_comma() => Stance::For,
            Stance::For if position.leads_to_means_of_skipping() => Stance::Against,
            Stance::Listing if LIST_GLUE.contains(&word) => Stance::Listing,
            Stance::Listing | Stance::Neutral | Stance::Aside if FOR.contains(&word) => Stance::For,
            Stance::Listing => Stance::Aside,
            unchanged => unchanged,
        }
    }

    /// In a reason, "does not support `x`" bans nothing.
    fn only_describes(&self, position: Position) -> bool {
        let (previous, word) = (position.previous(), position.word());
        let is_command =
            !position.follows_word() || previous == "do" || word == "never" && USING.contains(&position.next());
        if is_command || !MAY_ONLY_DESCRIBE.contains(&word) {
            return false;
        }
        let follows_ban = self.has_banned() && self.stance != Stance::For && previous != "and";
        follows_ban || !self.mentioned.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_bans_what_its_prohibition_governs() {
        let cases: [(&str, &[&str]); 8] = [
            ("Never use `parseFloat` on money; use `toCents`.", &["parseFloat"]),
            ("Avoid Lodash or moment here.", &["lodash", "moment"]),
            ("Never use these: eval, exec", &["eval", "exec"]),
            ("Prefer `const` over `var`.", &["var"]),
            ("Don't skip hooks with `--no-verify`.", &["--no-verify"]),
            ("Don't forget `await`.", &[]),
            ("Avoid `fetch` because it does not support `timeout`.", &["fetch"]),
            ("`toFixed` rounds down. Try `round`.", &["toFixed"]),
        ];
        for (rule, patterns) in cases {
            assert_eq!(read(rule).patterns, patterns, "{rule}");
        }
    }

    #[test]
    fn paths_say_where_a_rule_holds_whether_stated_or_in_prose() {
        for rule in [
            "No `print` (paths: src/**, !src/main.py)",
            "[src/**] No `print` (except: src/main.py)",
            "No `print` in src/** except src/main.py.",
        ] {
            let reading = read(rule);
            assert_eq!([reading.paths, reading.except], [["src/**"], ["src/main.py"]], "{rule}");
        }
    }

    #[test]
    fn a_path_that_is_banned_or_that_a_reason_names_is_no_scope() {
        let reading = read("Never import from `lib/old.ts`. It broke in src/pay.ts.");
        assert_eq!(reading.patterns, ["lib/old.ts"]);
        assert!(reading.paths.is_empty());
    }
}
