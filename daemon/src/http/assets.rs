//! The pages, which hold no data and so need no token.

use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};

#[cfg(feature = "dashboard")]
#[allow(
    clippy::disallowed_methods,
    reason = "the library resolves its own folder in a debug build"
)]
pub async fn serve(uri: Uri) -> Response {
    #[derive(rust_embed::Embed)]
    #[folder = "$OUT_DIR/web/dist"]
    struct Pages;

    let name = match uri.path() {
        "/" => "index.html",
        path => path.strip_prefix('/').unwrap_or(path),
    };
    let Some(file) = Pages::get(name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let headers = [("content-type", file.metadata.mimetype().to_owned())];
    (headers, file.data).into_response()
}

#[cfg(not(feature = "dashboard"))]
pub async fn serve(_: Uri) -> Response {
    let reason = "This wolfd was built without its `dashboard` feature, so it serves only the API.";
    (StatusCode::NOT_FOUND, reason).into_response()
}
