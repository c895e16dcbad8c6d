//! The state of the walk, which rule reads which node, and the expressions.

use foldhash::HashMap;

use crate::syntax::collector::Collector;
use crate::syntax::facts::{SymbolId, Term, TermId};
use crate::syntax::readers::returns::Returns;
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// Each gives the same elements as its first argument.
const REORDERING: &[&str] = &["list", "tuple", "set", "sorted", "reversed", "iter"];

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    /// `None` in the body of a module or a class, where variables are definitions.
    pub function: Option<Function>,
    /// By holder and name. A member that is declared further down has no symbol yet.
    pub defined: HashMap<(Option<SymbolId>, String), Option<SymbolId>>,
}

#[derive(Default)]
pub struct Function {
    /// Of a method: the name of its first parameter, and its class.
    pub receiver: Option<(String, SymbolId)>,
    pub globals: Vec<String>,
    pub returns: Returns,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "identifier" => self.out.use_name(node),
            "attribute" | "dotted_name" | "member_type" => self.dotted(node),
            "call" => self.call(node),
            "string" | "concatenated_string" | "integer" | "float" | "true" | "false" => {
                self.read_children(node);
                TermId::BUILT_IN
            }
            "none" => TermId::NOTHING,
            "await" | "parenthesized_expression" => self.read_children(node),
            "list" | "set" | "dictionary" | "tuple" => {
                self.read_children(node);
                self.out.term(Term::Holder(TermId::UNKNOWN))
            }
            "subscript" => {
                let holder = self.read_field(node, "value");
                for index in node.fields("subscript") {
                    self.read(index);
                }
                self.out.term(Term::Content(holder))
            }
            "boolean_operator" | "conditional_expression" => self.choice(node),
            "assignment" => self.assignment(node),
            "named_expression" => self.named_expression(node),
            "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
                self.comprehension(node)
            }
            "type" => self.annotation(node),
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }
}

impl<'c, 't> Reader<'c, 't> {
    pub fn new(out: &'c mut Collector<'t>) -> Self {
        Self {
            out,
            function: None,
            defined: HashMap::default(),
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "function_definition" => self.function_definition(node, None),
            "class_definition" => self.class_definition(node),
            "decorated_definition" => self.decorated(node),
            "type_alias_statement" => self.type_alias(node),
            "lambda" => self.lambda(node),
            "return_statement" => self.return_statement(node),
            "keyword_argument" => _ = self.read_field(node, "value"),
            "for_statement" | "for_in_clause" => self.for_each(node),
            "with_item" | "except_clause" => self.with_a_name(node),
            "case_pattern" | "keyword_pattern" | "splat_pattern" => self.case_pattern(node),
            "global_statement" => self.globals(node),
            "import_statement" | "import_from_statement" => self.import(node),
            "future_import_statement" | "nonlocal_statement" => {}
            _ => _ = self.read_children(node),
        }
    }

    fn dotted(&mut self, node: Node) -> TermId {
        let mut parts = node.children();
        let mut term = parts.next().map_or(TermId::UNKNOWN, |first| self.read(first));
        for name in parts.filter(|part| part.kind() == "identifier") {
            if name.text() != "__class__" {
                term = self.out.use_member(term, name);
            }
        }
        term
    }

    fn call(&mut self, node: Node) -> TermId {
        let (Some(callee), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return TermId::UNKNOWN;
        };
        let called = self.read(callee);
        let result = self.out.call(called, list.children().count());
        if list.kind() != "argument_list" {
            self.read(list);
            return result;
        }
        let name = callee.field("attribute").unwrap_or(callee).text();
        let makes_an_object = name.starts_with(char::is_uppercase) || matches!(name, "cls" | "replace");
        let mut first = None;
        for argument in list.children() {
            if let Some(keyword) = argument.field("name").filter(|_| makes_an_object) {
                let object = self.out.term(Term::Literal);
                self.out.use_member(object, keyword);
            }
            let is_the_type_cast_to = name == "cast" && first.is_none();
            let term = if is_the_type_cast_to {
                self.annotation(argument)
            } else {
                self.read(argument)
            };
            if let (Some(tested), "isinstance", Some(_)) = (list.first(), name, first) {
                self.out.note_type_test(tested.text(), term);
            }
            first.get_or_insert(term);
        }
        let first = first.unwrap_or(TermId::UNKNOWN);
        match callee.text() {
            "super" => {
                let class = self.out.enclosing(|symbol| symbol.kind == Kind::Class);
                let class = self.out.term_of(class);
                self.out.term(Term::Super(class))
            }
            "type" | "copy.copy" | "copy.deepcopy" => first,
            "next" => self.out.term(Term::Content(first)),
            builtin if REORDERING.contains(&builtin) => {
                let content = self.out.term(Term::Content(first));
                self.out.term(Term::Holder(content))
            }
            _ if name == "cast" => self.out.instance(first),
            _ => result,
        }
    }

    /// `a or b` and `a if c else b` .
    fn choice(&mut self, node: Node) -> TermId {
        let mut chosen = TermId::NOTHING;
        for (position, child) in node.children().enumerate() {
            let term = self.read(child);
            let is_condition = match node.kind() {
                "conditional_expression" => position == 1,
                _ => position == 0 && node.has_keyword("and"),
            };
            if !is_condition {
                chosen = self.out.either(chosen, term);
            }
        }
        chosen
    }

    fn return_statement(&mut self, node: Node) {
        let Some(value) = node.first().filter(|value| value.kind() != "none") else {
            return;
        };
        let term = self.read(value);
        if let Some(function) = &mut self.function {
            function.returns.add(term);
        }
    }
}
