//! One program's arguments, sorted into options and operands.

/// The name given to an option that is only a number, as in `head -20`.
pub const BARE_NUMBER: &str = "#";

/// Options are named without their dashes, here and in every method.
#[derive(Debug, Default)]
pub struct Arguments<'a> {
    options: Vec<GivenOption<'a>>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`.
    pub separator: Option<usize>,
}

#[derive(Debug)]
struct GivenOption<'a> {
    name: &'a str,
    /// Empty if it takes none.
    value: &'a str,
}

impl<'a> Arguments<'a> {
    pub fn parse(words: &'a [String], options_with_values: &[&str]) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let is_option = word.len() > 1 && word.starts_with('-') && parsed.separator.is_none();
            if !is_option {
                parsed.operands.push(word);
            } else if word == "--" {
                parsed.separator = Some(parsed.operands.len());
            } else if let Some(long) = word.strip_prefix("--") {
                parsed.read_long(long, options_with_values, &mut words);
            } else {
                parsed.read_short(&word[1..], options_with_values, &mut words);
            }
        }
        parsed
    }

    /// `--name`, `--name=value` or `--name value`.
    fn read_long(&mut self, long: &'a str, with_values: &[&str], later: &mut impl Iterator<Item = &'a str>) {
        if let Some((name, value)) = long.split_once('=') {
            self.add(name, value);
        } else if with_values.contains(&long) {
            self.add(long, later.next().unwrap_or(""));
        } else {
            self.add(long, "");
        }
    }

    /// `-20`, `-rn`, `-A3` or `-A 3`.
    fn read_short(&mut self, letters: &'a str, with_values: &[&str], later: &mut impl Iterator<Item = &'a str>) {
        if letters.bytes().all(|byte| byte.is_ascii_digit()) {
            self.add(BARE_NUMBER, letters);
            return;
        }
        for (at, letter) in letters.char_indices() {
            let (name, rest) = letters[at..].split_at(letter.len_utf8());
            if with_values.contains(&name) {
                let value = if rest.is_empty() {
                    later.next().unwrap_or("")
                } else {
                    rest
                };
                self.add(name, value);
                return;
            }
            self.add(name, "");
        }
    }

    fn add(&mut self, name: &'a str, value: &'a str) {
        self.options.push(GivenOption { name, value });
    }

    /// The value of the last option given among `names`.
    pub fn value(&self, names: &[&str]) -> Option<&'a str> {
        let last = self.options.iter().rfind(|option| names.contains(&option.name))?;
        Some(last.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.has_any(&[name])
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.value(names).is_some()
    }

    pub fn has_options(&self) -> bool {
        !self.options.is_empty()
    }
}

/// A command line as words, for the tests of whatever reads one.
#[cfg(test)]
pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_however_it_is_attached() {
        for line in ["-nA3 x", "-nA 3 x", "-n --after=3 x", "x --after 3 -n", "-A1 -n -A3 x"] {
            let words = words(line);
            let arguments = Arguments::parse(&words, &["A", "after"]);
            assert_eq!(arguments.value(&["A", "after"]), Some("3"), "{line}");
            assert_eq!(arguments.operands, ["x"], "{line}");
            assert!(arguments.has("n"), "{line}");
        }
    }

    #[test]
    fn everything_after_two_dashes_is_an_operand() {
        let words = words("-20 - -- -n --");
        let arguments = Arguments::parse(&words, &[]);
        assert_eq!(arguments.operands, ["-", "-n", "--"]);
        assert_eq!(arguments.separator, Some(1));
        assert_eq!(arguments.value(&[BARE_NUMBER]), Some("20"));
        assert!(!arguments.has("n"));
    }
}
