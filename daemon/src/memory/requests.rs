//! What a person has asked for in a session: their latest instructions, corrections and lasting constraints.

use serde::{Deserialize, Serialize};

use super::brief::{brief, masked_start};
use super::wording::{Sentence, sentences};

/// Of each kind, so that a run of small requests pushes out no correction.
const MOST_KEPT: usize = 6;
const LONGEST_ASSENT: usize = 80;

/// A prompt of nothing but these says "go on", and means nothing once its question is gone.
#[rustfmt::skip]
const ASSENT: &[&str] = &[
    "yes", "yeah", "yep", "yup", "no", "nope", "ok", "okay", "sure", "fine", "good", "great", "nice", "cool", "perfect",
    "right", "alright", "correct", "agreed", "approved", "lgtm", "looks", "sounds", "thanks", "thank", "thx", "you",
    "please", "pls", "continue", "proceed", "resume", "go", "on", "ahead", "for", "keep", "going", "carry", "do", "it",
    "that", "that's", "this", "so", "let's", "lets", "next", "try", "again", "retry", "and", "then", "now", "done",
    "option", "with", "to", "me", "sorry", "hi", "hello", "from", "where", "left", "off", "working",
    "sim", "não", "pode", "continuar", "continua", "prossiga", "seguir", "obrigado", "obrigada", "por", "favor",
    "sí", "si", "vale", "dale", "sigue", "continúa", "adelante", "gracias",
    "ja", "nein", "weiter", "mach", "bitte", "danke", "gut", "passt",
    "oui", "non", "d'accord", "continuez", "vas", "allez", "merci",
    "好", "好的", "是", "是的", "对", "嗯", "行", "可以", "继续", "继续吧", "请继续", "繼續", "谢谢",
    "はい", "いいえ", "うん", "了解", "続けて", "続けてください", "続行", "進めて", "お願いします", "ありがとう",
];
/// A sentence with one of these limits how the work may be done.
#[rustfmt::skip]
const BINDING: &[&str] = &[
    "must", "never", "always", "do not", "don't", "avoid", "without", "only", "keep", "make sure", "ensure",
    "constraint", "constraints", "no new", "should not", "from now on",
    "nunca", "sempre", "não use", "não altere", "não mexa", "siempre", "no uses", "no cambies", "no toques",
    "niemals", "nie", "immer", "darf nicht", "jamais", "toujours", "n'utilise", "ne touche", "ne modifie",
    "不要", "不能", "必须", "禁止", "别用", "ないで", "必ず",
];
/// These have a binding word, and bind nothing.
#[rustfmt::skip]
const REMARKS: &[&str] = &[
    "never mind", "keep going", "i don't know", "i don't think", "i don't see", "i don't understand", "don't worry",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub text: String,
    pub is_correction: bool,
}

/// Adds it as the latest. The oldest of its kind may have to go.
pub fn add(requests: &mut Vec<Request>, request: Request) {
    let is_correction = request.is_correction;
    requests.retain(|known| known.text != request.text);
    requests.push(request);
    let is_of_its_kind = |known: &Request| known.is_correction == is_correction;
    if requests.iter().filter(|known| is_of_its_kind(known)).count() > MOST_KEPT
        && let Some(oldest) = requests.iter().position(is_of_its_kind)
    {
        requests.remove(oldest);
    }
}

/// False for a bare "yes", "continue" or "option 2", and for a slash command by itself.
pub fn is_instruction(prompt: &str) -> bool {
    let prompt = prompt.trim();
    if prompt.len() > LONGEST_ASSENT || prompt.contains('`') {
        return true;
    }
    let is_command = prompt.starts_with('/') && !prompt.contains(' ');
    let is_choice = |word: &str| word.len() == 1 || word.len() == 2 && word.parse::<u8>().is_ok();
    let unquoted = prompt.replace('"', "");
    let sentence = Sentence::new(&unquoted);
    !is_command && !sentence.words().all(|word| ASSENT.contains(&word) || is_choice(word))
}

/// The sentences outside code that limit how the work may be done.
pub fn constraints_in(prompt: &str) -> Vec<String> {
    let masked = masked_start(prompt);
    let binding = sentences(&masked).filter(|sentence| sentence.has_any(BINDING) && !sentence.has_any(REMARKS));
    binding.map(|sentence| brief(sentence.text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assent_is_no_instruction_unless_something_comes_with_it() {
        for prompt in [
            "",
            "y",
            "Yes, please continue.",
            "ok, do 1 and 2",
            "/clear",
            "好的，继续",
            "Sim, pode seguir",
            "👍",
        ] {
            assert!(!is_instruction(prompt), "{prompt}");
        }
        for prompt in [
            "Use tabs",
            "yes, but in cents",
            "Go with `B`",
            "/fix the sort",
            "继续写测试",
            "8080",
        ] {
            assert!(is_instruction(prompt), "{prompt}");
        }
    }

    #[test]
    fn many_small_requests_push_out_no_correction() {
        let mut requests = Vec::new();
        for number in 0..20 {
            let (text, is_correction) = (number.to_string(), number == 1);
            add(&mut requests, Request { text, is_correction });
        }
        let texts: Vec<&str> = requests.iter().map(|request| request.text.as_str()).collect();
        assert_eq!(texts, ["1", "14", "15", "16", "17", "18", "19"]);
    }

    #[test]
    fn constraints_are_whole_sentences_in_any_language() {
        let prompt =
            "Add export. I don't know why. Never touch a.sql! 先写测试。不要改表结构。\n```\nmust not count\n```";
        assert_eq!(constraints_in(prompt), ["Never touch a.sql!", "不要改表结构。"]);
    }
}
