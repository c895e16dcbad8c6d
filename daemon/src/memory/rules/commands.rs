//! Whether a shell line runs a banned command, however its arguments are ordered or its flags are joined.

use crate::syntax::shell_steps::{Step, in_usual_spelling, program_of};

/// Long flags that the common programs also take by their first letter.
const WITH_SHORT_FORM: [&str; 5] = ["--volumes", "--force", "--recursive", "--all", "--global"];

/// To these, a flag may be text to look for or to print.
const QUOTING: [&str; 6] = ["grep", "rg", "echo", "printf", "man", "sed"];

/// One command of a ban, without place holders such as `<file>`.
#[derive(Default)]
struct Part {
    words: Vec<String>,
    is_piped: bool,
    output: Option<String>,
}

/// `alternatives` are what the rule recommends. One that adds to the banned words, as `uv run pytest` adds to
/// `pytest`, spares a command that it matches. `is_in_scope` judges the step at a position.
pub fn is_run(banned: &str, alternatives: &[String], steps: &[Step], is_in_scope: impl Fn(usize) -> bool) -> bool {
    let parts = parts_of(banned);
    let is_spared = |step: &Step| {
        let is_banned_word = |word: &String| parts.iter().any(|part| part.words.contains(word));
        let mut recommended = alternatives.iter().flat_map(|written| parts_of(written));
        recommended.any(|safe| !safe.words.iter().all(is_banned_word) && safe.matches(step))
    };
    let is_use = |part: &Part, at: usize| part.matches(&steps[at]) && !is_spared(&steps[at]) && is_in_scope(at);
    let Some((first, later)) = parts.split_first() else {
        return false;
    };
    let goes_on_from = |mut at: usize| {
        later.iter().all(|part| {
            let mut next = (at + 1..steps.len()).take_while(|&next| !part.is_piped || steps[next].is_piped);
            next.find(|&next| is_use(part, next))
                .inspect(|&found| at = found)
                .is_some()
        })
    };
    (0..steps.len()).any(|at| is_use(first, at) && goes_on_from(at))
}

fn parts_of(written: &str) -> Vec<Part> {
    let spaced = written.replace("; ", " ; ");
    let plain_split = || spaced.split_whitespace().map(str::to_owned).collect();
    let mut words = shlex::split(&spaced).unwrap_or_else(plain_split).into_iter();
    let mut parts = Vec::new();
    let mut part = Part::default();
    while let Some(word) = words.next() {
        match word.as_str() {
            "|" | "&&" | "||" | ";" => {
                parts.push(std::mem::take(&mut part));
                part.is_piped = word == "|";
            }
            ">" | ">>" => part.output = words.next(),
            "..." | "…" | "$" | "2>&1" => {}
            place_holder if place_holder.starts_with('<') => {}
            _ => part.words.push(word),
        }
    }
    parts.push(part);
    parts.retain(|part| !part.words.is_empty());
    parts
}

impl Part {
    fn matches(&self, step: &Step) -> bool {
        let is_setting = |word: &&String| word.contains('=') && !word.starts_with('-');
        let (settings, pattern) = self.words.split_at(self.words.iter().take_while(is_setting).count());
        let may_quote = QUOTING.contains(&program_of(step.innermost()));
        let is_set = |setting: &String| step.settings.contains(setting) || !may_quote && step.words.contains(setting);
        let is_written = |path: &String| {
            step.output
                .as_ref()
                .is_some_and(|output| stands_for(path, &output.path))
        };
        if !settings.iter().all(is_set) || !self.output.iter().all(is_written) {
            return false;
        }
        match pattern.first() {
            None => true,
            // With no program, `-f` need not mean `--force`.
            Some(flag) if is_flag(flag) => !may_quote && pattern.iter().all(|word| is_given(word, &step.words)),
            Some(_) => step.layers().any(|words| {
                // These also run the programs of the project's packages.
                let is_runner = matches!(program_of(words), "pnpm" | "yarn" | "bun");
                is_same_command(pattern, words) || is_runner && is_same_command(pattern, &words[1..])
            }),
        }
    }
}

