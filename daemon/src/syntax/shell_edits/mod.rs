//! The files that a shell line would change, and the text that it would put there, as far as the line itself says.

mod change;
mod python;
mod substitution;

use std::path::{Path, PathBuf};

pub use self::change::Change;
use super::shell_folders::{folders, is_expanded, resolve};
use super::shell_steps::{Step, program_of};
use crate::text::regex;

/// Of a line that makes more changes, the rest are not read.
const MOST_EDITS: usize = 200;
const LONGEST_PRINT: usize = 256 << 10;

#[derive(Debug, PartialEq)]
pub struct ShellEdit {
    pub path: PathBuf,
    pub change: Change,
    /// False where the file's name or the text is a guess.
    pub is_certain: bool,
}

pub fn edits(steps: &[Step], cwd: &Path) -> Vec<ShellEdit> {
    let mut found = Found {
        folder: None,
        edits: Vec::new(),
    };
    let mut printed = None;
    for (step, folder) in steps.iter().zip(folders(steps, cwd)) {
        found.folder = folder;
        let input = step.input.clone().or(printed.filter(|_| step.is_piped));
        let words = step.innermost();
        found.take_program(words, input.as_deref());
        printed = printed_by(words, input);
        if let Some(output) = &step.output {
            found.add(&output.path, Change::writing(printed.take(), output.appends));
        }
    }
    found.edits
}

/// `None` if only running the command would tell.
fn printed_by(words: &[String], input: Option<String>) -> Option<String> {
    match program_of(words) {
        "cat" if operands(words).is_empty() => input,
        "tee" => input,
        "echo" => {
            let shown = words[1..]
                .iter()
                .skip_while(|word| matches!(word.as_str(), "-e" | "-n"));
            Some(Vec::from_iter(shown.cloned()).join(" ").replace("\\n", "\n"))
        }
        "printf" => Some(formatted(words.get(1)?, &words[2..])),
        _ => None,
    }
}

fn operands(words: &[String]) -> Vec<&str> {
    let arguments = words.iter().skip(1).map(String::as_str);
    arguments.filter(|word| !word.starts_with('-')).collect()
}

/// `printf` uses its format again until the arguments run out.
fn formatted(format: &str, mut arguments: &[String]) -> String {
    let place = regex!("%[sbd]");
    let mut text = String::new();
    loop {
        let mut next = |_: &regex::Captures| arguments.split_off_first().cloned().unwrap_or_default();
        text += &place.replace_all(format, &mut next);
        if arguments.is_empty() || !place.is_match(format) || text.len() > LONGEST_PRINT {
            return text.replace("\\n", "\n");
        }
    }
}

struct Found {
    /// That of the step at hand, if it is known.
    folder: Option<PathBuf>,
    edits: Vec<ShellEdit>,
}

impl Found {
    fn take_program(&mut self, words: &[String], input: Option<&str>) {
        let operands = operands(words);
        match (program_of(words), &operands[..]) {
            ("tee", files) => {
                let appends = words.iter().any(|word| word == "-a" || word == "--append");
                for file in files {
                    self.add(file, Change::writing(input.map(str::to_owned), appends));
                }
            }
            ("cp" | "install" | "ln" | "rsync", [_, .., target]) => {
                let is_option = |word: &&String| word.starts_with('-');
                let is_last = !words
                    .iter()
                    .skip(1)
                    .skip_while(is_option)
                    .any(|word| word.starts_with('-'));
                match words.iter().skip_while(|word| *word != "-t").nth(1) {
                    Some(folder) if program_of(words) != "rsync" => self.add(folder, Change::Unknown),
                    // After an option, the last word may be that option's value.
                    _ => self.push(target, Change::Unknown, is_last),
                }
            }
            ("rm" | "mv" | "touch" | "unlink", files) | ("git", ["rm" | "mv", files @ ..]) => {
                for file in files {
                    self.add(file, Change::Unknown);
                }
            }
            ("sed" | "gsed" | "perl", _) => self.take_substitutions(words),
            ("apply_patch", _) => {
                if let Some(patch) = input.or(operands.first().copied()) {
                    self.add(".", Change::Patch(patch.to_owned()));
                }
            }
            (program, _) if program.starts_with("python") => {
                let inline = words.iter().skip_while(|word| *word != "-c").nth(1);
                let script = inline.map(String::as_str).or(input).unwrap_or_default();
                for (file, change) in python::changes(script) {
                    self.guess(&file, change);
                }
            }
            _ => {}
        }
    }

