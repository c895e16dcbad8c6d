//! `import`, `export`, `part` and `part of`.

use super::reader::Reader;
use crate::syntax::facts::Reach;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn directive(&mut self, node: Node) {
        let Some(uri) = node.field("uri").or_else(|| node.child_of_kind("uri")) else {
            return;
        };
        // Of `'a.dart' if (dart.library.io) 'b.dart'`, the first counts.
        let written = uri.child_of_kind("uri").unwrap_or(uri).text().trim_matches(['"', '\'']);
        self.out.import(written);
        let module = self.out.module(written);
        let reach = match node.kind() {
            "library_export" => Reach::Outside,
            "part_directive" => Reach::Both,
            _ => Reach::Inside,
        };
        let prefix = node.field("alias");
        let mut shows_only_some = false;
        for combinator in node.children().filter(|child| child.kind() == "combinator") {
            let is_shown = combinator.has_keyword("show");
            shows_only_some |= is_shown;
            for name in combinator.children() {
                let member = self.out.use_member(module, name);
                if is_shown && prefix.is_none() {
                    self.out.alias(name.text(), member, reach);
                }
            }
        }
        if let Some(prefix) = prefix {
            self.out.alias(prefix.text(), module, reach);
        } else if !shows_only_some {
            self.out.alias_every_member(module, reach);
        }
    }
}