fn is_same_command(wanted: &[String], given: &[String]) -> bool {
    if is_cmdlet(program_of(wanted)) {
        return is_same_cmdlet(wanted, given);
    }
    let programs = [wanted, given].map(|words| without_windows_ending(program_of(words)).trim_end_matches("-compose"));
    if programs[0] != programs[1] || given.is_empty() {
        return false;
    }
    let (wanted, given) = (in_usual_spelling(wanted), in_usual_spelling(given));
    has_arguments(&wanted[1..], &given[1..])
}

fn without_windows_ending(program: &str) -> &str {
    let mut stems = [".exe", ".cmd", ".bat"]
        .iter()
        .filter_map(|ending| program.strip_suffix(ending));
    stems.next().unwrap_or(program)
}

/// As `Remove-Item` is.
fn is_cmdlet(program: &str) -> bool {
    let starts_with_capital = |part: &str| part.starts_with(|c: char| c.is_ascii_uppercase());
    program
        .split_once('-')
        .is_some_and(|(verb, noun)| starts_with_capital(verb) && starts_with_capital(noun))
}

/// PowerShell ignores letter case, and takes any start of a parameter's name.
fn is_same_cmdlet(wanted: &[String], given: &[String]) -> bool {
    let [wanted, given] = [wanted, given].map(|words| Vec::from_iter(words.iter().map(|word| word.to_lowercase())));
    let meets = |wanted: &str, given: &str| {
        if !is_flag(wanted) || !is_flag(given) {
            return stands_for(wanted, given);
        }
        let given = given.trim_end_matches(":$true");
        !given.ends_with(":$false") && (wanted.starts_with(given) || given.starts_with(wanted))
    };
    let is_met = |wanted: &String| given.iter().skip(1).any(|given| meets(wanted, given));
    program_of(&wanted) == program_of(&given) && wanted[1..].iter().all(is_met)
}

fn has_arguments(wanted: &[String], given: &[String]) -> bool {
    let (flags, operands): (Vec<&String>, Vec<&String>) = wanted.iter().partition(|word| is_flag(word));
    let starts_with_operand = wanted.first().is_some_and(|word| !is_flag(word));
    if starts_with_operand && is_another_subcommand(operands[0], given) {
        return false;
    }
    let mut remaining = given.iter();
    flags.iter().all(|flag| has_flag(flag, given))
        && operands
            .iter()
            .all(|operand| remaining.any(|word| stands_for(operand, word)))
}

/// In `git stash push`, "push" is not the subcommand. A word right after a flag may be that flag's value.
fn is_another_subcommand(wanted: &str, given: &[String]) -> bool {
    let mut follows_flag = false;
    for word in given {
        if stands_for(wanted, word) {
            return false;
        }
        let may_be_subcommand = word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        if !is_flag(word) && !follows_flag && may_be_subcommand {
            return true;
        }
        follows_flag = is_flag(word) && !word.contains('=');
    }
    false
}

/// A folder stands for all that is in it, and a star for any text.
fn stands_for(wanted: &str, given: &str) -> bool {
    let is_folder = wanted.len() > 1 && wanted.ends_with('/');
    let (wanted, given) = (plain_path(wanted), plain_path(given));
    match wanted.split_once('*') {
        Some((start, rest)) if wanted != "*" => {
            let end = rest.rsplit('*').next().unwrap_or_default();
            given.starts_with(start) && given.ends_with(end)
        }
        _ => wanted == given || is_folder && format!("/{given}/").contains(&format!("/{wanted}/")),
    }
}

fn is_given(flag: &str, given: &[String]) -> bool {
    let mut rests = given.iter().filter_map(|word| word.strip_prefix(flag));
    rests.any(|rest| rest.is_empty() || rest.starts_with('='))
}

fn plain_path(word: &str) -> &str {
    let path = word.strip_prefix("./").unwrap_or(word);
    path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(path)
}

fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn has_flag(flag: &str, given: &[String]) -> bool {
    if is_given(flag, given) {
        return true;
    }
    match flag.strip_prefix("--") {
        Some(name) => WITH_SHORT_FORM.contains(&flag) && name.chars().take(1).all(|letter| has_letter(letter, given)),
        None => flag.len() <= 4 && flag.chars().skip(1).all(|letter| has_letter(letter, given)),
    }
}

fn has_letter(letter: char, given: &[String]) -> bool {
    given.iter().any(|word| match word.strip_prefix("--") {
        Some(name) => WITH_SHORT_FORM.contains(&word.as_str()) && name.starts_with(letter),
        None => is_flag(word) && word.len() <= 5 && (word.contains(letter) || letter == 'r' && word.contains('R')),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell_steps::steps;

    #[test]
    fn a_command_matches_in_any_order_and_spelling_of_its_flags() {
        for (banned, line) in [
            ("git push --force", "cd a && git -C b push origin main --force"),
            ("git push --force", "git push -uf origin main"),
            ("rm -rf", "sudo /bin/rm -f -r build"),
            ("prisma migrate reset", "CI=1 npx prisma migrate reset --force"),
            ("git checkout <file>", "bash -c 'git checkout a.rs'"),
            ("curl ... | sh", "curl -s host/a | sh"),
            ("--no-verify", "git commit -m x --no-verify"),
            ("git add *.log", "git add logs/a.log"),
            ("git add dist/", "git add web/dist/a.js"),
            ("npm run deploy:*", "npm run deploy:prod"),
            ("scripts/deploy.sh", "bash scripts/deploy.sh"),
            ("export MODE=live", "export MODE=live"),
            ("echo > .env", "echo a >> .env"),
            ("cd a; rm b || true", "cd a; rm b || true"),
            ("prisma db push", "pnpm prisma db push"),
            ("docker compose down -v", "docker-compose down --volumes"),
            ("git add -A", "git add --all"),
            ("npm install", "npm i"),
            ("SIGN=NO", "SIGN=NO make"),
            ("git add .env", "git add a.rs ./.env"),
            ("git push --force", "git.exe push --force"),
            ("git push --force", "cmd //c 'git push -f'"),
            ("gradlew.bat clean", r"pwsh -c '.\gradlew.bat clean'"),
            ("Remove-Item -Recurse", "powershell.exe -NoProfile -Command 'ri a -r'"),
            ("Stop-Process", "pwsh -c 'kill -Id 3'"),
            ("Set-ExecutionPolicy Bypass", "pwsh -c 'set-executionpolicy bypass'"),
        ] {
            assert!(is_run(banned, &[], &steps(line), |_| true), "{line}");
        }
    }

    #[test]
    fn a_mention_a_longer_flag_and_another_subcommand_do_not() {
        for (banned, line) in [
            ("git push --force", "git push --force-with-lease"),
            ("git push --force", "git commit -m 'no git push --force'"),
            ("git push --force", "git push && rm --force a"),
            ("git push", "git stash push"),
            (
                "Remove-Item -Recurse",
                "rm -r a; pwsh -c 'Remove-Item a -Recurse:$false'",
            ),
            ("npm", "pnpm install; grep npm a; command -v npm"),
            ("rm -rf", "rm -r a"),
            ("--force", "tail -f log; grep -e --force a"),
            ("curl | sh", "curl host; sh build.sh"),
        ] {
            assert!(!is_run(banned, &[], &steps(line), |_| true), "{line}");
        }
    }

    #[test]
    fn only_an_alternative_that_adds_to_the_ban_spares_a_command() {
        assert!(!is_run(
            "pytest",
            &["uv run pytest".to_owned()],
            &steps("uv run pytest"),
            |_| true
        ));
        assert!(is_run(
            "git push -f",
            &["git push".to_owned()],
            &steps("git push -f"),
            |_| true
        ));
    }
}
