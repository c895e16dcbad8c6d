//! Whether a prompt corrects the agent. In doubt it does not.
//!
//! The cues are phrases in lower case, with one space between words. They are looked for as plain text, because
//! patterns with Unicode word boundaries would cost megabytes of memory.

use super::wording::{Sentence, sentences};

/// A correction comes early. What follows is often pasted.
const SENTENCES_READ: usize = 4;

/// With a pause after them, these turn down what the agent did.
#[rustfmt::skip]
const REFUSALS: &[&str] = &[
    "no", "nope", "nah", "no no", "no wait", "wrong", "stop", "not that", "not like that",
    "não", "nao", "errado", "pare", "así no", "mal", "nein", "falsch", "stopp", "so nicht", "non", "faux", "stoppe",
    "不", "不是", "不行", "停", "错", "いや", "いいえ", "いえ", "だめ", "ダメ",
];
/// People also leave the pause out.
#[rustfmt::skip]
const RUN_ON_REFUSALS: &[&str] = &[
    "no i", "no we", "no you", "no it", "no it's", "no that", "no that's", "no this", "no the", "no not", "no don't",
    "no do", "no just", "no let's", "no use", "no remove", "no revert", "nah let's", "nah just",
];
/// What follows a "no" that only answers a question.
#[rustfmt::skip]
const CONTENTMENT: &[&str] = &[
    "fine", "ok", "okay", "good", "thanks", "thank you", "no need", "not yet", "not now", "leave it", "that's all",
    "that's it", "go ahead", "you're right", "you are right", "never mind",
    "obrigado", "obrigada", "tudo bem", "está bom", "gracias", "está bien", "danke", "passt", "merci", "c'est bon",
    "谢谢", "不用了", "没问题", "大丈夫", "ありがとう", "結構です",
];
/// These reproach the agent, or tell it how to behave in future, wherever they stand.
#[rustfmt::skip]
const REPROACHES: &[&str] = &[
    "that's wrong", "that is wrong", "this is wrong", "that was wrong", "you're wrong", "you are wrong",
    "that's incorrect", "that is incorrect", "this is incorrect", "that's not right", "that is not right",
    "is not correct", "that's not correct", "isn't correct", "that's not how", "that is not how", "not what i",
    "i told you", "i've told you", "i already told", "i said", "i already said", "i just said", "i asked you",
    "i didn't ask", "i did not ask", "i never asked", "i didn't say", "i didn't mean", "how many times",
    "you shouldn't have", "you should not have", "you should have", "you were supposed to", "you forgot",
    "you missed", "you broke", "you ignored", "you keep using", "you keep adding", "you misunderstood",
    "you used the wrong", "you changed the wrong", "you edited the wrong",
    "don't do that", "do not do that", "never do that", "don't ever", "from now on", "we never use", "we always use",
    // Portuguese
    "está errado", "tá errado", "ta errado", "não é isso", "não era isso", "não foi isso", "não é assim",
    "eu disse", "já disse", "já te disse", "já falei", "eu falei", "eu pedi", "não pedi", "você esqueceu",
    "você errou", "de agora em diante", "a partir de agora", "da próxima vez",
    // Spanish
    "eso está mal", "esto está mal", "es incorrecto", "no es eso", "no es así", "no es lo que", "no es correcto",
    "te dije", "te he dicho", "te pedí", "olvidaste", "te equivocaste", "no vuelvas a", "de ahora en adelante",
    "a partir de ahora", "la próxima vez",
    // German
    "das ist falsch", "das war falsch", "stimmt nicht", "das ist nicht richtig", "nicht was ich", "hatte ich gesagt",
    "habe doch gesagt", "hab doch gesagt", "habe dir gesagt", "habe dir doch", "hab dir doch", "habe gesagt",
    "hatte gesagt", "du hast vergessen", "du sollst nicht", "du sollst kein", "ab jetzt", "ab sofort", "nie wieder",
    // French
    "c'est faux", "pas ce que j'ai", "pas ce que je", "ce n'est pas ça", "c'est pas ça", "pas comme ça",
    "n'est pas correct", "je t'ai dit", "je t'ai déjà dit", "je t'avais dit", "je vous ai dit", "j'ai dit",
    "tu as oublié", "tu t'es trompé", "désormais", "dorénavant", "à partir de maintenant", "la prochaine fois",
    // Chinese
    "不是这样", "不是這樣", "不是这个意思", "不是我要", "不是我想要", "我说过", "我說過", "我说了", "我说的是", "跟你说", "告诉过你",
    "你错了", "你又", "你忘", "搞错", "弄错", "改错了", "理解错", "不要再", "别再", "別再", "以后不要", "以后别", "以后都",
    "以後不要", "下次不要", "这不对", "这样不对",
    // Japanese
    "そうじゃな", "そうではな", "言いましたよね", "言ったよね", "言ったはず", "言ったでしょ", "と言いました", "って言った", "それは違",
    "それは間違", "頼んでいません", "頼んでない", "勝手に", "二度と", "今後は", "次からは", "やめて",
];
/// These do so only at the start of a sentence.
#[rustfmt::skip]
const REPROACHFUL_OPENINGS: &[&str] = &[
    "revert that", "revert this", "revert those", "revert your", "undo that", "undo this", "undo those", "undo your",
    "stop using", "stop doing", "stop adding", "stop changing", "stop making", "stop writing", "stop running",
    "stop editing", "stop creating", "stop trying", "stop putting", "stop committing", "stop asking",
    "why did you", "why are you", "why didn't you", "why would you", "you didn't", "you did not", "you should never",
    "you shouldn't", "you should not", "you must not", "you keep", "i meant", "next time", "in future", "we don't use",
    "we do not use", "wrong file", "wrong branch", "wrong approach", "we should be using", "you should use",
    "you should be using", "not like that", "that's not it",
    "pare de", "para de usar", "desfaça", "desfaz", "reverta", "por que você", "deja de", "deshaz", "revierte",
    "hör auf", "mach das rückgängig", "warum hast du", "arrête", "arrêtez", "annule ça", "pourquoi tu as",
    "pourquoi as tu", "不对", "不對", "错了", "錯了", "你为什么", "撤销", "違う", "違います", "ちがう", "間違って", "元に戻して",
];
/// Once the agent has had a turn, a prompt that opens with one of these is a reaction to it.
#[rustfmt::skip]
const PROHIBITIONS: &[&str] = &[
    "don't", "dont", "do not", "never", "always use", "always run",
    "não use", "não usa", "não faça", "não altere", "não mexa", "nunca", "sempre use", "use sempre",
    "no uses", "no hagas", "no toques", "no cambies", "no utilices", "usa siempre", "siempre usa",
    "niemals", "bitte nicht", "bitte kein", "bitte keine", "benutze kein", "benutze keine", "benutze nicht",
    "benutze nie", "verwende kein", "verwende keine", "verwende nicht", "verwende nie", "verwende immer",
    "n'utilise", "n'utilisez", "ne fais", "ne touche", "ne modifie", "utilise toujours",
    "不要", "别用", "别改", "別用", "请不要", "请勿", "不准", "不许", "禁止",
];
/// After "actually", or with "here", these set the agent right about how things are done.
#[rustfmt::skip]
const CONVENTIONS: &[&str] = &[
    "we use", "we prefer", "we indent", "we keep", "we put", "we write", "we call", "we name", "we always", "we never",
    "i prefer", "this project uses", "this repo uses", "the convention is", "our convention is",
];
/// Japanese puts its prohibition last.
const CLOSING_PROHIBITIONS: &[&str] = &["ないで", "ではなく", "じゃなくて"];
/// They look like prohibitions, and forbid nothing that the agent did.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "don't worry", "don't forget", "don't know", "don't think", "don't care", "don't bother", "don't mind",
    "don't we", "don't you", "don't need", "do not worry", "do not forget", "never mind", "anything", "yet", "不要紧",
];

