//! Reading other people's JSON into typed structs, whatever it turns out to hold.
//!
//! Agents change their formats without notice, and one odd key must not cost an event. So a value of the wrong
//! type reads as the empty value of the right one: `""`, `false`, `0`, no items, or a struct of those. Give each
//! struct `#[serde(default)]`, and do not use `flatten` or enums, which serde reads by rules of its own.

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IgnoredAny, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::{Error, Value};

use crate::error::OrWarn;

/// Strings are borrowed from `value`, so several structs can be read from one parse at little cost.
pub fn read<'a, T: Deserialize<'a> + Default>(value: &'a Value) -> T {
    T::deserialize(Lenient::new(value))
        .or_warn("a struct has a field that cannot be read leniently")
        .unwrap_or_default()
}

/// A value that counts only if it has the type `T`, for where an empty one would mean something else.
#[derive(Clone, Copy)]
pub struct Maybe<T>(Option<T>);

/// A key that counts whatever it holds, even null.
pub struct Present<T = IgnoredAny>(Option<T>);

/// A value that is either a string or a `T`.
#[derive(Default, Deserialize)]
pub struct TextOr<'a, T>(#[serde(borrow)] Maybe<&'a str>, T);

impl<T> Maybe<T> {
    pub fn get(self) -> Option<T> {
        self.0
    }

    pub fn as_ref(&self) -> Option<&T> {
        self.0.as_ref()
    }

    pub fn is_some(&self) -> bool {
        self.0.is_some()
    }
}

impl<T> Present<T> {
    pub fn as_ref(&self) -> Option<&T> {
        self.0.as_ref()
    }

    pub fn is_some(&self) -> bool {
        self.0.is_some()
    }
}

impl<'a, T> TextOr<'a, T> {
    pub fn text(&self) -> Option<&'a str> {
        self.0.get()
    }

    /// Empty if the value is a string.
    pub fn other(&self) -> &T {
        &self.1
    }
}

impl<T> Default for Maybe<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Default for Present<T> {
    fn default() -> Self {
        Self(None)
    }
}

/// Asks [`Lenient`], by its name, to refuse a value of another type.
#[derive(Deserialize)]
struct Exact<T>(T);

impl<'a, T: Deserialize<'a>> Deserialize<'a> for Maybe<T> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        match Exact::deserialize(deserializer) {
            Ok(Exact(value)) => Ok(Self(Some(value))),
            Err(_another_type) => Ok(Self(None)),
        }
    }
}

impl<'a, T: Deserialize<'a>> Deserialize<'a> for Present<T> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Some(T::deserialize(deserializer)?)))
    }
}

#[derive(Clone, Copy)]
struct Lenient<'a> {
    value: &'a Value,
    /// This value, though none inside it, must have the type that is asked for.
    is_exact: bool,
}

impl<'a> Lenient<'a> {
    fn new(value: &'a Value) -> Self {
        Self { value, is_exact: false }
    }

    fn or_empty<T>(self, found: Option<T>, empty: T) -> Result<T, Error> {
        match found {
            Some(found) => Ok(found),
            None if self.is_exact => Err(Error::custom("it has another type")),
            None => Ok(empty),
        }
    }
}

impl<'a> IntoDeserializer<'a, Error> for Lenient<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Lenient<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.value.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.or_empty(self.value.as_bool(), false)?)
    }

    fn deserialize_i64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i64(self.or_empty(self.value.as_i64(), 0)?)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(self.or_empty(self.value.as_u64(), 0)?)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.or_empty(self.value.as_f64(), 0.0)?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.or_empty(self.value.as_str(), "")?)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = self.or_empty(self.value.as_array().map(Vec::as_slice), &[])?;
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(Self::new)))
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let object = self.or_empty(self.value.as_object().map(Some), None)?;
        let members = object
            .into_iter()
            .flatten()
            .map(|(key, value)| (BorrowedStrDeserializer::new(key), Self::new(value)));
        visitor.visit_map(MapDeserializer::new(members))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        let is_exact = name == "Exact";
        visitor.visit_newtype_struct(Self { is_exact, ..self })
    }

    /// Each field reads the whole value in its own way, as those of [`TextOr`] do.
    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        fields: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(self, fields)))
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i128 u8 u16 u32 u128 f32 char bytes byte_buf unit unit_struct tuple enum identifier
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Sample<'a> {
        text: &'a str,
        flag: bool,
        count: i64,
        list: Vec<&'a str>,
        inner: Inner,
        name: Maybe<&'a str>,
        object: Maybe<Inner>,
        mark: Present,
        content: TextOr<'a, Vec<Inner>>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Inner {
        count: u64,
    }

    #[test]
    fn a_value_of_another_type_reads_as_empty_and_spares_its_neighbours() {
        for odd in [json!(null), json!(1.5), json!([[]]), json!({ "count": "x" })] {
            let value = json!({ "flag": odd, "count": odd, "inner": odd, "name": odd, "new": odd, "text": "kept" });
            let sample: Sample = read(&value);
            assert_eq!(sample.text, "kept");
            assert_eq!((sample.flag, sample.count, sample.inner.count), (false, 0, 0));
            assert_eq!(sample.name.get(), None);
        }
    }

    #[test]
    fn an_odd_item_keeps_its_place_in_a_list() {
        let value = json!({ "list": ["a", 7, "b"] });
        assert_eq!(read::<Sample>(&value).list, ["a", "", "b"]);
    }

    #[test]
    fn maybe_asks_for_the_type_and_present_only_for_the_key() {
        let value = json!({ "name": "", "object": { "count": "x" }, "mark": null });
        let sample: Sample = read(&value);
        assert!(sample.name.is_some() && sample.object.is_some() && sample.mark.is_some());
        let value = json!({ "object": [1] });
        let sample: Sample = read(&value);
        assert!(!sample.name.is_some() && !sample.object.is_some() && !sample.mark.is_some());
    }

    #[test]
    fn a_value_may_be_a_string_or_something_else() {
        let value = json!({ "content": "plain" });
        assert_eq!(read::<Sample>(&value).content.text(), Some("plain"));
        let value = json!({ "content": [{ "count": 3 }] });
        let content = read::<Sample>(&value).content;
        assert_eq!((content.text(), content.other()[0].count), (None, 3));
    }
}
