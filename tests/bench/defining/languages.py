"""For each language: its projects, and which of the things that Universal Ctags lists count as definitions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    endings: tuple[str, ...]
    # Ctags's kinds of function, type and macro. They count wherever they stand.
    kinds: tuple[str, ...]
    # Its kinds of field, constant and enum member. They count except inside a function, where they are locals.
    values: tuple[str, ...]
    tuned: tuple[str, ...]
    # Nobody tunes on these, or reads their misses.
    held_out: tuple[str, ...]
    ctags_options: tuple[str, ...] = ()
    # One of `parsers.BY_NAME`, for a language that Ctags does not know.
    parser: str | None = None


C_KINDS = ("function", "prototype", "struct", "union", "enum", "typedef", "macro")
C_VALUES = ("member", "enumerator", "variable")
PROTOTYPES = ("--kinds-C=+p", "--kinds-C++=+p")

LANGUAGES = [
    Language(
        "TypeScript",
        (".ts",),
        kinds=("function", "generator", "method", "class", "interface", "enum", "alias"),
        values=("property", "constant", "variable", "enumerator"),
        tuned=("rxjs",),
        held_out=("query-core",),
    ),
    Language(
        "JavaScript",
        (".js",),
        kinds=("function", "generator", "method", "getter", "setter", "class"),
        values=("field", "constant", "variable"),
        tuned=("eslint",),
        held_out=("fastify",),
    ),
    Language(
        "Python",
        (".py",),
        kinds=("function", "member", "class"),
        values=("variable",),
        tuned=("flask",),
        held_out=("httpx",),
    ),
    Language(
        "Go",
        (".go",),
        kinds=("func", "methodSpec", "struct", "interface", "type", "talias"),
        values=("member", "const", "var"),
        tuned=("go-git",),
        held_out=("goldmark",),
    ),
    Language(
        "Rust",
        (".rs",),
        kinds=("function", "method", "struct", "enum", "interface", "typedef", "macro"),
        values=("field", "enumerator", "variable"),
        tuned=("tokio",),
        held_out=("h2",),
    ),
    Language(
        "Java",
        (".java",),
        kinds=("method", "class", "interface", "enum", "annotation"),
        values=("field", "enumConstant"),
        tuned=("junit4",),
        held_out=("jsoup",),
    ),
    Language(
        "Ruby",
        (".rb",),
        kinds=("method", "singletonMethod", "alias", "class", "module"),
        values=("accessor", "constant"),
        tuned=("rubocop",),
        held_out=("jekyll",),
    ),
    Language(
        "PHP",
        (".php",),
        kinds=("function", "class", "interface", "trait"),
        values=("variable", "define"),
        tuned=("dbal",),
        held_out=("twig",),
    ),
    Language(
        "C",
        (".c", ".h"),
        kinds=C_KINDS,
        values=C_VALUES,
        tuned=("libuv",),
        held_out=("tmux",),
        ctags_options=PROTOTYPES,
    ),
    Language(
        "C++",
        (".cc", ".cpp", ".h", ".hpp"),
        kinds=(*C_KINDS, "class"),
        values=C_VALUES,
        tuned=("kcoreaddons", "leveldb"),
        held_out=("sfml",),
        ctags_options=PROTOTYPES,
    ),
    Language(
        "C#",
        (".cs",),
        kinds=("method", "class", "struct", "interface", "enum", "typedef"),
        values=("field", "property", "event", "enumerator"),
        tuned=("pythonnet",),
        held_out=("keepass",),
    ),
    Language(
        "Kotlin",
        (".kt",),
        kinds=("method", "class", "interface", "object", "typealias"),
        values=("constant", "variable"),
        tuned=("expo-modules",),
        held_out=("vision-camera",),
    ),
    Language("Swift", (".swift",), (), (), tuned=("expo-modules",), held_out=("vision-camera",), parser="swift"),
    Language("Dart", (".dart",), (), (), tuned=("dart-io",), held_out=("flet-charts",), parser="dart"),
    Language("Vue", (".vue",), (), (), tuned=("element-ui", "vitepress"), held_out=("nuxt-ui",), parser="components"),
    Language("Svelte", (".svelte",), (), (), tuned=("svelte-ux",), held_out=("flowbite",), parser="components"),
    Language("Shell", (".sh",), kinds=("function", "alias"), values=(), tuned=("kworkflow",), held_out=("dracut",)),
    Language(
        "SQL",
        (".sql",),
        kinds=("table", "view", "index", "function", "procedure", "trigger", "domain", "package"),
        values=("field",),
        tuned=("partman", "sqitch"),
        held_out=("director",),
    ),
    Language(
        "Markdown",
        (".md",),
        kinds=("chapter", "section", "subsection", "subsubsection", "l4subsection", "l5subsection"),
        values=(),
        tuned=("kworkflow", "element-ui"),
        held_out=("director",),
    ),
    # Ctags takes many locals for constants, each object for a class, and the text of a heredoc for code.
    Language("tsc-TypeScript", (".ts",), (), (), tuned=("rxjs",), held_out=("query-core",), parser="components"),
    Language("tsc-JavaScript", (".js",), (), (), tuned=("eslint",), held_out=("fastify",), parser="components"),
    Language("Prism-Ruby", (".rb",), (), (), tuned=("rubocop",), held_out=("jekyll",), parser="ruby"),
]
