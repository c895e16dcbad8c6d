//! What stands before an entry's text: a bullet and a date.

use crate::text::regex;

/// The length of the line's bullet, number or check box.
pub fn bullet_length(line: &str) -> usize {
    let bullet = regex!(r"^(?:(?:[-*+]|[0-9]+[.)])[ \t\x{a0}]+|[•◦▪‣·–—][ \t\x{a0}]*|\| *)(?:\[[ xX]\] )?");
    bullet.find(line).map_or(0, |found| found.end())
}

pub fn without_bullet(line: &str) -> &str {
    &line[bullet_length(line)..]
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether a list item has others under it.
pub fn has_children(item: &str) -> bool {
    item.lines().skip(1).any(|line| bullet_length(line.trim_start()) > 0)
}

pub struct Dated<'a> {
    pub date: &'a str,
    pub rest: &'a str,
}

/// `None` unless the text starts with a date.
pub fn split_date(text: &str) -> Option<Dated<'_>> {
    let dated = regex!(
        r"(?x) ^\**[\[(]?
        ( [0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4} (?:[T\x20][0-9:.]{4,}Z?)?    # 2026-01-02, with any time
        | [0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]                                     # 2026/1/2
        | [0-9]{1,2}(?:st|nd|rd|th)?[\x20-][A-Za-z]{3,9},?[\x20-][0-9]{2,4}     # 2nd January 2026
        | [A-Za-z]{3,9}\.?\x20[0-9]{1,2}(?:st|nd|rd|th)?,?\x20[0-9]{4}          # Jan. 2, 2026
        )
        [\])]?:?\**(?:\x20*[:|—–-])?(?:\x20+|$)"
    );
    let found = dated.captures(text)?;
    Some(Dated {
        date: found.get(1)?.as_str(),
        rest: &text[found.get(0)?.end()..],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_found_in_the_forms_that_people_write() {
        let cases = [
            ("[2026-01-02] Rule", "2026-01-02"),
            ("**2026/1/2**: Rule", "2026/1/2"),
            ("2nd January 2026 - Rule", "2nd January 2026"),
            ("(Jan. 2, 2026) Rule", "Jan. 2, 2026"),
        ];
        for (text, date) in cases {
            let dated = split_date(text).unwrap();
            assert_eq!((dated.date, dated.rest), (date, "Rule"));
        }
        assert!(split_date("Version 1.2 is broken").is_none());
    }
}
