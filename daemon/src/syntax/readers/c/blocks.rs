//! The body of each function is parsed by itself, so that a macro which baffles the grammar spoils nothing after it.

use super::reader::Reader;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn block(&mut self, node: Node) {
        let outer = std::mem::replace(&mut self.is_in_a_function, true);
        let scope = self.out.enter(None);
        let start = node.span().bytes.start;
        let found = self.file.blocks.binary_search_by_key(&start, |block| block.bytes.start);
        match found.ok().filter(|position| !self.file.were_read[*position].get()) {
            Some(position) => self.parse_block(position),
            None => _ = self.read_children(node),
        }
        self.out.leave(scope);
        self.is_in_a_function = outer;
    }

    /// Those whose headings the grammar made nothing of.
    pub fn read_remaining_blocks(&mut self) {
        for position in 0..self.file.blocks.len() {
            if !self.file.were_read[position].get() {
                let scope = self.out.enter(None);
                self.parse_block(position);
                self.out.leave(scope);
            }
        }
    }

    fn parse_block(&mut self, position: usize) {
        let (file, class, directives) = (self.file, self.class, &mut self.directives);
        file.were_read[position].set(true);
        self.out
            .parse_as(file.text, file.grammar, &file.blocks[position], |out, unit| {
                let mut reader = Reader::new(out, file, directives);
                (reader.class, reader.is_in_a_function) = (class, true);
                reader.read_children(unit);
                let count_read = directives.len() - reader.directives.len();
                *directives = &directives[count_read..];
            });
    }
}
