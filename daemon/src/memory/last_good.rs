//! The last reading of a file that could be understood, which serves while the file is broken.

use std::io;
use std::sync::Arc;

use anyhow::Result;

use crate::error::Error;
use crate::text;

/// A file as it was last understood, and why that is not how it stands now, if it is not.
#[derive(Default)]
pub struct LastGood<T> {
    pub value: Arc<T>,
    pub problem: Option<String>,
}

impl<T: Default> LastGood<T> {
    pub(super) fn update(
        name: &str,
        text: io::Result<Option<String>>,
        previous: Option<&Self>,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Self {
        match usable(text).and_then(|text| parse(&text)) {
            Ok(value) => Self {
                value: Arc::new(value),
                problem: None,
            },
            Err(error) => Self {
                value: previous.map(|previous| previous.value.clone()).unwrap_or_default(),
                problem: Some(format!("{name} cannot be used until it is mended: {error:#}")),
            },
        }
    }
}

/// An absent file is an empty one.
fn usable(text: io::Result<Option<String>>) -> Result<String> {
    let text = text?.unwrap_or_default();
    if text::has_conflict_markers(&text) {
        return Err(Error::config("it has a merge conflict").into());
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_conflict_keeps_the_earlier_reading_and_names_the_problem() {
        let read =
            |text: &str, previous| LastGood::update("a.md", Ok(Some(text.to_owned())), previous, |text| Ok(text.len()));
        let good = read("abc", None);
        let conflicted = read("<<<<<<< a\n>>>>>>> b\n", Some(&good));
        assert_eq!(*conflicted.value, 3);
        assert_eq!(
            conflicted.problem.unwrap(),
            "a.md cannot be used until it is mended: it has a merge conflict"
        );
    }
}
