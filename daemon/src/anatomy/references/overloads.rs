//! Telling functions of one name apart by how many arguments a call has.

use super::file::{Definition, File};
use crate::syntax::facts::UNCOUNTED;

/// Whether several functions of one name are different functions, and not the signatures of one.
pub fn exist_in(file: &File) -> bool {
    matches!(file.language.family, "jvm" | "c" | "csharp" | "swift")
}

pub fn parameter_count(function: &Definition) -> usize {
    function.symbol().parameter_names().count()
}

/// Whether a member of a subtype hides one of its base.
pub fn overrides(nearer: &Definition, inherited: &Definition) -> bool {
    let are_alike = nearer.kind().is_callable() == inherited.kind().is_callable();
    are_alike && parameter_count(nearer) == parameter_count(inherited)
}

/// False only where the language would refuse a call with so many arguments.
pub fn may_take(function: &Definition, arguments: usize) -> bool {
    let (file, signature) = (&function.file, &function.symbol().signature);
    let parameters = parameter_count(function);
    if !function.kind().is_callable() || arguments == parameters || arguments == usize::from(UNCOUNTED) {
        return true;
    }
    let is_cut_short = signature.ends_with('…') || signature.matches('(').count() != signature.matches(')').count();
    let is_variadic = ["...", "params ", "vararg "]
        .iter()
        .any(|mark| signature.contains(mark));
    match file.language.name {
        "java" => (is_variadic || is_cut_short) && arguments + 1 >= parameters,
        // One call may give all the arguments of another.
        "go" => is_variadic || is_cut_short || (arguments == 1 && parameters > 1),
        // `Type::method(receiver)`.
        "rust" => arguments == parameters + 1,
        _ if exist_in(file) => {
            let may_leave_some_out = signature.contains('=') || signature.contains("(this ") || file.is_in("c");
            is_variadic || is_cut_short || (arguments < parameters && may_leave_some_out)
        }
        _ => true,
    }
}

/// Those of the namesakes that a call may mean. A call that fits none may mean any.
pub fn fitting(namesakes: &[Definition], arguments: Option<u8>) -> Vec<&Definition> {
    let Some(arguments) = arguments.map(usize::from).filter(|_| namesakes.len() > 1) else {
        return namesakes.iter().collect();
    };
    let takes_exactly = |it: &&Definition| exist_in(&it.file) && parameter_count(it) == arguments;
    let mut fitting: Vec<&Definition> = namesakes.iter().filter(|it| may_take(it, arguments)).collect();
    // A C++ body does not repeat the defaults of its declaration, so any longer list would fit.
    if namesakes[0].file.is_in("c") && fitting.iter().any(takes_exactly) {
        fitting.retain(takes_exactly);
    }
    if fitting.is_empty() {
        namesakes.iter().collect()
    } else {
        fitting
    }
}
