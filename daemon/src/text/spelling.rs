//! Which of some dotted names a person meant, when they wrote none of them.

use super::letters;

/// Shorter words are part of too many others.
const SHORTEST_TELLING_PART: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest<'a> {
    pub name: &'a str,
    /// What was written is very likely a slip for it, and not a name of someone else's.
    pub is_close: bool,
}

/// `None` only without names.
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<Nearest<'a>> {
    let candidates = names.into_iter().map(|name| (remoteness(written, name), name));
    let (remoteness, name) = candidates.min_by_key(|(remoteness, _)| *remoteness)?;
    Some(Nearest {
        name,
        is_close: remoteness.slip != Slip::Unrelated,
    })
}

/// Whether the two differ by no more than a slip of the fingers, letter case and punctuation.
pub fn is_typo(written: &str, name: &str) -> bool {
    let allowed = if letters(name).len() <= 5 { 1 } else { 2 };
    edits(written, name) <= allowed
}

/// Whether the key is spelt right, and only the sections around it are not those of `name`.
pub fn is_misplaced(written: &str, name: &str) -> bool {
    let has_the_key = written.rsplit('.').next() == name.rsplit('.').next();
    written == name || (has_the_key && !is_typo(written, name))
}

/// The likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slip {
    Typo,
    /// The name's end, without the sections before it.
    SectionLeftOut,
    /// The right section, and a word too few or too many.
    WordsDiffer,
    /// The right key in another section.
    WrongSection,
    Unrelated,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Remoteness {
    slip: Slip,
    edits: usize,
}

fn remoteness(written: &str, name: &str) -> Remoteness {
    let (written_section, written_key) = written.rsplit_once('.').unwrap_or(("", written));
    let (section, key) = name.rsplit_once('.').unwrap_or(("", name));
    let mut endings = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
    let is_same_section = is_typo(written_section, section);
    let slip = if is_typo(written, name) || (is_same_section && is_typo(written_key, key)) {
        Slip::Typo
    } else if endings.any(|ending| is_typo(written, ending)) {
        Slip::SectionLeftOut
    } else if is_same_section && one_holds_the_other(written_key, key) {
        Slip::WordsDiffer
    } else if key.contains('_') && is_typo(written_key, key) {
        // A single word, such as `enabled`, could be anyone's.
        Slip::WrongSection
    } else {
        Slip::Unrelated
    };
    Remoteness {
        slip,
        edits: edits(written, name),
    }
}

fn edits(one: &str, other: &str) -> usize {
    strsim::osa_distance(&letters(one), &letters(other))
}

fn one_holds_the_other(one: &str, other: &str) -> bool {
    let (one, other) = (letters(one), letters(other));
    one.len().min(other.len()) >= SHORTEST_TELLING_PART && (one.contains(&other) || other.contains(&one))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 6] = [
        "enabled",
        "cron.enabled",
        "reads.fold",
        "reads.duplicate_mode",
        "bash.governor.mode",
        "bash.governor.threshold_tokens",
    ];

    #[test]
    fn each_kind_of_slip_leads_to_its_name() {
        for (written, meant) in [
            ("enable", "enabled"),
            ("raeds.fold", "reads.fold"),
            ("Reads.duplicateMode", "reads.duplicate_mode"),
            ("bash.govenor.treshold_token", "bash.governor.threshold_tokens"),
            ("governor.mode", "bash.governor.mode"),
            ("duplicate_mode", "reads.duplicate_mode"),
            ("bash.governor.threshold", "bash.governor.threshold_tokens"),
            ("bash.threshold_tokens", "bash.governor.threshold_tokens"),
        ] {
            let found = nearest(written, NAMES).unwrap();
            assert_eq!((found.name, found.is_close), (meant, true), "{written}");
        }
    }

    #[test]
    fn someone_elses_name_is_close_to_none() {
        for written in ["nudges.enabled", "review_hook.max_rounds", "reads.colour", "", "日本語"] {
            assert!(!nearest(written, NAMES).unwrap().is_close, "{written}");
        }
    }
}
