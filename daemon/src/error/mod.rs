//! Errors that say whose move it is and what to do, and warnings for errors that work goes on after.

use std::fmt;

/// What went wrong, by who can mend it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The command or request asked for something that cannot be done.
    Usage,
    /// A file that a person keeps is not as it has to be.
    Config,
    /// The machine is in the way: a permission, a full disk, a missing program, a daemon that is away.
    Environment,
    /// A fault of wolfd's own.
    Internal,
}

/// It travels inside an [`anyhow::Error`], as the error itself or as the context of its cause.
#[derive(Debug)]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    /// A sentence that says what to do about it.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hint: None,
        }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message)
    }

    pub fn config(message: impl Into<String>) -> Self {
        Self::new(Kind::Config, message)
    }

    pub fn environment(message: impl Into<String>) -> Self {
        Self::new(Kind::Environment, message)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{}. {hint}", self.message),
            None => write!(f, "{}", self.message),
        }
    }
}

impl std::error::Error for Error {}

/// The kind that the error was given, or else the one that its cause suggests.
pub fn kind_of(error: &anyhow::Error) -> Kind {
    if let Some(error) = error.downcast_ref::<Error>() {
        return error.kind;
    }
    let is_from_the_machine = error
        .chain()
        .any(|cause| cause.is::<std::io::Error>() || cause.is::<rusqlite::Error>());
    if is_from_the_machine {
        Kind::Environment
    } else {
        Kind::Internal
    }
}

/// For an error that must not stop the work around it.
pub trait OrWarn<T> {
    /// Logs what could not be done, with the cause.
    fn or_warn(self, what_failed: &str) -> Option<T>;
}

impl<T, E: Into<anyhow::Error>> OrWarn<T> for Result<T, E> {
    fn or_warn(self, what_failed: &str) -> Option<T> {
        match self {
            Ok(value) => Some(value),
            Err(error) => {
                let error: anyhow::Error = error.into();
                tracing::warn!(kind = ?kind_of(&error), "{what_failed}: {error:#}");
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Context;

    use super::*;

    #[test]
    fn an_error_keeps_its_kind_and_hint_under_more_context() {
        let refusal = Error::usage("there is no such rule").hint("Run `wolfctl rule list`");
        let error = Err::<(), _>(refusal).context("nothing was removed").unwrap_err();
        assert_eq!(kind_of(&error), Kind::Usage);
        assert_eq!(
            format!("{error:#}"),
            "nothing was removed: there is no such rule. Run `wolfctl rule list`"
        );
    }

    #[test]
    fn an_error_without_a_kind_is_judged_by_its_cause() {
        assert_eq!(kind_of(&std::io::Error::other("full").into()), Kind::Environment);
        assert_eq!(kind_of(&anyhow::anyhow!("unreachable")), Kind::Internal);
    }
}
