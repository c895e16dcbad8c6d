//! A small map that keeps only its latest entries.

use std::ops::{Deref, DerefMut};

use indexmap::IndexMap;

const MOST_ENTRIES: usize = 256;

/// The latest entry comes last.
pub struct Recent<T>(IndexMap<String, T>);

impl<T> Recent<T> {
    pub fn put(&mut self, key: &str, value: T) {
        self.0.shift_remove(key);
        self.0.insert(key.to_owned(), value);
        if self.0.len() > MOST_ENTRIES {
            self.0.shift_remove_index(0);
        }
    }

    pub fn take(&mut self, key: &str) -> Option<T> {
        self.0.shift_remove(key)
    }
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

impl<T> Deref for Recent<T> {
    type Target = IndexMap<String, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Recent<T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_that_was_put_longest_ago_makes_room() {
        let mut recent = Recent::default();
        for number in (0..MOST_ENTRIES).chain([0, MOST_ENTRIES]) {
            recent.put(&number.to_string(), ());
        }
        assert!(recent.contains_key("0") && !recent.contains_key("1"));
        assert_eq!(recent.len(), MOST_ENTRIES);
    }
}
