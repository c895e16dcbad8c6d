//! The pages, which hold no data and so need no token.

use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};

#[cfg(feature = "dashboard")]
pub async fn serve(uri: Uri) -> Response {
    #[derive(rust_embed::Embed)]
    #[folder = "$OUT_DIR/web/dist"]
    struct Pages;

    match Pages::get(if uri.path() == "/" {
        "index.html"
    } else {
        &uri.path()[1..]
    }) {
        Some(file) => ([("content-type", file.metadata.mimetype().to_owned())], file.data).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

#[cfg(not(feature = "dashboard"))]
pub async fn serve(_: Uri) -> Response {
    (
        StatusCode::NOT_FOUND,
        "This wolfd was built without its `dashboard` feature, so it serves only the API.",
    )
        .into_response()
}
