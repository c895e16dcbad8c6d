//! What every connection and request has to pass.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use tokio::net::{TcpListener, TcpStream};

use super::call::Refusal;
use super::site::Site;
use super::tokens;

/// A process has few descriptors, and hooks need theirs: one this high means that too many are open.
const HIGHEST_DESCRIPTOR: u64 = 400;

/// A page from elsewhere can reach loopback, by its own origin or by a name that it points here.
pub async fn host_and_origin(State(site): State<Site>, request: Request, next: Next) -> Result<Response, Refusal> {
    let headers = request.headers();
    let is_ours = |name, scheme: &str| {
        let ours = ["127.0.0.1", "localhost"].map(|host| format!("{scheme}{host}:{}", site.port));
        headers.get(name).map(|value| ours.iter().any(|own| value == own))
    };
    if is_ours(header::HOST, "") != Some(true) || is_ours(header::ORIGIN, "http://") == Some(false) {
        return Err(Refusal(
            StatusCode::FORBIDDEN,
            "Only the dashboard's own page may call it.".to_owned(),
        ));
    }
    Ok(next.run(request).await)
}

/// A browser cannot set a WebSocket's headers, so there the token is the last of the subprotocols.
pub async fn token(State(site): State<Site>, mut request: Request, next: Next) -> Result<Response, Refusal> {
    let headers = request.headers();
    let text = |name| headers.get(name)?.to_str().ok();
    let bearer = text(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let token = bearer.or_else(|| text(header::SEC_WEBSOCKET_PROTOCOL)?.rsplit([',', ' ']).next());
    let access = token.and_then(|token| tokens::check(&site.engine.home, token));
    let unknown = || {
        Refusal(
            StatusCode::UNAUTHORIZED,
            "Run `wolfctl dashboard` for a link that works.".to_owned(),
        )
    };
    request.extensions_mut().insert(access.ok_or_else(unknown)?);
    Ok(next.run(request).await)
}

/// Anyone on the machine can connect, so connections are turned away before they could starve the hooks.
pub struct Capped(TcpListener);

impl Capped {
    pub fn new(listener: std::net::TcpListener) -> io::Result<Self> {
        TcpListener::from_std(listener).map(Self)
    }
}

impl axum::serve::Listener for Capped {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        loop {
            match self.0.accept().await {
                Ok(client) if crate::platform::descriptor(&client.0) <= HIGHEST_DESCRIPTOR => {
                    let _ = client.0.set_nodelay(true);
                    return client;
                }
                Ok(_) => {}
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
