//! Finding the commands in a PowerShell script. Expressions are passed over, and broken syntax gives what it can.

use crate::text::regex;

const DEEPEST_NESTING: usize = 50;
/// Stands in a word for a bracket, whose value only running the script would tell.
const UNKNOWN: &str = "$unknown";

#[derive(Default)]
pub struct Reading {
    /// Those in brackets come before the statement that holds them.
    pub statements: Vec<Statement>,
    pub has_brackets: bool,
}

#[derive(Default)]
pub struct Statement {
    /// The variable that takes its output, without the `$`.
    pub assigned_to: Option<String>,
    pub pipeline: Vec<Stage>,
    /// `&&`, `||`, or `;` for any other end.
    pub end: &'static str,
}

#[derive(Default)]
pub struct Stage {
    /// It starts with `&` or `.`, so its first word names a program even in quotes.
    pub is_called: bool,
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
}

pub struct Redirection {
    /// Such as `>`, `2>>` or `2>&1`.
    pub operator: String,
    pub target: Option<String>,
}

#[derive(Clone, Default)]
pub struct Word {
    /// What its commas separate, unquoted. Variables stay as written.
    pub items: Vec<String>,
    pub is_quoted: bool,
}

impl Word {
    pub fn text(&self) -> String {
        self.items.join(",")
    }
}

pub fn read(source: &str) -> Reading {
    let mut reader = Reader {
        rest: source,
        depth: 0,
        reading: Reading::default(),
    };
    while !reader.rest.is_empty() {
        reader.block();
    }
    reader.reading
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
    reading: Reading,
}

impl<'a> Reader<'a> {
    fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// `pattern` is anchored at the start.
    fn take_match(&mut self, pattern: &regex::Regex) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at(pattern.find(self.rest)?.end());
        self.rest = rest;
        Some(taken)
    }

    fn take_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let taken = chars.next();
        self.rest = chars.as_str();
        taken
    }

    /// And comments, and line breaks behind a backtick.
    fn skip_blanks(&mut self) {
        self.take_match(regex!(r"^(?:[\s--\n]|`\r?\n|(?s:<#.*?(?:#>|$))|#.*)+"));
    }

    /// Up to and including a closing bracket.
    fn block(&mut self) {
        while !self.rest.is_empty() && !self.take(")") && !self.take("}") {
            let statement = self.statement();
            if !statement.pipeline.is_empty() {
                self.reading.statements.push(statement);
            }
        }
    }

    fn statement(&mut self) -> Statement {
        self.skip_blanks();
        let assignment = self.take_match(regex!(r"(?-u)^(\[[\w.\[\]]+\] *)?(\$[\w:]+, *)*\$[\w:]+[ \t]*\+?="));
        let name_of = |written: &str| {
            written
                .rsplit('$')
                .next()
                .unwrap_or_default()
                .trim_matches([' ', '\t', '+', '='])
                .to_owned()
        };
        let mut pipeline = vec![self.stage()];
        while !self.rest.starts_with("||") && self.take_match(regex!(r"^\|\s*")).is_some() {
            pipeline.push(self.stage());
        }
        pipeline.retain(|stage| !stage.words.is_empty());
        let end = ["&&", "||", ";", "\n", "&"].into_iter().find(|end| self.take(end));
        Statement {
            assigned_to: assignment.map(name_of),
            pipeline,
            end: end.filter(|end| end.len() == 2).unwrap_or(";"),
        }
    }

    fn stage(&mut self) -> Stage {
        self.skip_blanks();
        let mut stage = Stage {
            is_called: !self.rest.starts_with("&&") && (self.take("&") || self.take(". ")),
            ..Stage::default()
        };
        loop {
            self.skip_blanks();
            if self.rest.is_empty() || self.rest.starts_with(['|', '&', ';', '\n', ')', '}']) {
                return stage;
            }
            match self.take_match(regex!(r"^[1-6*]?>(?:&[12]|>)?")) {
                Some(operator) => stage.redirections.push(self.redirection(operator)),
                None => stage.words.push(self.word()),
            }
        }
    }

    fn redirection(&mut self, operator: &str) -> Redirection {
        self.skip_blanks();
        Redirection {
            operator: operator.to_owned(),
            target: (!operator.contains('&')).then(|| self.word().text()),
        }
    }

    fn word(&mut self) -> Word {
        let mut word = Word {
            is_quoted: regex!(r#"^@?['"]"#).is_match(self.rest),
            ..Word::default()
        };
        let mut item = String::new();
        while self
            .rest
            .starts_with(|c: char| !c.is_whitespace() && !"|&;)}".contains(c))
        {
            if self.take_match(regex!(r"^,\s*")).is_some() {
                word.items.push(std::mem::take(&mut item));
            } else if word.is_quoted && !item.is_empty() && self.rest.starts_with('>') {
                break;
            } else {
                self.piece_of_word(&mut item);
            }
        }
        word.items.push(item);
        word
    }

    fn piece_of_word(&mut self, item: &mut String) {
        if let Some(here_string) = self.take_match(regex!(r#"(?s)^@(?:'[ \r]*\n(?:.*?\n)??'@|"[ \r]*\n(?:.*?\n)??"@)"#))
        {
            let lines: Vec<&str> = here_string.lines().collect();
            *item += &lines[1..lines.len() - 1].join("\n");
        } else if let Some(quoted) = self.take_match(regex!(r"^'(?:[^']|'')*'")) {
            *item += &quoted[1..quoted.len() - 1].replace("''", "'");
        } else if let Some(quoted) = self.take_match(regex!(r#"(?s)^"(?:[^"`]|`.|"")*""#)) {
            *item += &unescaped(&quoted[1..quoted.len() - 1]);
        } else if let Some(variable) = self.take_match(regex!(r"^\$\{[^}\n]*\}")) {
            *item += variable;
        } else if let Some(bracket) = self.take_match(regex!(r"^[$@]?[({]")) {
            self.bracket(bracket == "@{");
            *item += UNKNOWN;
        } else {
            self.take("`");
            item.extend(self.take_char());
        }
    }

    fn bracket(&mut self, is_table: bool) {
        self.reading.has_brackets = true;
        if self.depth == DEEPEST_NESTING {
            return;
        }
        let statements_before = self.reading.statements.len();
        self.depth += 1;
        self.block();
        self.depth -= 1;
        if is_table {
            // Its keys look like commands.
            self.reading.statements.truncate(statements_before);
        }
    }
}

/// What stands between double quotes.
fn unescaped(text: &str) -> String {
    let meaning = |escape: &regex::Captures| match &escape[0] {
        "`n" => "\n".to_owned(),
        "`r" => "\r".to_owned(),
        "`t" => "\t".to_owned(),
        other => other[1..].to_owned(),
    };
    regex!(r#"(?s)`.|"""#).replace_all(text, meaning).into_owned()
}
