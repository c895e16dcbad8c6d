//! Accepting clients, each into a task of its own, until the daemon is told to exit.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use interprocess::local_socket::tokio::{self as local_socket, prelude::*};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use wolf_protocol::Home;

use super::connection::{Connection, Handlers};
use crate::app::Exit;
use crate::error::OrWarn;
use crate::platform::listening::{is_own_client, listen};

/// Below the usual limit of 1,024 open files. Past it the oldest client is dropped.
const MOST_CONNECTIONS: usize = 512;
/// For a client that found the socket just before it went, and for descriptors to come free.
const SHORT_WAIT: Duration = Duration::from_millis(5);
const LONGEST_DRAIN: Duration = Duration::from_secs(1);

pub struct Listener {
    handlers: Handlers,
    socket: local_socket::Listener,
    /// The oldest first.
    connections: VecDeque<JoinHandle<()>>,
}

impl Listener {
    pub fn bind(handlers: Handlers) -> Result<Self> {
        Ok(Self {
            socket: bind(&handlers.app.services.home)?,
            handlers,
            connections: VecDeque::new(),
        })
    }

    /// Serves until told to exit, then unlinks the socket and finishes with the clients that it has.
    pub async fn serve(mut self, socket_gone: Arc<Notify>) -> Exit {
        let services = self.handlers.app.services.clone();
        let exit = loop {
            tokio::select! {
                biased;
                exit = services.exit.wait() => break exit,
                accepted = self.socket.accept() => self.admit(accepted).await,
                () = socket_gone.notified() => self.bind_again(&services.home),
            }
        };
        // A new folder of the same name may have a daemon of its own.
        if exit != Exit::HomeRemoved {
            unlink(&services.home);
        }
        while let Ok(accepted @ Ok(_)) = timeout(SHORT_WAIT, self.socket.accept()).await {
            self.admit(accepted).await;
        }
        // A named pipe cannot be unlinked, so this is what turns new clients away from it.
        drop(self.socket);
        if timeout(LONGEST_DRAIN, finish(self.connections)).await.is_err() {
            tracing::warn!("some clients were still connected at the end");
        }
        exit
    }

    async fn admit(&mut self, accepted: io::Result<local_socket::Stream>) {
        let Some(stream) = accepted.or_warn("cannot accept a client") else {
            return sleep(SHORT_WAIT).await;
        };
        if !is_own_client(&stream) {
            return tracing::warn!("refused a client of another user");
        }
        let connection = Connection::new(stream, self.handlers.clone());
        self.connections.push_back(tokio::spawn(connection.serve()));
        self.make_room().await;
    }

    async fn make_room(&mut self) {
        self.connections.retain(|task| !task.is_finished());
        if self.connections.len() > MOST_CONNECTIONS
            && let Some(mut oldest) = self.connections.pop_front()
            // After a freeze they all arrive at once, and the oldest has yet to be read.
            && timeout(SHORT_WAIT, &mut oldest).await.is_err()
        {
            tracing::warn!("too many clients are connected, so the oldest was dropped");
            oldest.abort();
        }
    }

    fn bind_again(&mut self, home: &Home) {
        if !home.socket().exists()
            && let Some(socket) = bind(home).or_warn("the socket stays away")
        {
            self.socket = socket;
        }
    }
}

async fn finish(connections: VecDeque<JoinHandle<()>>) {
    for task in connections {
        task.await.or_warn("a connection failed");
    }
}

fn bind(home: &Home) -> Result<local_socket::Listener> {
    // Whatever is there is stale: we hold the lock.
    unlink(home);
    let socket = home.socket();
    listen(&socket).with_context(|| format!("cannot listen on {}", socket.display()))
}

fn unlink(home: &Home) {
    if let Err(error) = std::fs::remove_file(home.socket())
        && error.kind() != ErrorKind::NotFound
    {
        tracing::warn!(%error, "cannot remove the socket");
    }
}
