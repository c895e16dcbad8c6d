//! Binding a cmdlet's arguments to its parameters, which may be named, abbreviated or given by position.

use std::collections::HashMap;

use super::reading::Word;

/// Most cmdlets take these. None changes the form of what is printed, or the place that is written to.
const COMMON: Parameters = Parameters {
    positional: &[],
    named: &[
        "erroraction",
        "ea",
        "errorvariable",
        "outvariable",
        "warningaction",
        "informationaction",
        "progressaction",
        "encoding",
        "exclude",
        "filter",
        "include",
    ],
    switches: &["confirm", "force", "verbose", "debug", "passthru"],
};

/// In lower case.
pub struct Parameters {
    pub positional: &'static [&'static str],
    pub named: &'static [&'static str],
    pub switches: &'static [&'static str],
}

/// By parameter. A switch has no items.
#[derive(Default)]
pub struct Arguments(HashMap<&'static str, Vec<String>>);

impl Parameters {
    /// `None` if a word is not one of these parameters, so that its effect is unknown.
    pub fn bind(&self, words: &[Word]) -> Option<Arguments> {
        let mut bound = Arguments::default();
        let mut unnamed = Vec::new();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text();
            let Some(given) = text.strip_prefix('-').filter(|_| !word.is_quoted) else {
                unnamed.push(word.items.clone());
                continue;
            };
            let (given, attached) = given
                .split_once(':')
                .map_or((given, None), |(name, value)| (name, Some(value)));
            let name = self.full_name(&given.to_lowercase())?;
            let is_switch = self.switches.contains(&name) || COMMON.switches.contains(&name);
            let items = match attached {
                Some(value) if is_switch && value.eq_ignore_ascii_case("$false") => continue,
                Some(value) => vec![value.to_owned()],
                None if is_switch => Vec::new(),
                None => words.next()?.items.clone(),
            };
            bound.0.insert(name, items);
        }
        for items in unnamed {
            let free = self.positional.iter().find(|name| !bound.has(name))?;
            bound.0.insert(free, items);
        }
        Some(bound)
    }

    fn full_name(&self, given: &str) -> Option<&'static str> {
        let given = match given {
            "literalpath" | "filepath" => "path",
            other => other,
        };
        let lists = [
            self.positional,
            self.named,
            self.switches,
            COMMON.switches,
            COMMON.named,
        ];
        let mut names = lists.into_iter().flatten().copied();
        names
            .clone()
            .find(|name| *name == given)
            .or(names.find(|name| name.starts_with(given)))
    }
}

impl Arguments {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn items(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The first of these parameters that was given.
    pub fn one_of(&self, names: &[&str]) -> Option<&str> {
        names
            .iter()
            .find_map(|name| self.items(name).first())
            .map(String::as_str)
    }

    /// With forward slashes.
    pub fn paths(&self, name: &str) -> Vec<String> {
        self.items(name).iter().map(|path| path.replace('\\', "/")).collect()
    }
}
