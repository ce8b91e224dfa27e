//! Starts ffmpeg's programs, and keeps what they say.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};

/// The last lines name the cause; a damaged video can give millions before them.
const KEPT_LINES: usize = 6;

/// `ffmpeg` or `ffprobe`, which says only errors, and with no input or output yet.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-hide_banner", "-v", "error"]).env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// A name that ffmpeg takes for neither an option nor a protocol.
pub fn url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// Dropping it ends the program.
pub struct Process {
    pub child: Child,
    log: Option<JoinHandle<String>>,
}

/// How a program ended.
pub struct Ending {
    pub status: ExitStatus,
    /// Its last errors. It may have carried on after them.
    pub log: String,
}

impl Ending {
    pub fn error(&self) -> anyhow::Error {
        match &*self.log {
            "" => anyhow!("ffmpeg stopped ({})", self.status),
            log if log.contains("fps_mode") => anyhow!("this ffmpeg is too old; install version 5.1 or later"),
            log => anyhow!("ffmpeg says: {log}"),
        }
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.spawn().map_err(|error| match (error.kind(), command.get_program().display()) {
            (ErrorKind::NotFound, program) => anyhow!(
                "video needs ffmpeg, but there is no `{program}` on the PATH; install it, as with `apt install ffmpeg`"
            ),
            (_, program) => anyhow!("cannot start {program}: {error}"),
        })?;
        widen_pipes(&child);
        let errors = BufReader::new(child.stderr.take().expect("`command` pipes it"));
        let log = thread::spawn(move || {
            let mut kept = VecDeque::new();
            for line in errors.split(b'\n').map_while(Result::ok) {
                kept.push_back(String::from_utf8_lossy(&line).trim().to_owned());
                kept.drain(..kept.len().saturating_sub(KEPT_LINES));
            }
            Vec::from(kept).join("\n  ")
        });
        Ok(Self { child, log: Some(log) })
    }

    /// Closes its input, and waits for it.
    pub fn end(&mut self) -> Result<Ending> {
        let status = self.child.wait()?;
        Ok(Ending { status, log: self.log.take().and_then(|log| log.join().ok()).unwrap_or_default() })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A frame crosses a pipe of the usual 64 KiB in hundreds of turns, each of which wakes both sides.
#[cfg(target_os = "linux")]
fn widen_pipes(child: &Child) {
    use std::os::fd::AsFd;
    /// The most that Linux gives without privileges.
    const PIPE_BYTES: usize = 1 << 20;
    for pipe in [child.stdin.as_ref().map(AsFd::as_fd), child.stdout.as_ref().map(AsFd::as_fd)].into_iter().flatten() {
        // A narrow one works too.
        let _ = rustix::pipe::fcntl_setpipe_size(pipe, PIPE_BYTES);
    }
}

#[cfg(not(target_os = "linux"))]
fn widen_pipes(_: &Child) {}
