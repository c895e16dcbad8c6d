//! One program's arguments, sorted into options and operands.

#[derive(Debug, Default)]
pub struct Arguments<'a> {
    /// Names without their dashes, in order, each with its value or "".
    options: Vec<(&'a str, &'a str)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`.
    pub separator: Option<usize>,
}

impl<'a> Arguments<'a> {
    /// `valued` names the options that take a value, separated by spaces. `-20` reads as the option `#`.
    pub fn parse(words: &'a [String], valued: &str) -> Self {
        let takes_value = |name: &str| valued.split(' ').any(|known| known == name);
        let mut parsed = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word
                .strip_prefix('-')
                .filter(|rest| !rest.is_empty() && parsed.separator.is_none())
            {
                None => parsed.operands.push(word),
                Some("-") => parsed.separator = Some(parsed.operands.len()),
                Some(digits) if digits.bytes().all(|byte| byte.is_ascii_digit()) => parsed.options.push(("#", digits)),
                Some(long) if long.starts_with('-') => parsed.options.push(match long[1..].split_once('=') {
                    Some(pair) => pair,
                    None if takes_value(&long[1..]) => (&long[1..], words.next().unwrap_or_default()),
                    None => (&long[1..], ""),
                }),
                Some(letters) => {
                    for (at, letter) in letters.char_indices() {
                        let (name, rest) = letters[at..].split_at(letter.len_utf8());
                        if takes_value(name) {
                            parsed.options.push((
                                name,
                                if rest.is_empty() {
                                    words.next().unwrap_or_default()
                                } else {
                                    rest
                                },
                            ));
                            break;
                        }
                        parsed.options.push((name, ""));
                    }
                }
            }
        }
        parsed
    }

    /// The value of the last option given among `names`, which are separated by spaces.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.options
            .iter()
            .rev()
            .find(|(given, _)| names.split(' ').any(|name| name == *given))
            .map(|option| option.1)
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    pub fn has_options(&self) -> bool {
        !self.options.is_empty()
    }
}
