//! Someone else's text file, which need not be UTF-8, as a string that gives back the very same bytes.
//!
//! Each stray byte stands in the string as one of the last 128 code points, which are for private use.

use std::io;
use std::path::Path;

use anyhow::Result;

use super::{editing, reading, writing};

/// A stray byte is at least 0x80, and is added to this.
const BASE: u32 = 0x10_ff00;

/// `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    match reading::open_if_present(path)? {
        Some(file) => Ok(Some(decode(&reading::bytes_of(&file)?))),
        None => Ok(None),
    }
}

/// As [`super::replace`].
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    writing::replace_bytes(path, &encode(text))
}

/// As [`super::replace_if_still`].
pub fn replace_if_still(path: &Path, before: Option<&str>, after: &str) -> io::Result<bool> {
    editing::replace_bytes_if_still(path, before.map(encode).as_deref(), &encode(after))
}

/// As [`super::edit`].
pub fn edit<T>(
    path: &Path,
    name: &str,
    mut change: impl FnMut(Option<&str>) -> Result<(Option<String>, T)>,
) -> Result<T> {
    editing::edit_bytes(path, name, |before| {
        let (after, outcome) = change(before.map(decode).as_deref())?;
        Ok((after.as_deref().map(encode), outcome))
    })
}

fn stand_in_for(byte: u8) -> char {
    char::from_u32(BASE + u32::from(byte)).expect("Unicode ends at the last stand-in")
}

fn stray_byte(character: char) -> Option<u8> {
    let offset = u32::from(character).checked_sub(BASE)?;
    (offset >= 0x80).then_some(offset as u8)
}

fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match stray_byte(character) {
                // The file itself has one of the stand-ins, which must not come back as a single byte.
                Some(_) => text.extend(character.to_string().bytes().map(stand_in_for)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(stand_in_for));
    }
    text
}

fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match stray_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_as_they_were_and_utf8_reads_as_itself() {
        let every_pair: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_be_bytes).collect();
        for bytes in [
            b"caf\xe9\n",
            b"\xe2\x82".as_slice(),
            "\u{10ffe9}".as_bytes(),
            &every_pair,
        ] {
            assert_eq!(encode(&decode(bytes)), bytes);
        }
        assert_eq!(decode("café 🐺".as_bytes()), "café 🐺");
    }
}
