//! What an index knows a file's content by.
//!
//! Of a huge file the index holds only its kind and a rough size, so only its start and that size count.
//! Reading it then takes the same time at any size, and a line that is added to it changes nothing.

use std::io::{self, Read};
use std::path::Path;

use crate::project::files;
use crate::text;

const LARGEST_HASHED_WHOLE: i64 = 8 << 20;
const OPENING_BYTES: u64 = 64 << 10;
/// Binary digits after the first, so that a rough size is at most a sixteenth too small.
const DIGITS_KEPT: u32 = 4;

/// Exact unless the file is huge.
pub fn rough_size(size: i64) -> i64 {
    if size <= LARGEST_HASHED_WHOLE {
        return size;
    }
    let dropped = size.ilog2() - DIGITS_KEPT;
    size >> dropped << dropped
}

pub fn of(path: &Path) -> io::Result<String> {
    let file = files::open(path)?;
    let size = file.metadata()?.len() as i64;
    if size <= LARGEST_HASHED_WHOLE {
        return files::hash(path);
    }
    let mut bytes = format!("{}\n", rough_size(size)).into_bytes();
    file.take(OPENING_BYTES).read_to_end(&mut bytes)?;
    Ok(text::short_hash(bytes))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_huge_file_changes_with_its_start_or_with_much_growth_and_a_smaller_one_with_any() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let at_size = |size| {
            file.as_file().set_len(size).unwrap();
            of(file.path()).unwrap()
        };
        assert_ne!(at_size(2 << 20), at_size((2 << 20) + 1));
        assert_ne!(at_size(540 << 20), at_size(600 << 20));
        let before = at_size(540 << 20);
        assert_eq!(before, at_size(541 << 20));
        file.write_all(b"another start").unwrap();
        assert_ne!(before, of(file.path()).unwrap());
    }
}
