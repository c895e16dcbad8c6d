//! Splits a Vue or Svelte file into tags, expressions and scripts.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Vue,
    Svelte,
}

pub enum Piece<'t> {
    Opening(Tag<'t>),
    Closing(&'t str),
    /// What stands inside `{{ }}`, or inside Svelte's `{ }`.
    Braces(Range<usize>),
    Script {
        tag: Tag<'t>,
        code: Range<usize>,
    },
}

pub struct Tag<'t> {
    pub name: &'t str,
    pub start: usize,
    pub attributes: Vec<Attribute<'t>>,
    pub closes_itself: bool,
}

pub struct Attribute<'t> {
    /// Empty for Svelte's `{name}` and `{...rest}`.
    pub name: &'t str,
    pub start: usize,
    /// Without its quotes.
    pub value: Option<Range<usize>>,
    /// What stands inside each of Svelte's `{ }`.
    pub braces: Vec<Range<usize>>,
}

pub struct Markup<'t> {
    text: &'t str,
    at: usize,
    flavour: Flavour,
    depth_in_templates: usize,
}

impl<'t> Iterator for Markup<'t> {
    type Item = Piece<'t>;

    fn next(&mut self) -> Option<Piece<'t>> {
        loop {
            self.at += self.rest().find(['<', '{'])?;
            let rest = self.rest();
            if rest.starts_with("<!--") {
                self.pass("-->");
            } else if rest.starts_with("</") {
                return Some(self.closing());
            } else if rest.starts_with('<') && rest[1..].starts_with(char::is_alphabetic) {
                if let Some(piece) = self.element() {
                    return Some(piece);
                }
            } else if rest.starts_with('{') && self.flavour == Flavour::Svelte {
                return Some(Piece::Braces(self.braces()));
            } else if rest.starts_with("{{") {
                self.at += 2;
                return Some(Piece::Braces(self.pass("}}")));
            } else {
                self.at += 1;
            }
        }
    }
}

impl<'t> Markup<'t> {
    pub fn new(text: &'t str, flavour: Flavour) -> Self {
        Self {
            text,
            at: 0,
            flavour,
            depth_in_templates: 0,
        }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Moves past `end`, and gives what stood before it.
    fn pass(&mut self, end: &str) -> Range<usize> {
        let before = self.at..self.rest().find(end).map_or(self.text.len(), |found| self.at + found);
        self.at = self.text.len().min(before.end + end.len());
        before
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(ends).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn skip_space(&mut self) {
        self.take_until(|letter| !letter.is_whitespace());
    }

    fn closing(&mut self) -> Piece<'t> {
        self.at += 2;
        let name = self.take_until(ends_a_name);
        if name == "template" {
            self.depth_in_templates = self.depth_in_templates.saturating_sub(1);
        }
        Piece::Closing(name)
    }

    /// `None` for a block that holds no markup, such as a style or Vue's `<i18n>`.
    fn element(&mut self) -> Option<Piece<'t>> {
        let tag = self.tag();
        if tag.closes_itself {
            return Some(Piece::Opening(tag));
        }
        self.depth_in_templates += usize::from(tag.name == "template");
        let is_custom_block = self.flavour == Flavour::Vue && self.depth_in_templates == 0;
        if !is_custom_block && !matches!(tag.name, "script" | "style") {
            return Some(Piece::Opening(tag));
        }
        let code = self.pass(&format!("</{}", tag.name));
        (tag.name == "script").then_some(Piece::Script { tag, code })
    }

    fn tag(&mut self) -> Tag<'t> {
        self.at += 1;
        let mut tag = Tag {
            start: self.at,
            name: self.take_until(ends_a_name),
            attributes: Vec::new(),
            closes_itself: false,
        };
        loop {
            self.skip_space();
            match self.rest().chars().next() {
                None => return tag,
                Some('>') => {
                    tag.closes_itself = self.text[..self.at].ends_with('/');
                    self.at += 1;
                    return tag;
                }
                Some('/' | '=') => self.at += 1,
                Some(_) => tag.attributes.push(self.attribute()),
            }
        }
    }

    fn attribute(&mut self) -> Attribute<'t> {
        let mut attribute = Attribute {
            name: "",
            start: self.at,
            value: None,
            braces: Vec::new(),
        };
        if self.is_at_braces() {
            attribute.braces.push(self.braces());
            return attribute;
        }
        attribute.name = self.take_until(|letter| letter == '=' || ends_a_name(letter));
        self.skip_space();
        if self.rest().starts_with('=') {
            self.at += 1;
            self.skip_space();
            self.value(&mut attribute);
        }
        attribute
    }

    fn value(&mut self, attribute: &mut Attribute) {
        let quote = self.rest().chars().next().filter(|first| matches!(first, '"' | '\''));
        self.at += usize::from(quote.is_some());
        let start = self.at;
        while let Some(letter) = self.rest().chars().next() {
            if quote.map_or(letter.is_whitespace() || letter == '>', |quote| letter == quote) {
                break;
            } else if self.is_at_braces() {
                attribute.braces.push(self.braces());
            } else {
                self.at += letter.len_utf8();
            }
        }
        attribute.value = Some(start..self.at);
        self.at = self.text.len().min(self.at + usize::from(quote.is_some()));
    }

    fn is_at_braces(&self) -> bool {
        self.flavour == Flavour::Svelte && self.rest().starts_with('{')
    }

    /// Moves past the brace that closes this one, and gives what stands between them.
    fn braces(&mut self) -> Range<usize> {
        let start = self.at + 1;
        let mut depth = 0;
        while let Some(found) = self.rest().find(['{', '}', '"', '\'', '`', '/', '\\']) {
            let rest = &self.rest()[found..];
            self.at += found + 1;
            match rest.as_bytes() {
                [b'{', ..] => depth += 1,
                [b'}', ..] if depth == 1 => return start..self.at - 1,
                [b'}', ..] => depth -= 1,
                [b'/', b'/', ..] => _ = self.pass("\n"),
                [b'/', b'*', ..] => _ = self.pass("*/"),
                [b'\\', escaped, ..] if escaped.is_ascii() => self.at += 1,
                [b'/' | b'\\', ..] | [] => {}
                [quote, ..] => self.at += string_length(self.rest(), *quote),
            }
        }
        self.at = self.text.len();
        start..self.at
    }
}

/// With its closing quote. A quote that its line does not close opens no string, as in a regular expression.
fn string_length(after_quote: &str, quote: u8) -> usize {
    let mut bytes = after_quote.bytes().enumerate();
    while let Some((position, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'\n' if quote != b'`' => break,
            _ if byte == quote => return position + 1,
            _ => {}
        }
    }
    0
}

fn ends_a_name(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '>' | '/')
}
