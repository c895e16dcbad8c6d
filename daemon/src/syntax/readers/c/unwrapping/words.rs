//! What a word's spelling says about it.

#[derive(Clone, Copy, PartialEq)]
pub enum Keyword {
    /// Such as `int`.
    Type,
    /// Such as `static`, or `override` after a parameter list.
    Specifier,
    /// Such as `return` or `class`.
    Other,
}

#[rustfmt::skip]
pub fn keyword(word: &str) -> Option<Keyword> {
    match word {
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "bool" | "_Bool"
        | "auto" | "wchar_t" => Some(Keyword::Type),
        "const" | "volatile" | "static" | "extern" | "inline" | "typedef" | "register" | "restrict" | "mutable"
        | "constexpr" | "consteval" | "constinit" | "virtual" | "explicit" | "friend" | "typename" | "thread_local"
        | "override" | "final" | "noexcept" | "throw" => Some(Keyword::Specifier),
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break" | "continue" | "return"
        | "goto" | "sizeof" | "try" | "catch" | "new" | "delete" | "co_return" | "co_await" | "co_yield" | "class"
        | "struct" | "union" | "enum" | "namespace" | "template" | "using" | "operator" | "public" | "protected"
        | "private" | "static_assert" | "requires" | "concept" | "asm" | "defined" => Some(Keyword::Other),
        _ => None,
    }
}

pub fn is_keyword(word: &str) -> bool {
    keyword(word).is_some()
}

/// `GLOW_API`, `Py_BEGIN_THREADS`, `__cdecl` or `_In_`.
pub fn looks_like_a_macro(word: &str) -> bool {
    let is_in_capitals = |part: &str| {
        part.bytes().any(|byte| byte.is_ascii_uppercase()) && !part.bytes().any(|byte| byte.is_ascii_lowercase())
    };
    let ends_in_capitals = word
        .split_once('_')
        .is_some_and(|(_, rest)| rest.len() > 2 && is_in_capitals(rest));
    let is_an_annotation = word.starts_with('_') && word.ends_with('_');
    let makes_a_type = matches!(word, "_Atomic" | "typeof" | "__typeof" | "__typeof__" | "__decltype");
    is_in_capitals(word) || ends_in_capitals || makes_a_type || is_an_annotation || looks_like_an_attribute(word)
}

/// A macro that is hardly ever a type, nor the name of what is declared.
#[rustfmt::skip]
pub fn looks_like_an_attribute(word: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "API", "EXPORT", "IMPORT", "EXTERN", "_CALL", "INLINE", "PACKED", "UNUSED", "DEPRECATED", "_FINAL",
    ];
    ENDINGS.iter().any(|ending| word.ends_with(ending)) || matches!(
        word,
        "__attribute__" | "__attribute" | "__declspec" | "__extension__" | "__cdecl" | "__stdcall" | "__inline"
        | "__forceinline" | "__restrict" | "__asm" | "__packed" | "__unused" | "__maybe_unused" | "__init" | "__exit"
        | "__user" | "__iomem" | "__thread" | "alignas" | "_Alignas" | "_Noreturn" | "_Thread_local" | "sealed"
        | "CALLBACK" | "FAR" | "__printf" | "__aligned" | "__section"
    )
}

/// Not even where the declaration then has no name.
pub fn is_never_a_name(word: &str) -> bool {
    looks_like_an_attribute(word) && (word.starts_with("__") || word.ends_with("PACKED"))
}
