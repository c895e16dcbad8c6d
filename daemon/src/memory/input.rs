//! Checking what a person or an agent typed: a text to keep, or the start of an id.

use anyhow::Result;

use crate::error::Error;

pub const LONGEST_TEXT: usize = 8000;
const SHORTEST_ID: usize = 4;

/// Refuses text that is empty or too long to be worth an agent's attention.
pub fn checked<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.trim().is_empty() {
        return Err(Error::usage(format!("{what} is empty")).into());
    }
    if text.len() > LONGEST_TEXT {
        let error = Error::usage(format!("{what} is over {LONGEST_TEXT} bytes"));
        return Err(error.hint("Shorten it").into());
    }
    Ok(text.trim())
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
    fn a_text_is_trimmed_and_may_be_neither_empty_nor_huge() {
        assert_eq!(checked("the rule", " a \n").unwrap(), "a");
        assert_eq!(checked("the rule", " ").unwrap_err().to_string(), "the rule is empty");
        let error = checked("the rule", &"a".repeat(8001)).unwrap_err();
        assert_eq!(error.to_string(), "the rule is over 8000 bytes. Shorten it");
    }
}