/// `follows_a_turn` is false for a session's first prompt, whose prohibitions only set the task.
pub fn is_correction(words: &str, follows_a_turn: bool) -> bool {
    let sentences: Vec<Sentence> = sentences(words).take(SENTENCES_READ).collect();
    let Some(first) = sentences.first() else {
        return false;
    };
    sentences.iter().any(is_reproach)
        || opens_with_refusal(&sentences)
        || follows_a_turn && (is_prohibition(first) || names_a_substitute(first) || states_a_convention(first))
}

fn is_reproach(sentence: &Sentence) -> bool {
    // "What if I said" and "tell me if this is wrong" blame nobody.
    let is_supposed = sentence.has_any(&["if", "whether", "maybe", "sorry"]);
    sentence.opens_with_any(REPROACHFUL_OPENINGS) || sentence.has_any(REPROACHES) && !is_supposed
}

/// A "no" counts only with something to do in its place.
fn opens_with_refusal(sentences: &[Sentence]) -> bool {
    let mut clauses = sentences.iter().flat_map(Sentence::clauses);
    let Some(first) = clauses.next() else {
        return false;
    };
    if !first.is_any(REFUSALS) {
        return first.opens_with_any(RUN_ON_REFUSALS) && !first.has_any(CONTENTMENT);
    }
    clauses
        .find(|clause| !clause.is_any(REFUSALS))
        .is_some_and(|reason| !reason.has_any(CONTENTMENT))
}

