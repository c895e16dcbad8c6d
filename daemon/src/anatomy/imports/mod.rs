//! From imports as they are written to the files that they mean. Each `ImportStyle` has a file here.

mod dart;
mod go;
mod included;
mod python;
mod qualified;
mod rust;
mod script;
mod sources;

use std::path::Path;

use super::paths::name_of;
use crate::syntax::{ImportStyle, Language};
use sources::Sources;

/// Whether a change to this file can change what other files' imports mean.
pub fn is_manifest(path: &str) -> bool {
    let name = name_of(path);
    let manifests = [
        "package.json",
        "jsconfig.json",
        "go.mod",
        "Cargo.toml",
        "composer.json",
        "pubspec.yaml",
    ];
    manifests.contains(&name) || name.starts_with("tsconfig")
}

/// Files are named by their position in the list that it was made from. Manifests are read when first needed.
pub struct Resolver<'a> {
    sources: Sources<'a>,
    dart: dart::Packages,
    go: go::Modules,
    qualified: qualified::Namespaces,
    rust: rust::Crates,
    script: script::Packages,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Path, paths: &'a [&'a str]) -> Self {
        Self {
            sources: Sources::new(root, paths),
            dart: dart::Packages::default(),
            go: go::Modules::default(),
            qualified: qualified::Namespaces::default(),
            rust: rust::Crates::default(),
            script: script::Packages::default(),
        }
    }

    /// The file that one module's name leads to, as a reader gave it in a `Term::Module`.
    pub fn module(&self, from: &str, written: &str) -> Option<usize> {
        match Language::of_indexed(from)?.imports {
            ImportStyle::Python => python::module(&self.sources, from, written),
            ImportStyle::Rust => self.rust.module(&self.sources, from, written),
            ImportStyle::Script => self.script.resolve(&self.sources, from, written),
            _ => self.resolve(from, written).first().copied(),
        }
    }

    /// The folder that a Go import means.
    pub fn folder(&self, written: &str) -> Option<String> {
        self.go.folder_of(&self.sources, written)
    }

    /// `imports` has one import a line.
    pub fn resolve(&self, from: &str, imports: &str) -> Vec<usize> {
        let Some(language) = Language::of_indexed(from) else {
            return Vec::new();
        };
        let sources = &self.sources;
        let mut targets = Vec::new();
        for import in imports.lines() {
            match language.imports {
                ImportStyle::Script => targets.extend(self.script.resolve(sources, from, import)),
                ImportStyle::Python => targets.extend(python::resolve(sources, from, import)),
                ImportStyle::Dart => targets.extend(self.dart.resolve(sources, from, import)),
                ImportStyle::Go => targets.extend(self.go.resolve(sources, from, import)),
                ImportStyle::Rust => targets.extend(self.rust.resolve(sources, from, import)),
                ImportStyle::Path => targets.extend(included::resolve(sources, from, import)),
                ImportStyle::Qualified => targets.extend(self.qualified.resolve(sources, from, import)),
            }
        }
        targets.retain(|&target| sources.path(target) != from);
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A project of empty `sources` and of `manifests` with their texts.
    struct Tree {
        root: tempfile::TempDir,
        paths: Vec<&'static str>,
    }

    impl Tree {
        fn new(sources: &[&'static str], manifests: &[(&'static str, &str)]) -> Self {
            let root = tempfile::tempdir().unwrap();
            let mut paths = sources.to_vec();
            for (path, text) in manifests {
                let file = root.path().join(path);
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, text).unwrap();
                paths.push(path);
            }
            Self { root, paths }
        }

        #[track_caller]
        fn check(&self, from: &str, import: &str, expected: &[&str]) {
            let targets = Resolver::new(self.root.path(), &self.paths).resolve(from, import);
            let found: Vec<&str> = targets.into_iter().map(|at| self.paths[at]).collect();
            assert_eq!(found, expected, "{import}");
        }
    }

    #[test]
    fn a_script_import_goes_by_path_alias_or_workspace_package() {
        let tree = Tree::new(
            &["app/a.ts", "app/lib/index.ts", "ui/src/index.ts", "ui/src/parts/b.tsx"],
            &[
                (
                    "base.json",
                    r#"{"compilerOptions": {"paths": {"@/*": ["app/*"]}}, /* why */}"#,
                ),
                ("app/tsconfig.json", r#"{"extends": "../base"}"#),
                (
                    "ui/package.json",
                    r##"{"name": "@x/ui", "main": "dist/i.js", "exports": {"./*": {"import": "./src/parts/*.js"}},
                         "imports": {"#b": "./src/parts/b.tsx"}}"##,
                ),
            ],
        );
        tree.check("app/main.ts", "./a.js", &["app/a.ts"]);
        tree.check("app/main.ts", "@/lib", &["app/lib/index.ts"]);
        tree.check("app/main.ts", "@x/ui", &["ui/src/index.ts"]);
        tree.check("app/main.ts", "@x/ui/b", &["ui/src/parts/b.tsx"]);
        tree.check("ui/src/index.ts", "#b", &["ui/src/parts/b.tsx"]);
        tree.check("app/main.ts", "react", &[]);
    }

    #[test]
    fn an_absolute_python_import_starts_outside_every_package() {
        let tree = Tree::new(&["src/p/__init__.py", "src/p/json.py", "src/p/q/r.py"], &[]);
        tree.check(
            "src/p/q/r.py",
            "from .. import json, name",
            &["src/p/__init__.py", "src/p/json.py"],
        );
        tree.check("main.py", "import p.json as j", &["src/p/json.py"]);
        tree.check("src/p/q/r.py", "import json", &[]);
    }

    #[test]
    fn a_go_import_means_a_folder_of_its_module_without_its_tests() {
        let tree = Tree::new(
            &["db/a.go", "db/a_test.go", "old/db/b.go"],
            &[("go.mod", "module x.io/m\n")],
        );
        tree.check("old/main.go", "x.io/m/db", &["db/a.go"]);
        tree.check("old/main.go", "y.io/db", &[]);
    }

    #[test]
    fn a_rust_path_leads_to_the_deepest_module_that_has_a_file() {
        let tree = Tree::new(
            &["src/lib.rs", "src/a/mod.rs", "src/a/b.rs", "wire/src/lib.rs"],
            &[("wire/Cargo.toml", "[package]\nname = \"my-wire\"\n")],
        );
        tree.check(
            "src/c.rs",
            "crate::{Root, a::{self, b::B as C}}",
            &["src/lib.rs", "src/a/mod.rs", "src/a/b.rs"],
        );
        tree.check("src/a/b.rs", "super::A", &["src/a/mod.rs"]);
        tree.check("src/a/mod.rs", "b", &["src/a/b.rs"]);
        tree.check("src/c.rs", "my_wire::Frame", &["wire/src/lib.rs"]);
        tree.check("src/c.rs", "std::io", &[]);
    }

    #[test]
    fn a_dart_import_goes_by_path_or_by_the_name_in_a_pubspec() {
        let tree = Tree::new(
            &["app/lib/a.dart", "app/lib/src/b.dart"],
            &[("app/pubspec.yaml", "\u{feff}name: shop\r\n")],
        );
        tree.check("app/lib/src/b.dart", "../a.dart", &["app/lib/a.dart"]);
        tree.check("test/t.dart", "package:shop/src/b.dart", &["app/lib/src/b.dart"]);
        tree.check("app/lib/c.dart", "package:other/a.dart\ndart:io", &[]);
    }

    #[test]
    fn kotlin_and_java_import_each_other_and_kotlin_imports_functions() {
        let tree = Tree::new(&["src/a/B.java", "src/a/C.kt", "src/text/Dates.kt"], &[]);
        tree.check("src/M.kt", "a.B\na.C.Inner", &["src/a/B.java", "src/a/C.kt"]);
        tree.check("src/M.java", "a.C", &["src/a/C.kt"]);
        tree.check("src/M.kt", "src.text.format", &["src/text/Dates.kt"]);
        tree.check("src/M.kt", "kotlin.text.format", &[]);
    }

    #[test]
    fn components_and_shell_scripts_import_by_path() {
        let tree = Tree::new(&["ui/A.vue", "src/lib/B.svelte", "bin/lib/log.sh"], &[]);
        tree.check("ui/Page.vue", "./A.vue", &["ui/A.vue"]);
        tree.check("ui/main.js", "./A", &["ui/A.vue"]);
        tree.check("src/routes/+page.svelte", "$lib/B.svelte", &["src/lib/B.svelte"]);
        tree.check("bin/run.sh", "lib/log.sh", &["bin/lib/log.sh"]);
    }

    #[test]
    fn a_bare_library_name_is_looked_for_only_in_library_folders() {
        let tree = Tree::new(&["include/x.h", "port/time.h", "lib/money.rb", "app/json.rb"], &[]);
        tree.check("src/a.c", "<x.h>\n<time.h>", &["include/x.h"]);
        tree.check("src/a.c", "time.h", &["port/time.h"]);
        tree.check("bin/a.rb", "money\njson", &["lib/money.rb"]);
    }

    #[test]
    fn a_qualified_name_is_a_class_a_member_or_a_namespace() {
        let tree = Tree::new(
            &[
                "java/a/B.java",
                "java/a/C.java",
                "src/Mail.php",
                "Models/User.cs",
                "Text/Fmt.cs",
            ],
            &[("composer.json", r#"{"autoload": {"psr-4": {"App\\": "src/"}}}"#)],
        );
        tree.check("java/M.java", "a.B.member", &["java/a/B.java"]);
        tree.check("java/M.java", "a", &["java/a/B.java", "java/a/C.java"]);
        tree.check("index.php", r"\App\Mail", &["src/Mail.php"]);
        tree.check("Main.cs", "Shop.Models\nSystem.Text", &["Models/User.cs"]);
    }
}
