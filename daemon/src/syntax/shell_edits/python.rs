//! The little Python scripts with which agents edit a file: open it, replace some text, write it back.

use super::change::Change;
use crate::text::regex;

/// Each may search the whole script for a name.
const MOST_CALLS: usize = 20;
const LONGEST_SCRIPT: usize = 32 << 10;

/// Each file with a change to it. Only literals, and names that were given one, are understood.
pub fn changes(script: &str) -> Vec<(String, Change)> {
    let writes = script.contains(".write(") || script.contains(".write_text(");
    if !writes || script.len() > LONGEST_SCRIPT {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut file = None;
    for call in regex!(r"(?-u)\b(open|Path|replace|write|write_text)\(\s*")
        .captures_iter(script)
        .take(MOST_CALLS)
    {
        let (earlier, arguments) = script.split_at(call.get_match().end());
        let Some((first, rest)) = value(arguments, earlier) else {
            continue;
        };
        let change = match &call[1] {
            "open" | "Path" => {
                file = Some(first);
                continue;
            }
            "replace" => match value(rest.trim_start_matches([',', ' ', '\n']), earlier) {
                Some((after, _)) => Change::Replaced { before: first, after },
                None => Change::Unknown,
            },
            _ => Change::Whole(first),
        };
        found.extend(file.clone().map(|file| (file, change)));
    }
    found
}

/// The string that the expression starts with, and what follows it.
fn value<'a>(expression: &'a str, earlier: &str) -> Option<(String, &'a str)> {
    if let Some(literal) = literal(expression) {
        return Some(literal);
    }
    let name = regex!(r"(?-u)^\w+").find(expression)?;
    let assignments = regex!(r"(?m-u)(?:^|;)[ \t]*(\w+) *= *").captures_iter(earlier);
    let latest = assignments.filter(|found| &found[1] == name.as_str()).last()?;
    let (text, _) = literal(&earlier[latest.get_match().end()..])?;
    Some((text, &expression[name.end()..]))
}

fn literal(expression: &str) -> Option<(String, &str)> {
    let string = regex!(r#"(?s)^r?(?:'''(.*?)'''|"""(.*?)"""|'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")"#);
    let found = string.captures(expression)?;
    let (whole, [text]) = found.extract();
    Some((text.replace("\\n", "\n"), &expression[whole.len()..]))
}
