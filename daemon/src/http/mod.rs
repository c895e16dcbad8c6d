//! The dashboard's server, on loopback. It starts when it is first asked for, and again with each later daemon.

mod assets;
mod call;
mod guard;
mod live;
mod memory;
mod pages;
mod routes;
pub mod tokens;
#[cfg(test)]
mod typescript;
mod work;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderName, HeaderValue};
use axum::{Router, middleware, routing};
use parking_lot::Mutex;
use tower_http::compression::CompressionLayer;
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use wolf_protocol::Home;

use crate::app::Engine;

const PORTS_TRIED: usize = 100;
const LARGEST_BODY: usize = 64 << 10;
const MOST_WORKERS: usize = 6;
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

#[derive(Clone)]
struct Site {
    engine: Arc<Engine>,
    port: u16,
}

#[derive(Default)]
pub struct Dashboard {
    port: Mutex<Option<u16>>,
}

fn port_file(home: &Home) -> PathBuf {
    home.dir().join("dashboard-port")
}

impl Dashboard {
    /// Takes up the port that an open page is still calling.
    pub fn resume(&self, engine: &Arc<Engine>) {
        if let Some(port) = std::fs::read_to_string(port_file(&engine.home))
            .ok()
            .and_then(|port| port.parse().ok())
        {
            let _ = self
                .serve(engine, Some(port))
                .inspect_err(|error| tracing::warn!("{error:#}"));
        }
    }

    /// Returns the port. A second call changes nothing.
    pub fn serve(&self, engine: &Arc<Engine>, earlier: Option<u16>) -> Result<u16> {
        let (mut serving, settings) = (self.port.lock(), engine.settings.get().dashboard.clone());
        ensure!(
            settings.enabled,
            "dashboard.enabled is false in {}",
            engine.home.dir().join("settings.json").display()
        );
        if let Some(port) = *serving {
            return Ok(port);
        }
        let usual = (settings.port..=u16::MAX).take(PORTS_TRIED);
        let mut ports = earlier
            .filter(|port| usual.clone().any(|other| other == *port))
            .into_iter()
            .chain(usual);
        let listener = ports
            .find_map(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok())
            .with_context(|| {
                format!(
                    "no port from {} on is free. Set dashboard.port in settings.json",
                    settings.port
                )
            })?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let app = app(Site {
            engine: engine.clone(),
            port,
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(MOST_WORKERS)
            .enable_all()
            .build()?;
        std::thread::spawn(move || {
            let served = runtime.block_on(async { axum::serve(guard::Capped::new(listener)?, app).await });
            tracing::error!(?served, "the dashboard stopped");
        });
        let _ = std::fs::write(port_file(&engine.home), port.to_string());
        Ok(*serving.insert(port))
    }
}

fn app(site: Site) -> Router {
    let mut api = Router::new().route("/api/live", routing::get(live::connect));
    routes::each(&mut api);
    let app = api
        .route_layer(middleware::from_fn_with_state(site.clone(), guard::token))
        .fallback(routing::get(assets::serve))
        .layer(middleware::from_fn_with_state(site.clone(), guard::host_and_origin))
        .layer(RequestBodyLimitLayer::new(LARGEST_BODY))
        .layer(CompressionLayer::new())
        .with_state(site);
    HEADERS.into_iter().fold(app, |app, (name, value)| {
        app.layer(SetResponseHeaderLayer::overriding(
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        ))
    })
}