fn is_prohibition(sentence: &Sentence) -> bool {
    let forbids = sentence.opens_with_any(PROHIBITIONS) || sentence.has_any(CLOSING_PROHIBITIONS);
    forbids && !sentence.has_any(HARMLESS) && !sentence.is_question()
}

/// "Actually, we use tabs here."
fn states_a_convention(sentence: &Sentence) -> bool {
    sentence.opens_with_any(CONVENTIONS) && sentence.has_any(&["actually", "here"]) && !sentence.is_question()
}

/// "Use pnpm, not npm."
fn names_a_substitute(sentence: &Sentence) -> bool {
    let uses = [
        "use",
        "we use",
        "usa",
        "utilise",
        "benutze",
        "verwende",
        "nimm",
        "用",
        "请用",
        "应该用",
    ];
    let in_place_of = [
        "not",
        "instead",
        "em vez de",
        "não",
        "en vez de",
        "en lugar de",
        "pas",
        "au lieu de",
        "statt",
        "nicht",
        "而不是",
        "不要",
        "别用",
    ];
    sentence.opens_with_any(&uses) && sentence.has_any(&in_place_of) && !sentence.is_question()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_a_reproach_and_a_prohibition_are_corrections() {
        for prompt in [
            "No, keep the totals in cents.",
            "No! Use the helper.",
            "no we keep them in cents",
            "no - the other table",
            "That’s not what I asked for",
            "Looks close. But you forgot the migration.",
            "Actually, don't mock the database",
            "Please stop adding comments",
            "Use pnpm, not npm.",
            "Actually, we use tabs here",
            "Actually I prefer early returns",
            "From now on run the linter first",
            "不对，金额要用整数",
            "我说过不要改数据库",
            "Não, use centavos.",
            "Já falei para não mexer no schema",
            "No uses flotantes",
            "Eso está mal, usa enteros",
            "Nein, nimm die andere Tabelle",
            "Ich habe doch gesagt: keine Mocks",
            "Non, garde les centimes",
            "Ce n'est pas ce que j'ai demandé",
            "違います。整数を使ってください",
            "モックは使わないでください",
        ] {
            assert!(is_correction(prompt, true), "{prompt}");
        }
    }

    #[test]
    fn answers_reports_and_pasted_text_are_not() {
        for prompt in [
            "no",
            "No, that's fine.",
            "No problem, go on",
            "No tests cover the parser, so add some",
            "Never mind, push it",
            "Don't forget the changelog",
            "Don't we have a helper for that?",
            "Actually, we use tabs here?",
            "We use Postgres, so add a migration",
            "Tell me if this is wrong",
            "The total is wrong for refunds",
            "It prints \"you forgot your password\" twice",
            "See:\n```\nerror: that is not correct\n```\n> I told you so",
            "Stop the server and run the tests",
            "No arquivo main.py, adicione um teste",
            "No funciona el botón",
            "Non-blocking reads would help",
            "Nein, danke",
            "这样对不对？",
            "编译出错了，帮我看看",
            "この二つの違いは何ですか",
        ] {
            assert!(!is_correction(prompt, true), "{prompt}");
        }
    }

    #[test]
    fn a_first_prompts_prohibition_only_sets_the_task() {
        assert!(!is_correction("Do not touch the schema. Add refunds.", false));
        assert!(is_correction("I told you not to touch the schema.", false));
    }
}
