//! A prompt's sentences, and the phrases in them, in languages with and without spaces between words.

const SENTENCE_ENDS: [char; 3] = ['.', '!', '?'];
/// No space follows these.
const WIDE_SENTENCE_ENDS: [char; 3] = ['。', '！', '？'];
const PAUSES: [char; 9] = [',', ';', ':', '—', '–', '，', '、', '；', '：'];
/// Words that may come before what a sentence really opens with.
#[rustfmt::skip]
const LEAD_INS: &[&str] = &[
    "please", "actually", "but", "and", "also", "ok", "okay", "hmm", "wait", "hey", "oh", "ugh", "again",
    "por favor", "mas", "pero", "aber", "mais",
];

pub struct Sentence<'a> {
    /// As it was written.
    pub text: &'a str,
    /// What is outside quotation marks, in lower case, with one space before and after each word.
    words: String,
}

/// Those outside code blocks and quoted lines.
pub fn sentences(prompt: &str) -> impl Iterator<Item = Sentence<'_>> {
    let outside_fences = prompt.split("```").step_by(2);
    let lines = outside_fences.flat_map(str::lines);
    let own_lines = lines.filter(|line| !line.trim_start().starts_with('>'));
    own_lines
        .flat_map(split_at_sentence_ends)
        .map(Sentence::new)
        .filter(|sentence| !sentence.words.trim().is_empty())
}

fn split_at_sentence_ends(line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (position, mark) in line.char_indices() {
        let end = position + mark.len_utf8();
        let is_before_space = line[end..].starts_with(' ');
        if WIDE_SENTENCE_ENDS.contains(&mark) || SENTENCE_ENDS.contains(&mark) && is_before_space {
            pieces.push(&line[start..end]);
            start = end;
        }
    }
    pieces.push(&line[start..]);
    pieces
}

/// Chinese and Japanese, whose phrases may begin anywhere.
fn is_unspaced(phrase: &str) -> bool {
    phrase.starts_with(|letter| letter >= '\u{3040}')
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.trim();
        // A quotation mark that opens the sentence may enclose the whole prompt.
        let unquoted = text
            .trim_start_matches('"')
            .split(['"', '`', '“', '”', '「', '」'])
            .step_by(2);
        let mut words = String::from(" ");
        for stretch in unquoted {
            let stretch = stretch.to_lowercase().replace('’', "'");
            for word in stretch.split(|letter: char| !letter.is_alphanumeric() && letter != '\'') {
                if !word.is_empty() {
                    words.push_str(word);
                    words.push(' ');
                }
            }
        }
        Self { text, words }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.split_whitespace()
    }

    /// Its parts between commas, dashes and the like.
    pub fn clauses(&self) -> impl Iterator<Item = Sentence<'a>> + use<'a> {
        let clauses = self.text.split(PAUSES).flat_map(|part| part.split(" - "));
        clauses.map(Self::new).filter(|clause| clause.words().next().is_some())
    }

    pub fn is_question(&self) -> bool {
        self.text.ends_with(['?', '？'])
    }

    pub fn is_any(&self, phrases: &[&str]) -> bool {
        phrases.contains(&self.words.trim())
    }

    pub fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| {
            let mut places = self.words.match_indices(phrase);
            places.any(|(start, _)| {
                is_unspaced(phrase) || self.words[..start].ends_with(' ') && opens_with(&self.words[start..], phrase)
            })
        })
    }

    pub fn opens_with_any(&self, phrases: &[&str]) -> bool {
        let mut rest = self.words.trim_start();
        while let Some(lead_in) = LEAD_INS.iter().find(|lead_in| opens_with(rest, lead_in)) {
            rest = rest[lead_in.len()..].trim_start();
        }
        phrases.iter().any(|phrase| opens_with(rest, phrase))
    }
}

fn opens_with(words: &str, phrase: &str) -> bool {
    let rest = words.strip_prefix(phrase);
    rest.is_some_and(|rest| is_unspaced(phrase) || rest.starts_with(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_inside_a_name_ends_no_sentence_and_code_is_left_out() {
        let texts: Vec<&str> = sentences("Open a.py. Why?\n```\ncode\n```\n好。继续")
            .map(|sentence| sentence.text)
            .collect();
        assert_eq!(texts, ["Open a.py.", "Why?", "好。", "继续"]);
    }

    #[test]
    fn a_phrase_is_whole_words_outside_quotation_marks() {
        let sentence = Sentence::new("OK, don’t print `never` whenever 它不要了");
        assert!(sentence.opens_with_any(&["don't print"]) && sentence.has_any(&["不要"]));
        assert!(!sentence.has_any(&["never", "prin"]));
    }
}
