//! What a rule in plain words bans, what it recommends, and where it holds.

use serde::Serialize;

use crate::text::{is_listed, regex};

#[derive(Debug, Default, Serialize)]
pub struct Reading {
    /// The text that an edit must not add.
    pub patterns: Vec<String>,
    #[serde(skip)]
    pub alternatives: Vec<String>,
    /// Globs. Without any, it holds everywhere.
    pub paths: Vec<String>,
    pub except: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    /// Quoted or backticked.
    Span(&'a str),
    Word(&'a str),
    Comma,
    /// The end of a clause.
    Stop,
}

/// What the clause has said so far about whatever it names next.
#[derive(Clone, Copy, PartialEq)]
enum Stance {
    Neutral,
    Against,
    /// Something was just banned, and a list of such things may go on.
    Listing,
    For,
    /// Reasons and circumstances.
    Aside,
}

const AGAINST: &str = "never don't dont avoid no not stop ban banned forbid forbidden replace remove drop shouldn't mustn't cannot can't nor";
const FOR: &str = "use prefer always try switch stick go call import write must should only without need needs require requires keep put pass run wrap";
const NEW_CLAUSE: &str = "because since so but as which unless when whenever if it they we";
const LIST_GLUE: &str = "or and nor the a an / plain bare raw even";
const CONDEMNING: &str = "banned forbidden deprecated disallowed prohibited unsafe broken removed not never";
const PLACING: &str = "in under inside within for from on to across throughout";
const SPARING: &str = "outside except besides";
/// These may come between "avoid" and the thing avoided.
const LEADING: &str = "the a an using use importing import calling call adding add plain bare raw";
/// After a bare word, these show that it was the whole name of the thing.
const TRAILING: &str = "or and nor in on for to with at inside outside anywhere here again directly because since as when use unless except \
    library package module crate gem function method keyword type statement statements import imports call calls macro";

fn tokens(rule: &str) -> Vec<Token<'_>> {
    let token = regex!(r#"``(.+?)``|`([^`]+)`|"([^"]+)"|“([^”]+)”|‘([^’]+)’|(?:^|[ (])'([^']+)'|([^ `"“]+)"#);
    let mut found = Vec::new();
    for parts in token.captures_iter(rule) {
        if let Some(span) = (1..7).find_map(|group| parts.get(group)) {
            found.push(Token::Span(span.as_str().trim()));
            continue;
        }
        let written = parts.get(7).map_or("", |word| word.as_str());
        let mut word = written
            .trim_start_matches(['(', '['])
            .trim_end_matches([',', ';', ':', '.', '?', ']']);
        word = word
            .strip_prefix("**")
            .filter(|rest| !rest.starts_with('/'))
            .unwrap_or(word);
        word = word
            .strip_suffix("**")
            .filter(|rest| !rest.ends_with('/'))
            .unwrap_or(word);
        word = if word.contains('(') {
            word
        } else {
            word.trim_end_matches(')')
        };
        found.extend((written.starts_with('(') || matches!(word, "-" | "--" | "—" | "–")).then_some(Token::Stop));
        found
            .extend((word.contains(|c: char| c.is_alphanumeric() || "/*=>→".contains(c))).then_some(Token::Word(word)));
        found.extend(written.ends_with(',').then_some(Token::Comma));
        found.extend(written.ends_with([';', ':', '.', '?']).then_some(Token::Stop));
    }
    found
}

fn is_path(text: &str) -> bool {
    let has_extension =
        regex!(r"\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|cpp|[ch]|s?css|html|sql|sh|md|json|ya?ml|toml)$")
            .is_match(text);
    let is_glob = text.contains("*.") || text.contains("**") || text.contains("/*");
    !text.contains([' ', '(', ':', '@'])
        && (is_glob || text.ends_with('/') || has_extension || text.contains('/') && text.len() > 4)
}

fn looks_like_code(word: &str) -> bool {
    word.contains(['.', '_', '(', '!', '=', '@', '$', ':'])
        || word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase)
}

fn word_at(tokens: &[Token], at: usize) -> String {
    if let Some(Token::Word(word)) = tokens.get(at) {
        word.to_lowercase().replace('’', "'")
    } else {
        String::new()
    }
}

/// Takes out an explicit `(paths: a, b)`.
fn stated_paths(rule: &str, reading: &mut Reading) -> String {
    let stated = regex!(
        r"(?i)[(\[](?:paths?|globs?|scope|files|applies to|only in|(except|exclude)) ?: *([^)\]]+)[)\]]|^\[([^ \]]*[*/][^ \]]*)\]"
    );
    let rest = stated.replace_all(rule, |found: &regex::Captures| {
        let list = found.get(2).or(found.get(3)).map_or("", |list| list.as_str());
        for glob in regex!(r"(?:\{[^}]*\}|[^ ,`])+")
            .find_iter(list)
            .map(|glob| glob.as_str())
        {
            let spares = found.get(1).is_some() || glob.starts_with('!');
            if spares {
                &mut reading.except
            } else {
                &mut reading.paths
            }
            .push(glob.trim_start_matches('!').to_owned());
        }
        ""
    });
    rest.into_owned()
}

pub fn read(rule: &str) -> Reading {
    let mut reading = Reading::default();
    let rule = stated_paths(rule, &mut reading);
    let tokens = tokens(&rule);
    let (mut stance, mut names_bare_word, mut spares, mut after_path) = (Stance::Neutral, false, false, false);
    let (mut mentioned, mut is_first_mention): (Vec<&str>, bool) = (Vec::new(), true);
    for (at, &token) in tokens.iter().enumerate() {
        let (word, previous, next) = (
            word_at(&tokens, at),
            word_at(&tokens, at.wrapping_sub(1)),
            word_at(&tokens, at + 1),
        );
        let name = match token {
            Token::Stop => {
                // "Never use these: a, b" goes on after its colon.
                stance = if stance == Stance::Against && names_bare_word {
                    stance
                } else {
                    Stance::Neutral
                };
                (spares, after_path, is_first_mention) = (false, false, is_first_mention && mentioned.is_empty());
                continue;
            }
            Token::Comma => continue,
            Token::Span(name) | Token::Word(name) => name,
        };
        let is_span = matches!(token, Token::Span(_));
        let is_object = stance == Stance::Against
            && is_span
            && is_listed("from to on for", &previous)
            && reading.patterns.is_empty();
        let is_placed =
            is_listed(PLACING, &previous) || is_listed(SPARING, &previous) || previous == "of" && spares || after_path;
        if is_path(name)
            && (is_placed && !is_object || name.contains("**"))
            && (stance != Stance::For || reading.patterns.is_empty())
        {
            let is_reason = stance == Stance::Neutral && !reading.patterns.is_empty() && !name.contains('*') && !spares;
            if !is_reason {
                if spares {
                    &mut reading.except
                } else {
                    &mut reading.paths
                }
                .push(name.to_owned());
            }
            after_path = true;
            continue;
        }
        after_path &= is_listed("or and", &word);
        spares |= is_listed(SPARING, &word);
        let is_whole_name = looks_like_code(name)
            || is_listed(TRAILING, &next)
            || matches!(tokens.get(at + 1), None | Some(Token::Stop | Token::Comma));
        let is_cue = is_listed(FOR, &word)
            || is_listed(AGAINST, &word)
            || is_listed(NEW_CLAUSE, &word)
            || is_listed(LIST_GLUE, &word)
            || is_listed(LEADING, &word);
        let is_bare_name = !is_span
            && !is_cue
            && is_whole_name
            && names_bare_word
            // After a banned name, only a list goes on banning.
            && (stance != Stance::Listing || previous.is_empty() || is_listed(LIST_GLUE, &previous))
            && !is_listed("these those this that following them instead", &word);
        match stance {
            Stance::Against | Stance::Listing if is_span || is_bare_name => {
                reading.patterns.push(
                    if looks_like_code(name) || is_span || name.len() < 4 || !name.contains(char::is_lowercase) {
                        name.to_owned()
                    } else {
                        word.clone()
                    },
                );
                (stance, names_bare_word) = (Stance::Listing, names_bare_word && !is_span);
            }
            Stance::Neutral if is_span => {
                let mut verdict = (at + 1..)
                    .take(5)
                    .take_while(|&ahead| !matches!(tokens.get(ahead), None | Some(Token::Stop)))
                    .map(|ahead| word_at(&tokens, ahead));
                match verdict.find(|word| is_listed(CONDEMNING, word) || word == "instead") {
                    Some(word) if word == "instead" && reading.patterns.is_empty() => {
                        reading.alternatives.push(name.to_owned())
                    }
                    _ if is_first_mention
                        && reading.patterns.is_empty()
                        && (mentioned.is_empty() || is_listed("or and", &previous) || previous.is_empty()) =>
                    {
                        mentioned.push(name)
                    }
                    _ => reading.alternatives.push(name.to_owned()),
                }
            }
            _ if is_span => reading.alternatives.push(name.to_owned()),
            _ => {
                let contrasts = matches!((&*previous, &*word), ("instead", "of") | ("rather", "than"))
                    || word == "over" && stance == Stance::For;
                // In a reason, "does not support `x`" bans nothing.
                let describes = is_listed("not no cannot can't never", &word)
                    && !(word == "never" && is_listed("use call import", &next))
                    && (!reading.patterns.is_empty()
                        && stance != Stance::For
                        && at > 0
                        && !previous.is_empty()
                        && previous != "do"
                        && previous != "and"
                        || !mentioned.is_empty() && previous != "do" && !previous.is_empty());
                stance = match stance {
                    _ if contrasts || is_listed(AGAINST, &word) && !describes => Stance::Against,
                    _ if is_listed("forget omit skip", &word) || word == "without" && stance == Stance::Against => {
                        Stance::For
                    }
                    // In "don't skip hooks with `x`", the means is what is banned.
                    Stance::For
                        if is_listed("with using via", &word)
                            && (1..5).any(|back| word_at(&tokens, at.wrapping_sub(back)) == "skip") =>
                    {
                        Stance::Against
                    }
                    _ if matches!(&*word, "->" | "=>" | "→") => Stance::For,
                    Stance::Against if is_listed(NEW_CLAUSE, &word) => Stance::Aside,
                    Stance::Against
                        if is_listed("use prefer", &word) && tokens.get(at.wrapping_sub(1)) == Some(&Token::Comma) =>
                    {
                        Stance::For
                    }
                    Stance::Against => Stance::Against,
                    Stance::Listing if is_listed(LIST_GLUE, &word) => Stance::Listing,
                    _ if is_listed(FOR, &word) => Stance::For,
                    Stance::Listing => Stance::Aside,
                    other => other,
                };
                names_bare_word = match stance {
                    Stance::Against => {
                        word == "avoid"
                            || contrasts
                            || is_listed("use import call", &word)
                            || names_bare_word && (is_listed(LEADING, &word) || is_listed("these following", &word))
                    }
                    Stance::Listing => names_bare_word,
                    _ => false,
                };
                if stance == Stance::For && (looks_like_code(name) || name.contains('-')) {
                    reading.alternatives.push(name.to_owned());
                }
            }
        }
    }
    // A rule that only describes something, as in "`x` rounds down", warns of that thing.
    if reading.patterns.is_empty() {
        reading.patterns = mentioned.into_iter().map(str::to_owned).collect();
    }
    reading.patterns.retain(|pattern| pattern.len() > 1);
    reading
}
