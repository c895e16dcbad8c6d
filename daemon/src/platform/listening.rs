//! The daemon's end of the socket or named pipe.

use std::io;
use std::path::Path;

use interprocess::local_socket::tokio::{Listener, Stream};

#[cfg(unix)]
pub fn listen(socket: &Path) -> io::Result<Listener> {
    wolf_protocol::platform::listen_with(socket, |options| options.create_tokio())
}

#[cfg(unix)]
pub fn is_own_client(client: &Stream) -> bool {
    wolf_protocol::platform::peer_is_same_user(client)
}

/// Only this user can open the pipe, and only on this machine. It fails if the name is taken.
#[cfg(windows)]
pub fn listen(socket: &Path) -> io::Result<Listener> {
    use interprocess::os::windows::named_pipe::{PipeListenerOptions, local_socket, pipe_mode};
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;
    use wolf_protocol::platform::{own_user, pipe_name};

    // The user is named, because what an elevated process makes would belong to all administrators.
    let user = own_user()?;
    let rights = widestring::U16CString::from_str_truncate(format!("O:{user}D:P(A;;GA;;;{user})"));
    let pipe = PipeListenerOptions::new()
        .path(pipe_name(socket)?)
        .security_descriptor(Some(SecurityDescriptor::deserialize(&rights)?))
        .accept_remote(false)
        // With no buffer, a client's write ends only once we have read it. So no tell is lost when the pipe closes.
        .input_buffer_size_hint(0_u32)
        .create_tokio_duplex::<pipe_mode::Bytes>()?;
    Ok(local_socket::tokio::Listener::from(pipe).into())
}

/// The pipe's access list has kept everyone else out.
#[cfg(windows)]
pub fn is_own_client(_client: &Stream) -> bool {
    true
}
