//! From the words that someone typed to a value that its key allows.

use std::path::Path;

use serde_json::{Value, json};

use super::keys::{Key, Kind};
use crate::anatomy::scan::Patterns;
use crate::error::Error;
use crate::text::thousands;

/// `root` is what a pattern with an absolute path has to lie in.
pub fn parse(key: &Key, words: &[String], root: &Path) -> Result<Value, Error> {
    let value = match (key.kind, words) {
        (Kind::Patterns, _) => return patterns(words, root),
        (Kind::Flag, [word]) => flag(word),
        (Kind::Whole { least, most }, [word]) => {
            let number = word.trim().parse::<u64>().ok();
            number.filter(|number| (least..=most).contains(number)).map(Value::from)
        }
        (Kind::Word(allowed), [word]) => {
            let word = word.trim().to_lowercase();
            allowed.contains(&word.as_str()).then(|| word.into())
        }
        (Kind::Dollars, [word]) => {
            let number = serde_json::from_str::<Value>(word).ok();
            number.filter(|number| number.as_f64().is_some_and(|dollars| dollars > 0.0))
        }
        (Kind::Folder, [word]) => Path::new(word).is_absolute().then(|| json!(word)),
        _ => None,
    };
    value.ok_or_else(|| {
        let hint = format!("It takes {}.", what_it_takes(key.kind));
        Error::usage(format!("{} cannot be {:?}", key.name, words.join(" "))).hint(hint)
    })
}

pub fn what_it_takes(kind: Kind) -> String {
    match kind {
        Kind::Flag => "true or false".to_owned(),
        Kind::Whole { least, most } => format!("a whole number from {least} to {}", thousands(most as i64)),
        Kind::Word(allowed) => format!("one of {}", allowed.join(", ")),
        Kind::Patterns => "lines of a .gitignore, one to an argument, or a JSON list of them".to_owned(),
        Kind::Dollars => "dollars as a plain number above 0, such as 20".to_owned(),
        Kind::Folder => "the absolute path of a folder".to_owned(),
    }
}

fn flag(word: &str) -> Option<Value> {
    match word.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" => Some(true.into()),
        "false" | "off" | "no" => Some(false.into()),
        _ => None,
    }
}

fn patterns(words: &[String], root: &Path) -> Result<Value, Error> {
    let refusal = |why: String| Error::usage(why).hint(format!("It takes {}.", what_it_takes(Kind::Patterns)));
    let patterns: Vec<String> = match words {
        // A pattern may start with a bracket too, as `[Bb]in` does.
        [list] if list.trim() == "[]" || (list.trim().starts_with('[') && list.contains(['"', '\''])) => {
            serde_json::from_str(list).map_err(|error| refusal(format!("that is no JSON list of strings: {error}")))?
        }
        [joined] if joined.contains(',') && !joined.contains('{') => {
            return Err(refusal(format!("{joined:?} would be one pattern with a comma in it")));
        }
        _ => words.to_vec(),
    };
    match Patterns::new(&patterns, root).problems.into_iter().next() {
        Some(problem) => Err(Error::usage(problem)),
        None => Ok(json!(patterns)),
    }
}

#[cfg(test)]
mod tests {
    use super::super::keys::{KEYS, Owner, path_of};
    use super::*;
    use crate::project::config::Config;
    use crate::project::settings::Settings;

    fn parsed(name: &str, words: &[&str]) -> Result<Value, String> {
        let words = Vec::from_iter(words.iter().map(|word| word.to_string()));
        parse(&Key::named(name).unwrap(), &words, Path::new("/app")).map_err(|error| error.to_string())
    }

    #[test]
    fn whatever_passes_the_check_is_read_back_as_it_was_written() {
        let folder = std::env::temp_dir().display().to_string();
        for key in KEYS.iter() {
            let samples = match key.kind {
                Kind::Flag => vec!["TRUE".to_owned(), "off".to_owned()],
                Kind::Whole { least, most } => vec![least.to_string(), most.to_string()],
                Kind::Word(words) => words.iter().map(|word| word.to_uppercase()).collect(),
                Kind::Patterns => vec!["[Bb]in".to_owned(), r#"["a", "*.{b,c}"]"#.to_owned(), "[]".to_owned()],
                Kind::Dollars => vec!["0.5".to_owned()],
                Kind::Folder => vec![folder.clone()],
            };
            for sample in samples {
                let value = parsed(&key.name, &[&sample]).unwrap();
                let nest = |inner, part: &&str| json!({ *part: inner });
                let file = path_of(&key.name).iter().rev().fold(value.clone(), nest);
                let read = match key.owner {
                    Owner::Project => json!(serde_json::from_value::<Config>(file).unwrap()),
                    Owner::User => json!(serde_json::from_value::<Settings>(file).unwrap()),
                };
                assert_eq!(key.value_in(&read), Some(&value), "{}", key.name);
            }
        }
    }

    #[test]
    fn a_wrong_value_is_refused_with_what_would_be_right() {
        for (name, words, advice) in [
            ("reads.fold", &["maybe"][..], "true or false"),
            ("reads.fold", &["true", "false"], "true or false"),
            ("visibility.mode", &["loud"], "quiet, verbose, off"),
            ("dashboard.port", &["0"], "1 to 65,535"),
            ("dashboard.port", &["65536"], "1 to 65,535"),
            ("bash.governor.threshold_tokens", &["-5"], "a whole number"),
            ("bash.governor.threshold_tokens", &["1.5"], "a whole number"),
            ("budget.daily_usd", &["0"], "above 0"),
            ("budget.daily_usd", &["NaN"], "above 0"),
            ("rules.store", &["here"], "absolute path"),
            ("anatomy.exclude_patterns", &["dist,build"], "one to an argument"),
            ("anatomy.exclude_patterns", &["[\"dist\""], "no JSON list"),
            ("anatomy.exclude_patterns", &["dist", "../up"], "not understood"),
        ] {
            let refusal = parsed(name, words).unwrap_err();
            assert!(refusal.contains(advice), "{refusal}");
        }
    }
}
