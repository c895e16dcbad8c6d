//! The plainest prohibitions of some other languages, put into the English words that the reader knows.

use std::sync::LazyLock;

use regex::Regex;

const NEVER: &str = r"(?-u:\b)(?i:nunca|jamais|não|nao|no|non|ne pas|ne jamais) ";
const NEVER_IN_CHINESE: &str = "(?:不要|禁止|严禁|请勿|切勿|不得|不准|避免)再?(?:直接|手动)?";

struct Verb {
    english: &'static str,
    /// Portuguese, Spanish, French and Italian.
    romance: &'static str,
    chinese: &'static str,
    /// These come after the thing.
    german: &'static str,
    japanese: &'static str,
}

const VERBS: [Verb; 3] = [
    Verb {
        english: "use",
        romance: "usar|usare|uses|usem|utilizar|utilize|utilices|utiliser|chamar|chame|llamar|importar|importe",
        chinese: "使用|调用|引入|导入|用|写",
        german: "verwenden|benutzen|nutzen|aufrufen",
        japanese: "使わない|使用しない|使用禁止|使うな",
    },
    Verb {
        english: "run",
        romance: "rodar|rode|executar|ejecutar|ejecutes|correr|lancer|eseguire",
        chinese: "运行|执行",
        german: "ausführen",
        japanese: "実行しない",
    },
    Verb {
        english: "edit",
        romance: "editar|edite|edites|modificar|modifique|alterar|altere|tocar|modifier|modificare",
        chinese: "修改|编辑|改动|改",
        german: "bearbeiten|ändern",
        japanese: "編集しない|変更しない",
    },
];

struct Translation {
    from: Regex,
    to: String,
}

static TRANSLATIONS: LazyLock<Vec<Translation>> = LazyLock::new(|| {
    let mut pairs = Vec::new();
    for verb in VERBS {
        let before = format!("{NEVER}(?:{}) |{NEVER_IN_CHINESE}(?:{})", verb.romance, verb.chinese);
        pairs.push((before, format!(", never {} ", verb.english)));
        let after = format!(
            "(?:[Nn]ie(?:mals)? |[Nn]icht )(`[^`]+`) (?:{0})|(`[^`]+`)(?: (?:nie|niemals|nicht) (?:{0})| ?[をは] ?(?:{1}))",
            verb.german, verb.japanese
        );
        pairs.push((after, format!(", never {} $1$2,", verb.english)));
    }
    let never_use =
        "[Nn]['’](?:utilise|appelle)z? (?:pas|jamais) |(?:[Vv]erwende|[Bb]enutze|[Nn]utze) (?:nie|niemals|nicht|kein) ";
    pairs.push((never_use.to_owned(), "never use ".to_owned()));
    pairs.push((
        r"^(?:Verwende|Benutze|Usar|Usa) (`[^`]+`) (?:statt|em vez de|en vez de) ".to_owned(),
        "Use $1 instead of ".to_owned(),
    ));
    pairs.push(("[❌🚫] ?`".to_owned(), "; never `".to_owned()));
    pairs.push((format!("{NEVER}use "), "never use ".to_owned()));
    pairs.push((r"(?-u:\b)[Ee]vit(?:e|a|ar) (?:usar )?".to_owned(), "avoid ".to_owned()));
    pairs.push((format!("{NEVER_IN_CHINESE} ?`"), ", never `".to_owned()));
    pairs.push(("` ?(?:、|或|和|ou|oder|o) ?`".to_owned(), "` or `".to_owned()));
    let compile = |(from, to): (String, String)| Translation {
        from: Regex::new(&from).expect("the pattern is valid"),
        to,
    };
    pairs.into_iter().map(compile).collect()
});

pub fn with_english_cues(prose: &str) -> String {
    let mut prose = prose.replace('，', ", ").replace('；', "; ").replace('（', " (");
    if !prose.contains('`') {
        return prose;
    }
    for Translation { from, to } in TRANSLATIONS.iter() {
        if from.is_match(&prose) {
            prose = from.replace_all(&prose, to).into_owned();
        }
    }
    prose.replace('。', ". ")
}
