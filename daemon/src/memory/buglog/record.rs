//! One entry of the bug log in a merge: what it says, apart from its id and from the counts that every repeat changes.

use anyhow::Result;
use serde_json::Value;

use super::bug::Bug;
use crate::text::json;
use crate::text::merging::Versions;

/// How the ids that wolfd makes begin. They are random, so two entries with the same one are the same entry.
pub const RANDOM_ID: &str = "bug-x";
const OCCURRENCES: &str = "occurrences";
const LAST_SEEN: &str = "last_seen";
const RELATED: &str = "related_bugs";

#[derive(Clone)]
pub struct Record {
    /// As it was written.
    pub text: String,
    pub value: Value,
    pub bug: Bug,
}

impl Record {
    pub fn read(text: &str) -> Result<Self> {
        let value = serde_json::from_str(text)?;
        Ok(Self {
            text: text.to_owned(),
            bug: Bug::read(&value),
            value,
        })
    }

    pub fn substance(&self) -> Value {
        let mut value = self.value.clone();
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|name, _| !["id", OCCURRENCES, LAST_SEEN].contains(&name.as_str()));
        }
        value
    }

    pub fn tells_the_same_fix_as(&self, other: &Self) -> bool {
        let (one, other) = (&self.bug, &other.bug);
        let is_same_story = one.error_message == other.error_message && one.root_cause == other.root_cause;
        !one.says_nothing() && is_same_story && one.fix == other.fix && one.files == other.files
    }

    pub fn has_the_id_of(&self, other: &Self) -> bool {
        !self.bug.id.is_empty() && self.bug.id == other.bug.id
    }

    /// For two that the base lacks, as after a squashed merge.
    pub fn is_a_version_of(&self, other: &Self) -> bool {
        let is_same_error = self.bug.error_message == other.bug.error_message && self.bug.files == other.bug.files;
        let is_beyond_chance = self.bug.id.starts_with(RANDOM_ID) || is_same_error;
        self.has_the_id_of(other) && is_beyond_chance
    }

    /// Any clone that merges the same entries picks the same one.
    pub fn fresh_id(&self) -> String {
        format!("{RANDOM_ID}{}", &self.bug.key()[..9])
    }

    /// The rest of its text stays as it is.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        if !value.is_null() && self.value.get(name) != Some(value) {
            *self = Self::read(&json::edit(&self.text, |object| {
                json::set(object, name, value);
                Ok(())
            })?)?;
        }
        Ok(())
    }

    pub fn follow_renaming(&mut self, old_id: &str, new_id: &str) -> Result<()> {
        let Some(related) = self.value[RELATED].as_array() else {
            return Ok(());
        };
        let renamed = related
            .iter()
            .map(|id| if id == old_id { new_id.into() } else { id.clone() });
        self.set(RELATED, &renamed.collect())
    }

    /// `None` where the sides have changed what it says in different ways.
    pub fn merge(versions: Versions<&Self>) -> Result<Option<Self>> {
        let Some(substance) = versions.map(Self::substance).settle() else {
            return Ok(None);
        };
        let Versions { base, ours, theirs } = versions;
        let mut merged = if substance == ours.substance() { ours } else { theirs }.clone();
        let ids = versions.map(|record| &record.value["id"]);
        merged.set("id", ids.settle().unwrap_or(ids.ours))?;

        let counts = versions.map(|record| [&record.value[OCCURRENCES], &record.value[LAST_SEEN]]);
        match counts.settle() {
            Some([occurrences, last_seen]) => {
                merged.set(OCCURRENCES, occurrences)?;
                merged.set(LAST_SEEN, last_seen)?;
            }
            None => merged.count_both(ours, theirs, base.bug.occurrences)?,
        }
        Ok(Some(merged))
    }

    /// The same fix, recorded on both sides. Either order gives the same entry.
    pub fn unite(one: &Self, other: &Self) -> Result<Self> {
        let mut united = if one.bug.key() <= other.bug.key() { one } else { other }.clone();
        for name in ["tags", RELATED] {
            let mut items: Vec<Value> = json::items(&united.value[name]).cloned().collect();
            let known = items.len();
            for item in json::items(&one.value[name]).chain(json::items(&other.value[name])) {
                if !items.contains(item) {
                    items.push(item.clone());
                }
            }
            if items.len() > known {
                united.set(name, &items.into())?;
            }
        }
        let shared = if one.has_the_id_of(other) || one.value == other.value {
            one.bug.occurrences.min(other.bug.occurrences)
        } else {
            0
        };
        united.count_both(one, other, shared)?;
        Ok(united)
    }

    /// `shared` occurrences are in both counts.
    fn count_both(&mut self, one: &Self, other: &Self, shared: u64) -> Result<()> {
        let sum = one.bug.occurrences.saturating_add(other.bug.occurrences);
        let occurrences = sum.saturating_sub(shared).max(1);
        if occurrences != self.bug.occurrences {
            self.set(OCCURRENCES, &occurrences.into())?;
        }
        let latest = if one.bug.last_seen >= other.bug.last_seen {
            one
        } else {
            other
        };
        self.set(LAST_SEEN, &latest.value[LAST_SEEN])
    }
}