    fn take_substitutions(&mut self, words: &[String]) {
        let Some(in_place) = substitution::in_place(words) else {
            return;
        };
        let changes_per_file = (MOST_EDITS / in_place.files.len().max(1)).max(1);
        for change in in_place.changes.into_iter().take(changes_per_file) {
            // The names come from a loop, `find` or `xargs`.
            if in_place.files.iter().all(|file| is_expanded(file)) {
                self.guess("*", change.clone());
            }
            for file in &in_place.files {
                self.add(file, change.clone());
            }
        }
    }

    fn add(&mut self, path: &str, change: Change) {
        self.push(path, change, true);
    }

    fn guess(&mut self, path: &str, change: Change) {
        self.push(path, change, false);
    }

    fn push(&mut self, path: &str, change: Change, is_certain: bool) {
        if let Some(path) = resolve(self.folder.as_deref(), path)
            && !path.starts_with("/dev")
            && self.edits.len() < MOST_EDITS
        {
            self.edits.push(ShellEdit {
                path,
                change,
                is_certain,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell_steps::steps;

    fn read(line: &str) -> Vec<String> {
        let show = |edit: ShellEdit| {
            let change = match edit.change {
                Change::Whole(text) => format!("= {}", text.trim()),
                Change::Replaced { before, after } => format!("{before} > {}", after.trim()),
                Change::Within(text) => format!("? > {text}"),
                Change::Patch(_) => "patch".to_owned(),
                Change::Unknown => "changed".to_owned(),
            };
            let doubt = if edit.is_certain { "" } else { "?" };
            format!("{}{doubt}: {change}", edit.path.display())
        };
        edits(&steps(line), Path::new("")).into_iter().map(show).collect()
    }

    #[test]
    fn everyday_ways_to_write_a_file_are_read() {
        let cases: [(&str, &[&str]); 15] = [
            ("printf '// %s\\n' a b > a.js", &["a.js: = // a\n// b"]),
            ("sed -i '1s/.*/b/' a.js", &["a.js: ? > b"]),
            ("cp -t a b c; rsync d e --exclude f", &["a: changed", "f?: changed"]),
            ("cd src && cat > a.js <<'E'\nx()\nE", &["src/a.js: = x()"]),
            ("cat <<E | tee -a a.js\nx()\nE", &["a.js:  > x()"]),
            ("echo 'x()' >> a.js", &["a.js:  > x()"]),
            ("tee a.js <<< 'x()' >/dev/null", &["a.js: = x()"]),
            ("make > log.txt 2>&1", &["log.txt: changed"]),
            ("sed -i '' 's/a\\.b/c(/g' a.js", &["a.js: a.b > c("]),
            ("sed -Ei.bak -e 's|a|b|;s/c/d/' a.js", &["a.js: a > b", "a.js: c > d"]),
            ("sed -i '3a\\\nx()' a.js", &["a.js:  > x()"]),
            ("sed -i '/x/d' a.js", &["a.js: changed"]),
            ("perl -0pi -e 's/a/b/' a.js", &["a.js: a > b"]),
            ("git ls-files | xargs sed -i s/a/b/", &["*?: a > b"]),
            ("cp -r a b; git rm c", &["b: changed", "c: changed"]),
        ];
        for (line, expected) in cases {
            assert_eq!(read(line), expected, "{line}");
        }
    }

    #[test]
    fn reading_a_file_or_writing_an_unknown_one_is_no_edit() {
        for line in [
            "sed -n 's/a/b/p' a.js",
            "grep x a.js >&2",
            "echo x > $OUT",
            "cd $T; rm a",
            "cat < a",
        ] {
            assert_eq!(read(line), [""; 0], "{line}");
        }
    }

    #[test]
    fn a_python_script_that_replaces_text_is_a_guess() {
        let script =
            "python3 - <<'E'\np='a.js'\ns=open(p).read()\nnew='''x()'''\nopen(p,'w').write(s.replace(\"y\", new))\nE";
        assert_eq!(read(script), ["a.js?: y > x()"]);
        assert_eq!(read("python3 -c \"print(open('a').read().replace('a','b'))\""), [""; 0]);
    }
}
