//! A syntax tree in one flat list. It is copied out of tree-sitter in a single pass, and is then cheap to move about in.

use std::ops::Range;

use tree_sitter::TreeCursor;

use super::limit::TimeLimit;
use super::parser;

/// Readers recurse, so below this depth only the leaves are kept.
const DEEPEST: usize = 160;

/// A tree-sitter grammar, with its names looked up once.
pub struct Grammar {
    language: tree_sitter::Language,
    /// By kind id.
    kinds: Vec<KindOfNode>,
    /// By field id. The first is empty.
    fields: Vec<String>,
}

struct KindOfNode {
    name: String,
    part: Part,
    /// It belongs to the definition below it, as a decorator does.
    is_attribute: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Named,
    Keyword,
    Punctuation,
    Comment,
}

impl Grammar {
    pub fn new(language: tree_sitter::Language) -> Self {
        let kind = |id: usize| KindOfNode::of(&language, id as u16);
        let field = |id: usize| language.field_name_for_id(id as u16).unwrap_or("").to_owned();
        Self {
            kinds: (0..language.node_kind_count()).map(kind).collect(),
            fields: (0..=language.field_count()).map(field).collect(),
            language,
        }
    }
}

impl KindOfNode {
    fn of(language: &tree_sitter::Language, id: u16) -> Self {
        let name = language.node_kind_for_id(id).unwrap_or("");
        let part = if name.ends_with("comment") {
            Part::Comment
        } else if language.node_kind_is_named(id) {
            Part::Named
        } else if name.ends_with(|last: char| last.is_ascii_alphanumeric()) {
            Part::Keyword
        } else {
            Part::Punctuation
        };
        Self {
            name: name.to_owned(),
            part,
            is_attribute: matches!(name, "decorator" | "attribute_item" | "annotation" | "attribute_list"),
        }
    }
}

/// A stretch of a file. Lines count from 1, and both are included.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub bytes: Range<usize>,
    pub first_line: usize,
    pub last_line: usize,
}

impl Span {
    pub fn whole(text: &str) -> Self {
        Self {
            bytes: 0..text.len(),
            first_line: 1,
            last_line: text.lines().count().max(1),
        }
    }

    /// From the start of this to the end of `last`.
    pub fn through(&self, last: &Span) -> Self {
        Self {
            bytes: self.bytes.start..last.bytes.end,
            first_line: self.first_line,
            last_line: last.last_line,
        }
    }

    fn of(node: &tree_sitter::Node) -> Self {
        let first_row = node.start_position().row;
        let end = node.end_position();
        let ends_with_its_newline = end.column == 0 && end.row > first_row;
        Self {
            bytes: node.byte_range(),
            first_line: first_row + 1,
            last_line: if ends_with_its_newline { end.row } else { end.row + 1 },
        }
    }
}

/// It holds named nodes and keywords, and no punctuation.
pub struct Tree<'a> {
    grammar: &'a Grammar,
    /// The whole file, even where only a part of it was parsed.
    text: &'a str,
    /// Each comes before those that it holds.
    nodes: Vec<Stored>,
    /// The comments and attributes, in order.
    pub(super) preambles: Vec<Span>,
}

struct Stored {
    kind: u16,
    field: u16,
    is_keyword: bool,
    /// The position of the first node that this one does not hold.
    after: u32,
    span: Span,
}

impl<'a> Tree<'a> {
    /// `None` if the parse was still running at `deadline`.
    pub fn parse(grammar: &'a Grammar, text: &'a str, part: &Span, deadline: TimeLimit) -> Option<Self> {
        let parsed = parser::parse_part(&grammar.language, text, &part.bytes, part.first_line, deadline)?;
        let mut tree = Self {
            grammar,
            text,
            nodes: Vec::with_capacity(parsed.root_node().descendant_count()),
            preambles: Vec::new(),
        };
        tree.copy(&mut parsed.walk());
        Some(tree)
    }

    fn copy(&mut self, cursor: &mut TreeCursor) {
        // For each node above the cursor, its position if it was kept.
        let mut open: Vec<Option<usize>> = Vec::new();
        loop {
            let node = cursor.node();
            let kind = self.grammar.kinds.get(usize::from(node.kind_id()));
            // An error has no place in the grammar's list.
            let part = kind.map_or(Part::Named, |kind| kind.part);
            if part == Part::Comment || kind.is_some_and(|kind| kind.is_attribute) {
                self.preambles.push(Span::of(&node));
            }
            if matches!(part, Part::Named | Part::Keyword) {
                let has_children = node.child_count() > 0;
                let is_kept = open.len() < DEEPEST || !has_children;
                let position = is_kept.then(|| self.push(cursor, &node, part));
                if has_children && cursor.goto_first_child() {
                    open.push(position);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(position) = open.pop() else { return };
                cursor.goto_parent();
                if let Some(position) = position {
                    self.nodes[position].after = self.nodes.len() as u32;
                }
            }
        }
    }

    fn push(&mut self, cursor: &TreeCursor, node: &tree_sitter::Node, part: Part) -> usize {
        let position = self.nodes.len();
        let is_keyword = part == Part::Keyword;
        let field = if is_keyword { None } else { cursor.field_id() };
        self.nodes.push(Stored {
            kind: node.kind_id(),
            field: field.map_or(0, |id| id.get()),
            is_keyword,
            after: position as u32 + 1,
            span: Span::of(node),
        });
        position
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            tree: self,
            position: 0,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree<'a>,
    position: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl<'a> Node<'a> {
    fn stored(self) -> &'a Stored {
        &self.tree.nodes[self.position as usize]
    }

    pub fn kind(self) -> &'a str {
        let kind = self.tree.grammar.kinds.get(usize::from(self.stored().kind));
        kind.map_or("ERROR", |kind| &kind.name)
    }

    /// The field that this fills in its parent, or "".
    pub fn role(self) -> &'a str {
        &self.tree.grammar.fields[usize::from(self.stored().field)]
    }

    pub fn span(self) -> &'a Span {
        &self.stored().span
    }

    pub fn line(self) -> usize {
        self.span().first_line
    }

    pub fn text(self) -> &'a str {
        self.tree.text.get(self.span().bytes.clone()).unwrap_or("")
    }

    /// The file up to this node, without the white space at its end. It shows the punctuation before the node.
    pub fn text_before(self) -> &'a str {
        self.tree.text.get(..self.span().bytes.start).unwrap_or("").trim_end()
    }

    /// The file from the end of this node, without the white space at its start.
    pub fn text_after(self) -> &'a str {
        self.tree.text.get(self.span().bytes.end..).unwrap_or("").trim_start()
    }

    /// Keywords too, whose kind is their text.
    pub fn children_and_keywords(self) -> impl Iterator<Item = Node<'a>> {
        let end = self.stored().after;
        let mut position = self.position + 1;
        std::iter::from_fn(move || {
            let child = (position < end).then_some(Node { position, ..self })?;
            position = child.stored().after;
            Some(child)
        })
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.children_and_keywords().filter(|child| !child.stored().is_keyword)
    }

    pub fn first(self) -> Option<Node<'a>> {
        self.children().next()
    }

    pub fn field(self, role: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.role() == role)
    }

    pub fn fields(self, role: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn has_keyword(self, keyword: &str) -> bool {
        let mut children = self.children_and_keywords();
        children.any(|child| child.stored().is_keyword && child.kind() == keyword)
    }
}
