//! Accepting connections. Anyone on the machine can connect, so they are turned away before they could starve the hooks.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};

use crate::error::OrWarn;
use crate::platform;

/// A process has few descriptors, and hooks need theirs: one this high means that too many are open.
const HIGHEST_DESCRIPTOR: u64 = 400;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

pub struct CappedListener(TcpListener);

impl CappedListener {
    pub fn new(listener: std::net::TcpListener) -> io::Result<Self> {
        TcpListener::from_std(listener).map(Self)
    }
}

impl axum::serve::Listener for CappedListener {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        // One warning for a run of failures, which could otherwise fill the log.
        let mut has_warned = false;
        loop {
            let trouble = match self.0.accept().await {
                Ok((stream, address)) if platform::descriptor(&stream) <= HIGHEST_DESCRIPTOR => {
                    stream
                        .set_nodelay(true)
                        .or_warn("the dashboard's answers may be delayed");
                    return (stream, address);
                }
                Ok(_) => io::Error::other("too many are open"),
                Err(error) => {
                    tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                    error
                }
            };
            if !has_warned {
                tracing::warn!("the dashboard took no connection: {trouble}");
                has_warned = true;
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
