//! Vue and Svelte. A file is one component: scripts in JavaScript or TypeScript, and a template that uses them.

mod markup;
mod properties;
mod template;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::ecmascript;
use super::lines::Lines;
use crate::syntax::collector::{Collector, Definition, Outline};
use crate::syntax::facts::Reach;
use crate::syntax::languages::Language;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Span;
use crate::text::regex;
use markup::{Flavour, Markup, Piece, Tag};
use template::{Template, pascal_case};

const DEFAULT: &str = "default";
const RUNES: [&str; 7] = [
    "$state",
    "$derived",
    "$effect",
    "$props",
    "$bindable",
    "$inspect",
    "$host",
];

pub fn read_file(out: &mut Collector, language: &Language) {
    let text = out.text();
    let flavour = if language.name == "vue" {
        Flavour::Vue
    } else {
        Flavour::Svelte
    };
    let lines = Lines::of(text);
    define_component(out);
    let pieces: Vec<Piece> = Markup::new(text, flavour).collect();
    for piece in &pieces {
        if let Piece::Script { tag, code } = piece
            && let Some(language) = language_of(text, tag)
        {
            ecmascript::read_part(out, language, &lines.span(code.clone()), |out, program| {
                if flavour == Flavour::Vue {
                    properties::define_all(out, program);
                }
            });
        }
    }
    match flavour {
        Flavour::Vue => properties::alias_for_template(out),
        Flavour::Svelte => alias_stores(out),
    }
    if let Some(language) = Language::of(".ts") {
        let template = Template {
            out,
            lines: &lines,
            flavour,
            language,
            open: Vec::new(),
        };
        template.read(pieces);
    }
}

/// It is the file's default export. It does not hold the script's definitions, which are the module's.
fn define_component(out: &mut Collector) {
    let whole = Span::whole(out.text());
    let component = out.define(Definition {
        kind: Kind::Component,
        name: DEFAULT,
        name_at: whole.clone(),
        whole,
        body_start: Some(0),
        owner: "",
    });
    let component = out.term_of(component);
    out.alias(DEFAULT, component, Reach::Outside);
}

/// In Svelte, `$count` is the value of the store `count`.
fn alias_stores(out: &mut Collector) {
    let written = regex!(r"\$[A-Za-z_]\w*").find_iter(out.text());
    let stores: BTreeSet<&str> = written.map(|found| found.as_str()).collect();
    for store in stores.into_iter().filter(|name| !RUNES.contains(name)) {
        let target = out.name(&store[1..]);
        out.alias(store, target, Reach::Inside);
    }
}

/// `None` for a script in any other language, or of data.
fn language_of(text: &str, script: &Tag) -> Option<&'static Language> {
    let value_of = |name: &str| {
        let attribute = script.attributes.iter().find(|attribute| attribute.name == name)?;
        Some(&text[attribute.value.clone()?])
    };
    let written = value_of("lang").or_else(|| value_of("type")).unwrap_or("js");
    match written.rsplit('/').next()? {
        "ts" | "typescript" => Language::of(".ts"),
        "tsx" => Language::of(".tsx"),
        "js" | "jsx" | "javascript" | "module" | "babel" => Language::of(".js"),
        _ => None,
    }
}

impl Outline {
    /// The end of a path, on which an outline may depend: the file's name, and the folder of a component's index.
    pub fn naming_part(path: &str) -> &str {
        let is_component = Language::of(path).is_some_and(|language| matches!(language.name, "vue" | "svelte"));
        let mut starts = path.rmatch_indices('/').map(|(at, _)| at + 1);
        let name = &path[starts.next().unwrap_or(0)..];
        if is_component && name.starts_with("index.") {
            return &path[starts.next().unwrap_or(0)..];
        }
        name
    }

    /// A component is named after its file, or after the folder of which it is the index.
    pub fn named_after(mut self, path: &str) -> Self {
        if let Some(component) = self.symbols.first_mut().filter(|first| first.kind == Kind::Component) {
            let part = Self::naming_part(path);
            let name = part
                .split_once('/')
                .or_else(|| part.split_once('.'))
                .map_or(part, |(name, _)| name);
            if !name.is_empty() {
                component.name = pascal_case(name);
            }
            component.signature = format!("<{}>", component.name);
        }
        self
    }
}
