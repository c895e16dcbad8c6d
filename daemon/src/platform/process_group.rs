//! A child that can be ended together with whatever it has started.

use std::io;
use std::process::{Child, Command};

pub fn spawn(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn()
}

/// Ends and reaps a child from [`spawn`] that has not been reaped yet. Windows ends only the child itself.
pub fn end(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        kill_process_group(Pid::from_child(child), Signal::KILL)?;
    }
    #[cfg(windows)]
    child.kill()?;
    child.wait()?;
    Ok(())
}
