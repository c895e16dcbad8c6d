//! Lists, one page at a time.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::sorting::{self, Order, Sortable};

const PAGE_SIZE: usize = 50;
/// One item more than a page shows whether more follow.
const ITEMS_READ: usize = PAGE_SIZE + 1;

/// Which page of a list is wanted. `query` is a search or a folder, where the list has one.
#[derive(Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Window {
    pub query: Option<String>,
    pub page: Option<u16>,
    /// A column of a [`Sortable`] list.
    pub sort: Option<String>,
    pub order: Option<Order>,
}

#[derive(Serialize, TS)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub has_more: bool,
}

/// How many items come before this page.
fn offset(page: Option<u16>) -> usize {
    usize::from(page.unwrap_or(0)) * PAGE_SIZE
}

impl Window {
    /// How many items from the start of the list [`Self::cut`] needs.
    pub fn items_needed(&self) -> usize {
        offset(self.page) + ITEMS_READ
    }

    pub fn cut<T>(&self, from_start: impl IntoIterator<Item = T>) -> Page<T> {
        Page::first_of(from_start.into_iter().skip(offset(self.page)))
    }

    /// `all` is the whole list, in the order that holds if none is asked for.
    pub fn sort_and_cut<T: Sortable>(&self, all: Vec<T>) -> Result<Page<T>> {
        Ok(self.cut(sorting::sorted(all, self.sort.as_deref(), self.order)?))
    }

    pub fn query_or_empty(&self) -> &str {
        self.query.as_deref().unwrap_or_default()
    }
}

impl<T> Page<T> {
    fn first_of(items: impl IntoIterator<Item = T>) -> Self {
        let mut items = items.into_iter();
        Self {
            items: items.by_ref().take(PAGE_SIZE).collect(),
            has_more: items.next().is_some(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_says_that_more_follow_only_if_they_do() {
        let second = Window {
            page: Some(1),
            ..Window::default()
        };
        assert_eq!(second.items_needed(), 101);
        let (exact, longer) = (second.cut(0..100), second.cut(0..101));
        assert_eq!(exact.items, Vec::from_iter(50..100));
        assert_eq!((exact.has_more, longer.has_more), (false, true));
        assert!(second.cut(0..50).items.is_empty());
    }
}
