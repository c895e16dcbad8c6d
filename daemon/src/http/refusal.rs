//! How a call is turned down: a status, and a sentence that the page shows.

use std::fmt;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::error::{Kind, kind_of};

#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    /// The call has no token that is known.
    pub fn unauthorized() -> Self {
        Self {
            status: StatusCode::UNAUTHORIZED,
            message: "Run `wolfctl dashboard` for a link that works.".to_owned(),
        }
    }

    pub fn forbidden(message: &str) -> Self {
        Self {
            status: StatusCode::FORBIDDEN,
            message: message.to_owned(),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        let error = match error.downcast::<Self>() {
            Ok(refusal) => return refusal,
            Err(error) => error,
        };
        // A person's own mistake needs only the page. Any other fault should outlast the tab.
        if let kind @ (Kind::Environment | Kind::Internal) = kind_of(&error) {
            tracing::warn!(?kind, "a call of the dashboard failed: {error:#}");
        }
        Self {
            status: StatusCode::UNPROCESSABLE_ENTITY,
            message: format!("{error:#}"),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let body = serde_json::json!({ "error": self.message });
        (self.status, Json(body)).into_response()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn a_refusal_keeps_its_status_on_its_way_through_a_handler() {
        let refusal = Refusal::from(anyhow::Error::from(Refusal::forbidden("Not yours.")));
        assert_eq!((refusal.status.as_u16(), &*refusal.message), (403, "Not yours."));
    }

    #[test]
    fn any_other_error_reaches_the_page_with_its_hint() {
        let error = Error::usage("the query is empty").hint("Give some words");
        let refusal = Refusal::from(anyhow::Error::from(error));
        assert_eq!(refusal.status.as_u16(), 422);
        assert_eq!(refusal.message, "the query is empty. Give some words");
    }
}
