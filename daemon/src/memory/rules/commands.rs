//! Whether a shell line runs a banned command, however its arguments are ordered or its flags are joined.

use crate::syntax::shell_steps::{Step, program_of};

/// Long flags that the common programs also take by their first letter.
const WITH_SHORT_FORM: [&str; 4] = ["--force", "--recursive", "--all", "--global"];

/// `alternatives` are what the rule recommends. One that adds to the banned words, as `uv run pytest` adds to
/// `pytest`, spares a command that it matches.
pub fn is_run(banned: &str, alternatives: &[String], steps: &[Step]) -> bool {
    let parts = parts_of(banned);
    let mut sparing = Vec::new();
    for alternative in alternatives.iter().flat_map(|written| parts_of(written)) {
        if alternative.iter().any(|word| !parts.concat().contains(word)) {
            sparing.push(alternative);
        }
    }
    let mut remaining = steps.iter();
    let is_use = |part: &[String], step: &Step| matches(part, step) && !sparing.iter().any(|safe| matches(safe, step));
    !parts.is_empty() && parts.iter().all(|part| remaining.any(|step| is_use(part, step)))
}

/// The words of each command in it, without place holders such as `<file>`.
fn parts_of(written: &str) -> Vec<Vec<String>> {
    let plain_split = || written.split_whitespace().map(str::to_owned).collect();
    let mut words: Vec<String> = shlex::split(written).unwrap_or_else(plain_split);
    words.retain(|word| !word.starts_with('<') && !matches!(word.as_str(), "..." | "…" | "$"));
    let parts = words.split(|word| matches!(word.as_str(), "|" | "&&" | ";"));
    parts.filter(|part| !part.is_empty()).map(<[String]>::to_vec).collect()
}

fn matches(pattern: &[String], step: &Step) -> bool {
    let is_setting = |word: &&String| word.contains('=') && !word.starts_with('-');
    let (settings, pattern) = pattern.split_at(pattern.iter().take_while(is_setting).count());
    let is_set = |setting: &String| step.settings.contains(setting) || step.words.contains(setting);
    if !settings.iter().all(is_set) {
        return false;
    }
    match pattern.first() {
        None => true,
        Some(flag) if flag.starts_with('-') => has_arguments(pattern, &step.words),
        Some(_) => step.layers().any(|words| {
            program_of(words) == program_of(pattern) && has_arguments(&pattern[1..], words.get(1..).unwrap_or_default())
        }),
    }
}

fn has_arguments(wanted: &[String], given: &[String]) -> bool {
    let (flags, operands): (Vec<&String>, Vec<&String>) = wanted.iter().partition(|word| is_flag(word));
    let starts_with_operand = wanted.first().is_some_and(|word| !is_flag(word));
    if starts_with_operand && is_another_subcommand(operands[0], given) {
        return false;
    }
    let mut remaining = given.iter();
    let is_same = |wanted: &str, given: &str| plain_path(wanted) == plain_path(given);
    flags.iter().all(|flag| has_flag(flag, given))
        && operands
            .iter()
            .all(|operand| remaining.any(|word| is_same(operand, word)))
}

/// In `git stash push`, "push" is not the subcommand. A word right after a flag may be that flag's value.
fn is_another_subcommand(wanted: &str, given: &[String]) -> bool {
    let mut follows_flag = false;
    for word in given {
        if plain_path(word) == plain_path(wanted) {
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

fn plain_path(word: &str) -> &str {
    let path = word.strip_prefix("./").unwrap_or(word);
    path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(path)
}

fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn has_flag(flag: &str, given: &[String]) -> bool {
    let is_given = |word: &String| {
        word.strip_prefix(flag)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
    };
    if given.iter().any(is_given) {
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
            ("SIGN=NO", "SIGN=NO make"),
            ("git add .env", "git add a.rs ./.env"),
        ] {
            assert!(is_run(banned, &[], &steps(line)), "{line}");
        }
    }

    #[test]
    fn a_mention_a_longer_flag_and_another_subcommand_do_not() {
        for (banned, line) in [
            ("git push --force", "git push --force-with-lease"),
            ("git push --force", "git commit -m 'no git push --force'"),
            ("git push --force", "git push && rm --force a"),
            ("git push", "git stash push"),
            ("npm", "pnpm install; grep npm a; command -v npm"),
            ("rm -rf", "rm -r a"),
        ] {
            assert!(!is_run(banned, &[], &steps(line)), "{line}");
        }
    }

    #[test]
    fn only_an_alternative_that_adds_to_the_ban_spares_a_command() {
        assert!(!is_run(
            "pytest",
            &["uv run pytest".to_owned()],
            &steps("uv run pytest")
        ));
        assert!(is_run("git push -f", &["git push".to_owned()], &steps("git push -f")));
    }
}
