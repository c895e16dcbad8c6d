//! The order of a list that is too long for the page to sort by itself.

use std::cmp::Ordering;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use crate::error::Error;

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Ascending,
    Descending,
}

/// An item's value in one column.
#[derive(PartialEq, PartialOrd)]
pub enum Key {
    Number(f64),
    Time(Timestamp),
    Text(String),
}

impl Key {
    /// Letter case does not count.
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_lowercase())
    }
}

/// A column's name, and how to get an item's value in it. `None` is unknown, and comes last in either order.
pub type Column<T> = (&'static str, fn(&T) -> Option<Key>);

pub trait Sortable: Sized + 'static {
    const COLUMNS: &'static [Column<Self>];
}

/// Equal items keep their order, as all do if no column is given.
pub fn sorted<T: Sortable>(mut items: Vec<T>, column: Option<&str>, order: Option<Order>) -> Result<Vec<T>> {
    let Some(column) = column else {
        return Ok(items);
    };
    let Some((_, key_of)) = T::COLUMNS.iter().find(|(name, _)| *name == column) else {
        let names: Vec<&str> = T::COLUMNS.iter().map(|(name, _)| *name).collect();
        let unknown = Error::usage(format!("this list has no column {column:?}"));
        return Err(unknown.hint(format!("Sort by one of: {}", names.join(", "))).into());
    };
    let order = order.unwrap_or(Order::Ascending);
    items.sort_by(|a, b| compare(key_of(a), key_of(b), order));
    Ok(items)
}

fn compare(a: Option<Key>, b: Option<Key>, order: Order) -> Ordering {
    let (Some(known_a), Some(known_b)) = (&a, &b) else {
        return a.is_none().cmp(&b.is_none());
    };
    let ascending = known_a.partial_cmp(known_b).unwrap_or(Ordering::Equal);
    match order {
        Order::Ascending => ascending,
        Order::Descending => ascending.reverse(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug)]
    struct Model(&'static str, Option<f64>);

    impl Sortable for Model {
        const COLUMNS: &'static [Column<Self>] = &[
            ("name", |model| Some(Key::text(model.0))),
            ("cost", |model| model.1.map(Key::Number)),
        ];
    }

    fn names(column: Option<&str>, order: Order) -> Result<String> {
        let models = vec![Model("c", Some(9.0)), Model("a", None), Model("B", Some(10.0))];
        let models = sorted(models, column, Some(order))?;
        Ok(models.iter().map(|model| model.0).collect())
    }

    #[test]
    fn what_is_unknown_comes_last_in_either_order() {
        assert_eq!(names(Some("cost"), Order::Ascending).unwrap(), "cBa");
        assert_eq!(names(Some("cost"), Order::Descending).unwrap(), "Bca");
    }

    #[test]
    fn text_sorts_without_regard_to_case_and_no_column_changes_nothing() {
        assert_eq!(names(Some("name"), Order::Ascending).unwrap(), "aBc");
        assert_eq!(names(None, Order::Descending).unwrap(), "caB");
    }

    #[test]
    fn an_unknown_column_is_refused_with_the_known_ones() {
        let error = names(Some("size"), Order::Ascending).unwrap_err();
        assert!(format!("{error:#}").contains("name, cost"), "{error:#}");
    }
}
