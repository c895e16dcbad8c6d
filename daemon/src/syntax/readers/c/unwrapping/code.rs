//! The macros in a function's body that are statements without a semicolon, or that open a loop.

use std::ops::Range;

use super::heading::Code;
use super::words;
use crate::syntax::readers::preprocessor::Draft;

pub fn unwrap<'t>(code: &Code<'_, 't>, body: Range<usize>, draft: &mut Draft<'t>) {
    let mut statement = body.start;
    for position in body {
        if matches!(code.text(position), ";" | "{" | "}" | "else") {
            statement = position + 1;
        } else if code.text(position) == "if" && code.is_word(position + 1) && code.text(position + 2) == "(" {
            // As in `if unlikely(failed)`.
            draft.hide(&code.tokens[position + 1..position + 2]);
        } else if position == statement && code.is_word(position) && !words::is_keyword(code.text(position)) {
            statement = leading_macro(code, position, draft).unwrap_or(statement);
        }
    }
}

/// Where the next statement starts, if this one is a macro.
fn leading_macro<'t>(code: &Code<'_, 't>, position: usize, draft: &mut Draft<'t>) -> Option<usize> {
    let word = code.text(position);
    let has_arguments = code.text(position + 1) == "(";
    let next = code.after(position + usize::from(has_arguments));
    let opens_a_block = code.text(next) == "{";
    if has_arguments {
        // A semicolon makes it a call, whose arguments are still read in their scope.
        let ends_here = opens_a_block || (code.is_word(next) && code.starts_a_line(next));
        let gap = code.tokens.get(next)?.start - 1;
        return (ends_here && draft.write(gap, ";")).then_some(next);
    }
    let is_qts_emit = matches!(word, "emit" | "Q_EMIT") && code.is_word(next);
    let stands_alone = words::looks_like_a_macro(word) && code.is_word(next) && code.starts_a_line(next);
    if is_qts_emit || stands_alone {
        draft.hide(&code.tokens[position..next]);
        return Some(next);
    }
    None
}
