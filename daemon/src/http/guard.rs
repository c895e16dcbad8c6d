//! What every request has to pass.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;

use super::refusal::Refusal;
use super::site::Site;
use super::tokens;

const LOOPBACK: [&str; 2] = ["127.0.0.1", "localhost"];

/// A page from elsewhere can reach loopback, by its own origin or by a name that it points here.
pub async fn host_and_origin(State(site): State<Site>, request: Request, next: Next) -> Result<Response, Refusal> {
    if !is_from_own_page(request.headers(), site.port) {
        return Err(Refusal::forbidden("Only the dashboard's own page may call it."));
    }
    Ok(next.run(request).await)
}

/// Hands what the token grants on to the route.
pub async fn token(State(site): State<Site>, mut request: Request, next: Next) -> Result<Response, Refusal> {
    let token = token_in(request.headers()).ok_or_else(Refusal::unauthorized)?;
    let access = tokens::check(&site.app.services.home, token).ok_or_else(Refusal::unauthorized)?;
    request.extensions_mut().insert(access);
    Ok(next.run(request).await)
}

/// A script sends no origin, and neither does a page's own GET.
///
/// Through a forwarded port, the host names that port and not ours. A page that another local program serves is still
/// refused, since its origin is then not the host that it calls.
fn is_from_own_page(headers: &HeaderMap, port: u16) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else {
        return false;
    };
    let is_own = |origin: &HeaderValue| {
        let mut own_hosts = LOOPBACK
            .iter()
            .map(|name| format!("{name}:{port}"))
            .chain([host.to_owned()]);
        own_hosts.any(|own| {
            origin
                .as_bytes()
                .eq_ignore_ascii_case(format!("http://{own}").as_bytes())
        })
    };
    is_loopback(host) && headers.get(header::ORIGIN).is_none_or(is_own)
}

fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    // A forwarder may listen on IPv6, though we do not.
    let mut names = LOOPBACK.iter().chain(&["[::1]"]);
    names.any(|known| known.eq_ignore_ascii_case(name))
}

/// A browser cannot set a WebSocket's headers, so there the token is the last of the subprotocols.
fn token_in(headers: &HeaderMap) -> Option<&str> {
    let text_of = |name| headers.get(name)?.to_str().ok();
    if let Some(bearer) = text_of(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer ")) {
        return Some(bearer);
    }
    text_of(header::SEC_WEBSOCKET_PROTOCOL)?.rsplit([',', ' ']).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        let mut headers = HeaderMap::new();
        for (name, value) in pairs {
            headers.insert(*name, value.parse().unwrap());
        }
        headers
    }

    #[test]
    fn only_loopback_is_our_host_at_any_port() {
        let passes = |host| is_from_own_page(&headers(&[("host", host)]), 8000);
        for own in ["127.0.0.1:8000", "LocalHost:9999", "localhost", "[::1]:9999", "[::1]"] {
            assert!(passes(own), "{own}");
        }
        for other in [
            "example.org:8000",
            "localhost.example:8000",
            "localhost:8000@example.org",
            "127.0.0.1.example:8000",
            "localhost:80000",
        ] {
            assert!(!passes(other), "{other}");
        }
        assert!(!is_from_own_page(&HeaderMap::new(), 8000));
    }

    #[test]
    fn an_origin_that_is_sent_has_to_be_ours() {
        let passes = |origin| is_from_own_page(&headers(&[("host", "localhost:8000"), ("origin", origin)]), 8000);
        assert!(passes("http://127.0.0.1:8000"));
        for other in ["null", "", "https://localhost:8000", "http://localhost:8001"] {
            assert!(!passes(other), "{other}");
        }
    }

    #[test]
    fn a_page_on_a_forwarded_port_passes_and_one_on_a_third_port_does_not() {
        let passes = |origin| is_from_own_page(&headers(&[("host", "localhost:9999"), ("origin", origin)]), 8000);
        assert!(passes("http://localhost:9999"));
        assert!(!passes("http://localhost:3000") && !passes("http://example.org:9999"));
    }

    #[test]
    fn the_token_is_the_bearer_or_else_the_last_subprotocol() {
        let protocols = ("sec-websocket-protocol", "wolfd, def");
        assert_eq!(
            token_in(&headers(&[("authorization", "Bearer abc"), protocols])),
            Some("abc")
        );
        assert_eq!(token_in(&headers(&[protocols])), Some("def"));
        assert_eq!(token_in(&headers(&[("authorization", "Basic abc")])), None);
    }
}
