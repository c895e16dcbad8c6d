//! Checking what a person or an agent typed: a text to keep, or the start of an id.

use anyhow::Result;

use crate::error::Error;
use crate::project::Project;
use crate::text::secrets;

pub const LONGEST_TEXT: usize = 8000;
const SHORTEST_ID: usize = 4;
/// How much of the text before a credential an error shows, so that it can be found.
const SHOWN_BEFORE_CREDENTIAL: usize = 24;

/// Refuses text that is empty, too long to be worth an agent's attention, or holds a credential.
pub fn checked<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.trim().is_empty() {
        return Err(Error::usage(format!("{what} is empty")).into());
    }
    checked_if_any(what, text)
}

/// As [`checked`], for a text that may be left empty.
pub fn checked_if_any<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.len() > LONGEST_TEXT {
        let error = Error::usage(format!("{what} is over {LONGEST_TEXT} bytes"));
        return Err(error.hint("Shorten it").into());
    }
    refuse_credential(what, text.trim())?;
    Ok(text.trim())
}

/// Masking it would change what someone wrote, and keeping it would put it in a file that git picks up.
fn refuse_credential(what: &str, text: &str) -> Result<()> {
    let Some(secret) = secrets::real_ones_in(text).into_iter().next() else {
        return Ok(());
    };
    let before = &text[..secret.bytes.start];
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(SHOWN_BEFORE_CREDENTIAL))..];
    let message = format!(
        "{what} was not saved, because it holds {} (`{before}{}`) and would be shared through git",
        secret.what,
        secrets::MASK
    );
    let hint = "Put a placeholder such as <secret> or $NAME in its place, and try again";
    Err(Error::usage(message).hint(hint).into())
}

/// What to add to a confirmation, so that no one's text is changed without their hearing of it.
pub fn remark_on_paths(project: &Project, typed: &[&str]) -> &'static str {
    if typed.iter().all(|&text| project.with_portable_paths(text) == text) {
        return "";
    }
    "\nPaths of this machine were written relative to the project or to ~, because the file may be shared."
}

/// The one item whose id starts with `wanted`. `listing` is the command that shows the ids.
pub fn by_id<T>(items: impl IntoIterator<Item = T>, id: impl Fn(&T) -> &str, wanted: &str, listing: &str) -> Result<T> {
    let is_meant = |item: &T| wanted.len() >= SHORTEST_ID && id(item).starts_with(wanted);
    let mut found = items.into_iter().filter(is_meant);
    let Some(first) = found.next() else {
        let error = Error::usage(format!("nothing has the id {wanted:?}"));
        return Err(error.hint(format!("`{listing}` shows the ids")).into());
    };
    if found.any(|other| id(&other) != id(&first)) {
        let error = Error::usage(format!("several ids start with {wanted}"));
        return Err(error.hint("Give more of it").into());
    }
    Ok(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_needs_four_characters_and_one_owner() {
        let find =
            |wanted| by_id(["abcd1", "abcd2", "abcd2"], |id| id, wanted, "list").map_err(|error| error.to_string());
        assert_eq!(find("abcd2").unwrap(), "abcd2");
        assert_eq!(
            find("abcd").unwrap_err(),
            "several ids start with abcd. Give more of it"
        );
        assert_eq!(
            find("abc").unwrap_err(),
            "nothing has the id \"abc\". `list` shows the ids"
        );
    }

    #[test]
    fn a_credential_is_refused_without_being_repeated_and_a_reference_is_kept() {
        let error = checked("the fix", "Run mysql -phunter22 shop").unwrap_err().to_string();
        assert!(error.contains("a password on a command line (`Run mysql -p[masked]`)"));
        assert!(!error.contains("hunter22"));
        let rule = "Never use `secret: process.env.SECRET`";
        assert_eq!(checked("the rule", rule).unwrap(), rule);
    }

    #[test]
    fn a_text_is_trimmed_and_may_be_neither_empty_nor_huge() {
        assert_eq!(checked("the rule", " a \n").unwrap(), "a");
        assert_eq!(checked("the rule", " ").unwrap_err().to_string(), "the rule is empty");
        let error = checked("the rule", &"a".repeat(8001)).unwrap_err();
        assert_eq!(error.to_string(), "the rule is over 8000 bytes. Shorten it");
    }
}
