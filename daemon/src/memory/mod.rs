//! Project memory: rules, past fixes, the next step, checkpoints and the session journal.
//!
//! For rules, status and fixes, a worktree's files are the truth.

pub mod archive;
pub mod buglog;
pub mod cerebrum;
pub mod checkpoint;
pub mod fixes;
pub mod front_matter;
pub mod inbox;
pub mod instructions;
pub mod journal;
pub mod native;
pub mod review;
pub mod rules;
pub mod sessions;
pub mod status;

use std::io;

use crate::text;

/// A file as it was last understood, and why that is not how it stands now, if it is not.
#[derive(Default)]
pub struct LastGood<T> {
    pub value: std::sync::Arc<T>,
    pub problem: Option<String>,
}

impl<T: Default> LastGood<T> {
    fn update(
        name: &str,
        text: io::Result<Option<String>>,
        previous: Option<&Self>,
        parse: impl FnOnce(&str) -> anyhow::Result<T>,
    ) -> Self {
        let parsed = text.map_err(Into::into).and_then(|text| {
            let text = text.unwrap_or_default();
            anyhow::ensure!(!text::has_conflict_markers(&text), "it has a merge conflict");
            parse(&text)
        });
        match parsed {
            Ok(value) => Self {
                value: value.into(),
                problem: None,
            },
            Err(error) => Self {
                value: previous.map(|previous| previous.value.clone()).unwrap_or_default(),
                problem: Some(format!("{name} cannot be used until it is mended: {error:#}")),
            },
        }
    }
}

/// Refuses text that is empty or too long to be worth an agent's attention.
pub fn checked<'a>(what: &str, text: &'a str) -> anyhow::Result<&'a str> {
    const LONGEST: usize = 8000;
    anyhow::ensure!(!text.trim().is_empty(), "{what} is empty");
    anyhow::ensure!(text.len() <= LONGEST, "{what} is over {LONGEST} bytes. Shorten it");
    Ok(text.trim())
}

/// The one item whose id starts with `wanted`.
pub fn by_id<T>(
    items: impl IntoIterator<Item = T>,
    id: impl Fn(&T) -> &str,
    wanted: &str,
    listing: &str,
) -> anyhow::Result<T> {
    let mut found = items
        .into_iter()
        .filter(|item| wanted.len() >= 4 && id(item).starts_with(wanted));
    let first = found
        .next()
        .ok_or_else(|| anyhow::anyhow!("nothing has the id {wanted:?}. `{listing}` shows the ids"))?;
    anyhow::ensure!(
        found.all(|other| id(&other) == id(&first)),
        "several ids start with {wanted}. Give more of it"
    );
    Ok(first)
}
