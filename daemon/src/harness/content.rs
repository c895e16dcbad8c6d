//! The content of a message or a result, which model APIs give as a string or as a list of blocks.

use serde::Deserialize;

use super::lenient::TextOr;

#[derive(Default, Deserialize)]
pub struct Content<'a>(#[serde(borrow)] TextOr<'a, Vec<TextBlock<'a>>>);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextBlock<'a> {
    pub text: &'a str,
}

impl Content<'_> {
    pub fn joined(&self, separator: &str) -> String {
        if let Some(text) = self.0.text() {
            return text.to_owned();
        }
        let texts: Vec<&str> = self.0.other().iter().map(|block| block.text).collect();
        texts.join(separator)
    }
}
