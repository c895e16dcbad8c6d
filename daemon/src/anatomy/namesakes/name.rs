//! A name as it was typed, such as `run`, `scan::Job::run()` or `select!`.

const SEPARATORS: [char; 6] = ['.', ':', '#', '\\', '/', '>'];
/// They mark a name in some languages, and people often leave them out.
const SIGILS: [char; 3] = ['#', '$', '@'];
/// Qualifiers that say nothing about where a definition is.
const RELATIVE_QUALIFIERS: [&str; 7] = ["crate", "self", "Self", "super", "this", "$this", "prototype"];
const MOST_READINGS: usize = 16;

/// Some names hold separators themselves, so each separator gives another reading.
pub struct Name<'a> {
    pub(super) readings: Vec<Reading<'a>>,
}

pub(super) struct Reading<'a> {
    /// Owners, modules, packages, files or folders, from the outermost in.
    pub qualifiers: Vec<&'a str>,
    pub name: &'a str,
    /// A `!` followed it, which in Rust is no part of the name.
    pub is_macro: bool,
}

impl<'a> Name<'a> {
    pub fn new(typed: &'a str) -> Self {
        let mut name = Self { readings: Vec::new() };
        name.add_readings(typed, false);
        let uncalled = typed.strip_suffix("()");
        if let Some(text) = uncalled {
            name.add_readings(text, false);
        }
        if let Some(text) = uncalled.unwrap_or(typed).strip_suffix('!') {
            name.add_readings(text, true);
        }
        name
    }

    fn add_readings(&mut self, text: &'a str, is_macro: bool) {
        let after_separators = text.rmatch_indices(SEPARATORS).map(|(at, _)| at + 1);
        for at in after_separators.take(MOST_READINGS).chain([0]) {
            let (scope, name) = text.split_at(at);
            if !name.is_empty() && !name.starts_with(':') {
                let qualifiers = parts(scope).filter(|part| !RELATIVE_QUALIFIERS.contains(part));
                self.readings.push(Reading {
                    qualifiers: qualifiers.collect(),
                    name,
                    is_macro,
                });
            }
        }
    }

    pub(super) fn may_be(&self, name: &str) -> bool {
        self.readings.iter().any(|reading| reading.may_be(name))
    }

    pub(super) fn qualifiers(&self) -> impl Iterator<Item = &'a str> {
        self.readings.iter().flat_map(|reading| &reading.qualifiers).copied()
    }
}

impl Reading<'_> {
    pub fn may_be(&self, name: &str) -> bool {
        // This is asked of every symbol in thousands of files, and the last letter rules most of them out.
        let last_letter = |name: &str| name.as_bytes().last().map(u8::to_ascii_lowercase);
        if last_letter(self.name) != last_letter(name) {
            return false;
        }
        let (typed, name) = (self.name.trim_start_matches(SIGILS), name.trim_start_matches(SIGILS));
        typed.eq_ignore_ascii_case(name)
    }
}

/// `run`, of `Job.run()`.
pub fn last_part(typed: &str) -> &str {
    parts(typed.trim_end_matches("()")).last().unwrap_or(typed)
}

/// The names in a qualified name or in a path.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(SEPARATORS).map(|part| part.trim_end_matches('-'));
    // Type arguments are no part of an owner's name, and neither is what Go writes around it in `(*Job).Run`.
    let parts = parts.map(|part| part.split_once('<').map_or(part, |(name, _)| name));
    let parts = parts.map(|part| part.trim_matches(['(', '*', ')']));
    parts.filter(|part| !part.is_empty())
}
