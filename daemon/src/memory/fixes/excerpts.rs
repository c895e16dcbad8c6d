//! The parts of a recorded error that a program may print, without what its recorder wrote around them.

use crate::text::regex;

/// A shorter part of a message is too little to go by.
const FEWEST_WORDS: usize = 3;

/// The whole message comes first.
pub fn of(message: &str) -> Vec<String> {
    let mut parts = Vec::from_iter(before_a_remark(message));
    if let Some(printed) = after_the_failed_command(message) {
        parts.push(printed);
        parts.extend(quotations_in(printed));
    } else if let Some(lead) = regex!(r"(?:fail(?:s|ed|ing)|crash(?:es|ed)) with(?: stderr| error)?:? `").find(message)
    {
        parts.extend(message[lead.end()..].split('`').next());
    }
    parts.retain(|part| part.split_whitespace().count() >= FEWEST_WORDS);

    let mut excerpts = vec![message.to_owned()];
    for part in [message].into_iter().chain(parts) {
        let excerpt = without_locations(part);
        if !excerpts.contains(&excerpt) {
            excerpts.push(excerpt);
        }
    }
    excerpts
}

/// A remark follows a dash, or is several plain words in brackets or after "when".
fn before_a_remark(message: &str) -> Option<&str> {
    let remark = regex!(r" — | \((?:[a-z-]+,? ){3,}[a-z-]+\)\.?$| when (?:[A-Za-z-]+,? ){4,}");
    let error = &message[..remark.find(message)?.start()];
    // After a mere `make: Error 1`, the remark is all that tells this error from others.
    let is_word = |word: &&str| word.trim_matches(['\'', '"', '`']).chars().all(char::is_alphabetic);
    (error.split_whitespace().filter(is_word).count() >= FEWEST_WORDS).then_some(error)
}

fn quotations_in(text: &str) -> impl Iterator<Item = &str> {
    let quotation = regex!(r#"`([^`]+)`|(?:^| )(?:'(.{20,}?)'|"(.{20,}?)")(?:[ .,]|$)"#);
    quotation.captures_iter(text).map(|found| found.extract::<1>().1[0])
}

/// As in "npm run build failed with …". In "Connection to redis failed: …", the start is part of the error.
fn after_the_failed_command(message: &str) -> Option<&str> {
    let introduction = regex!(
        r"(?x) ^(?: `[^`]+`
                  | (?i-u: npm|npx|pnpm|yarn|bun|cargo|go|make|pytest|python3?|pip|uv|tsc|vitest|jest|xcodebuild|swift
                         | dotnet|mvn|gradle|docker|git|(?:[\w.-]+\x20)?(?:build|tests?|ci|run) ) (?-u:\b) )
          [^\n]*? \x20(?:failed|fails|crashed|crashes) (?:\x20[^:\n]*?)?? (?:\x20with:?|:) \x20"
    );
    Some(&message[introduction.find(message)?.end()..])
}

/// A place in the code differs from run to run, and so do the words that lead up to it.
fn without_locations(message: &str) -> String {
    let location = regex!(
        r#"(?xim-u)
        (?: \bat\x20[\w.<>$]+\x20\( | \b(?:(?:raised|thrown|called)\x20)? (?:in|at|on|from|near)\x20 )?
        (?:\bfile\x20)?
        (?: ["']? [\w@~./\\:-]+\.[a-z]{1,6} ["']?
            (?: (?::\d+)+ | \(\d[\d,]*\) | \#L\d+ | ,?\x20\(?(?:(?:at|on)\x20)?line\x20\d+ )
          | \bline\x20\d+ (?:\x20(?:of|in)\x20["']?[\w@~./\\:-]+\.[a-z]{1,6}["']?)? )
        (?: ,?\x20col(?:umn)?\x20\d+ )?
        (?: ,?\x20in\x20(?:function\x20)?[\w.<>]+(?:\(\))?$ )?
        # With no number, only at the end
        | \x20(?:in|at|from)\x20(?:file\x20)?
          (?: [\w@~./\\:-]+\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|cpp|cc?|h|sh|vue|swift) | ~?/[\w./-]+ ) \.?$"#
    );
    location.replace_all(message, super::words::GAP).into_owned()
}
