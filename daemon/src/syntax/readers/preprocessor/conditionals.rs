//! Takes the directives out of a file. Of an `#if`, every branch stays if each is whole, and else only the first.

use super::draft::Draft;
use super::tokens::{Sort, Token, tokens};

pub struct Directive<'t> {
    pub whole: Token<'t>,
    /// Such as `define`.
    pub name: &'t str,
    pub arguments: Vec<Token<'t>>,
}

impl<'t> Directive<'t> {
    fn of(whole: Token<'t>) -> Self {
        let mut arguments = tokens(&whole.text[1..], whole.start + 1, whole.line);
        let name = if arguments.is_empty() {
            ""
        } else {
            arguments.remove(0).text
        };
        Self { whole, name, arguments }
    }

    fn is_never_taken(&self) -> bool {
        matches!(self.name, "if" | "elif")
            && matches!(&self.arguments[..], [only] if matches!(only.text, "0" | "false"))
    }
}

struct Branch {
    /// Its position among the tokens that are kept.
    start: usize,
    is_never_taken: bool,
}

/// Gives the tokens that stay, and the directives that are not switched off for good.
pub fn without_directives<'t>(text: &'t str, draft: &mut Draft<'t>) -> (Vec<Token<'t>>, Vec<Directive<'t>>) {
    let mut code = Vec::new();
    let mut directives = Vec::new();
    // The branches so far of each `#if` around this point.
    let mut open: Vec<Vec<Branch>> = Vec::new();
    let mut switched_off = 0;
    for token in tokens(text, 0, 1) {
        if token.sort != Sort::Directive {
            if switched_off > 0 {
                draft.erase(&[token]);
            } else {
                code.push(token);
            }
            continue;
        }
        draft.erase(&[token]);
        let directive = Directive::of(token);
        let ends_a_branch = matches!(directive.name, "elif" | "elifdef" | "elifndef" | "else" | "endif");
        if ends_a_branch && let Some(branch) = open.last().and_then(|branches| branches.last()) {
            switched_off -= usize::from(branch.is_never_taken);
        }
        if matches!(directive.name, "if" | "ifdef" | "ifndef") {
            open.push(Vec::new());
        }
        if directive.name == "endif" {
            choose(&open.pop().unwrap_or_default(), &mut code, draft);
        } else if let Some(branches) = open.last_mut().filter(|open| ends_a_branch || open.is_empty()) {
            switched_off += usize::from(directive.is_never_taken());
            branches.push(Branch {
                start: code.len(),
                is_never_taken: directive.is_never_taken(),
            });
        }
        if switched_off == 0 {
            directives.push(directive);
        }
    }
    (code, directives)
}

fn choose<'t>(branches: &[Branch], code: &mut Vec<Token<'t>>, draft: &mut Draft<'t>) {
    let mut bounds: Vec<usize> = branches.iter().map(|branch| branch.start).collect();
    bounds.push(code.len());
    // Empty branches do not count.
    bounds.dedup();
    if bounds.len() > 2 && !bounds.windows(2).all(|pair| is_whole(&code[pair[0]..pair[1]])) {
        draft.hide(&code[bounds[1]..]);
        code.truncate(bounds[1]);
    }
}

/// Whether another such branch can follow this one and still be code.
fn is_whole(branch: &[Token]) -> bool {
    let mut depth = 0;
    for token in branch {
        match token.text {
            "(" | "{" | "[" => depth += 1,
            ")" | "}" | "]" if depth == 0 => return false,
            ")" | "}" | "]" => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && branch.last().is_some_and(|last| matches!(last.text, ";" | "}" | ","))
}
