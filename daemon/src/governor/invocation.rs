//! The program that does a command's work, behind wrappers such as `env`, `timeout` and `npx`.

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    /// Without its folder. Empty if the command names none.
    pub program: &'a str,
    pub words: &'a [String],
}

impl<'a> Invocation<'a> {
    pub fn of(mut command: &'a [String]) -> Self {
        while let Some((first, words)) = command.split_first() {
            let program = first.rsplit('/').next().unwrap_or(first);
            let invocation = Self { program, words };
            let Some(wrapped) = invocation.wrapped() else {
                return invocation;
            };
            let own_arguments = wrapped.iter().take_while(|word| is_wrapper_argument(word)).count();
            command = &wrapped[own_arguments..];
        }
        Self {
            program: "",
            words: &[],
        }
    }

    /// What follows the wrapper, if this is one.
    fn wrapped(self) -> Option<&'a [String]> {
        let (first, rest) = self.words.split_first()?;
        match (self.program, first.as_str()) {
            ("env" | "time" | "timeout" | "command" | "nice" | "stdbuf" | "npx" | "bunx" | "uvx", _) => {
                Some(self.words)
            }
            ("uv" | "poetry" | "pipenv" | "hatch", "run") | ("bundle" | "pnpm", "exec") => Some(rest),
            (program, "-m") if program.starts_with("python") => Some(rest),
            _ => None,
        }
    }

    pub fn has_word(self, wanted: &str) -> bool {
        self.words.iter().any(|word| word == wanted)
    }
}

/// An option, a duration or a variable.
fn is_wrapper_argument(word: &str) -> bool {
    word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::governor::arguments::words;

    #[test]
    fn wrappers_are_looked_through_to_any_depth() {
        for line in [
            ".venv/bin/pytest -x",
            "env CI=1 timeout 60s pytest -x",
            "uv run --frozen python3 -m pytest -x",
        ] {
            let words = words(line);
            let invocation = Invocation::of(&words);
            assert_eq!(invocation.program, "pytest", "{line}");
            assert_eq!(invocation.words, ["-x"], "{line}");
        }
    }

    #[test]
    fn a_wrapper_with_nothing_to_run_is_the_program() {
        assert_eq!(Invocation::of(&words("env")).program, "env");
        assert_eq!(Invocation::of(&words("uv sync")).program, "uv");
    }
}
