//! The way of a request: through the guards, to a route or a page, and out with the security headers.

use axum::http::{HeaderName, HeaderValue};
use axum::{Router, middleware, routing};
use tower_http::compression::CompressionLayer;
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::set_header::SetResponseHeaderLayer;

use super::input::LARGEST_BODY;
use super::site::Site;
use super::{assets, guard, live, refusal, routes};

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub fn for_site(site: Site) -> Router {
    let mut api = Router::new().route("/api/live", routing::get(live::connect));
    routes::each(&mut api);
    // A layer that is added later sees the request earlier.
    let mut router = api
        .route_layer(middleware::from_fn_with_state(site.clone(), guard::token))
        .fallback(routing::get(assets::serve))
        .layer(middleware::from_fn_with_state(site.clone(), guard::host_and_origin))
        .layer(RequestBodyLimitLayer::new(LARGEST_BODY))
        .layer(middleware::map_response(refusal::as_json))
        .layer(CompressionLayer::new())
        .with_state(site);
    for (name, value) in HEADERS {
        router = router.layer(SetResponseHeaderLayer::overriding(
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        ));
    }
    router
}
