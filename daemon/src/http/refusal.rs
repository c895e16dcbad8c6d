//! How a call is turned down: a status, and a sentence that the page shows.

use std::fmt;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, body};

use super::input::LARGEST_BODY;
use crate::error::{Kind, kind_of};

const LONGEST_REASON: usize = 4096;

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

/// The web framework turns some calls down by itself, in plain text or with no word. This makes refusals of those.
pub async fn as_json(response: Response) -> Response {
    let status = response.status();
    let content_type = response.headers().get(header::CONTENT_TYPE);
    if !status.is_client_error() || content_type.is_some_and(|kind| kind == "application/json") {
        return response;
    }
    let (mut parts, reason) = response.into_parts();
    let reason = body::to_bytes(reason, LONGEST_REASON).await.unwrap_or_default();
    let message = match status {
        StatusCode::PAYLOAD_TOO_LARGE => format!(
            "That is more than the {} KB that one call may send.",
            LARGEST_BODY >> 10
        ),
        StatusCode::METHOD_NOT_ALLOWED => "This route takes another method: GET to read, and POST to act.".to_owned(),
        _ if reason.is_empty() => "There is no such route or page.".to_owned(),
        _ => String::from_utf8_lossy(&reason).into_owned(),
    };
    // The other headers stay, such as the one that names the methods allowed.
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.remove(header::CONTENT_TYPE);
    (parts, Refusal { status, message }).into_response()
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
