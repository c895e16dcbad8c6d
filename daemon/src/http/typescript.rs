//! Keeps `web/src/api.gen.ts` equal to the Rust types and the table of routes.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::routes::{self, Handler, Input, Output, Table};

struct Source {
    config: Config,
    types: BTreeMap<String, String>,
    reads: String,
    acts: String,
}

impl TypeVisitor for Source {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_some() {
            let declaration = T::decl(&self.config);
            match self.types.insert(T::ident(&self.config), declaration.clone()) {
                Some(known) => assert_eq!(known, declaration, "two types share a name"),
                None => T::visit_dependencies(self),
            }
        }
    }
}

impl Source {
    fn route<I: Input, O: Output>(&mut self, name: &str) -> String {
        self.visit::<I>();
        self.visit::<O>();
        format!("  {name:?}: [{}, {}];\n", I::name(&self.config), O::name(&self.config))
    }
}

impl Table for Source {
    fn read<I: Input, O: Output>(&mut self, name: &str, _: Handler<I, O>) {
        let line = self.route::<I, O>(name);
        self.reads += &line;
    }

    fn act<I: Input, O: Output>(&mut self, name: &str, _: Handler<I, O>) {
        let line = self.route::<I, O>(name);
        self.acts += &line;
    }
}

/// On one line, and without its comments.
fn export(declaration: &str) -> String {
    let bare = crate::text::regex!(r"(?s)/\*\*.*?\*/").replace_all(declaration, "");
    format!("export {}\n", crate::text::one_line(&bare))
}

#[test]
fn the_generated_types_are_current() {
    let mut source = Source {
        config: Config::new().with_large_int("number"),
        types: BTreeMap::new(),
        reads: String::new(),
        acts: String::new(),
    };
    routes::each(&mut source);
    source.visit::<super::sources::Topic>();
    let types: String = source.types.values().map(|declaration| export(declaration)).collect();
    let text = format!(
        "// Generated from daemon/src/http by `UPDATE_SNAPSHOTS=1 cargo test`.\n\n{types}\n\
         export interface Reads {{\n{}}}\n\nexport interface Acts {{\n{}}}\n",
        source.reads, source.acts
    );
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/src/api.gen.ts");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        text,
        "run the tests with UPDATE_SNAPSHOTS=1"
    );
}
