//! The child process that runs spaCy. It never outlives this one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread::JoinHandle;

use rustix::process::{Pid, Signal, kill_process_group};

/// How much of the end of the child's standard error is kept, to explain a failure.
const LAST_WORDS_BYTES: usize = 600;
const REPLY_BUFFER_BYTES: usize = 64 << 10;

pub struct Process {
    child: Child,
    /// The id of the process that started it. A fork's copy must leave it running.
    parent: u32,
    /// The thread that started the child. It gives the end of the child's standard error.
    keeper: Option<JoinHandle<Vec<u8>>>,
}

impl Process {
    pub fn start(python: &Path, script: &str) -> io::Result<Process> {
        let mut command = Command::new(python);
        // Python would otherwise import from the current folder, which holds the user's files.
        command
            .arg("-c")
            .arg(format!("import sys; sys.path[:] = filter(None, sys.path)\n{script}"));
        // The script is UTF-8, whatever the locale is.
        command.env("PYTHONUTF8", "1");
        // There is a process for each core, so threads within one only get in the way.
        command.envs([("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")]);
        // In a group of its own it outlives a Ctrl-C at the prompt.
        command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(target_os = "linux")]
        die_with_parent(&mut command);
        let (sender, started) = mpsc::channel();
        // The parent that Linux watches is a thread, so one must last as long as the child does.
        let keeper = std::thread::Builder::new().spawn(move || {
            let mut child = command.spawn();
            let errors = child.as_mut().ok().and_then(|child| child.stderr.take());
            _ = sender.send(child);
            errors.map(last_words).unwrap_or_default()
        })?;
        let child = started.recv().map_err(io::Error::other)??;
        Ok(Process { child, parent: std::process::id(), keeper: Some(keeper) })
    }

    /// Sends a line, and gives the one that comes back.
    pub fn ask(&mut self, request: &str) -> io::Result<String> {
        let pipes = self.child.stdin.as_mut().zip(self.child.stdout.as_mut());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(request.as_bytes())?;
        let mut line = String::new();
        BufReader::with_capacity(REPLY_BUFFER_BYTES, output).read_line(&mut line)?;
        Ok(line)
    }

    /// Ends the process if it has not ended, and says how it did and what it said last.
    pub fn end(&mut self) -> String {
        let Some(keeper) = self.keeper.take() else { return String::new() };
        // The whole group, as the Python may be a script that starts the real one.
        _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let status =
            self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let said = keeper.join().unwrap_or_default();
        match String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ") {
            said if said.is_empty() => status,
            said => format!("{status}; it said: {said}"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.parent == std::process::id() {
            self.end();
        } else {
            std::mem::forget(self.keeper.take());
        }
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "only the child can ask for this signal")]
fn die_with_parent(command: &mut Command) {
    let ask = || Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: between the fork and the exec this makes one system call, and takes no lock or memory.
    unsafe { command.pre_exec(ask) };
}

fn last_words(mut errors: impl Read) -> Vec<u8> {
    let (mut kept, mut buffer) = (Vec::new(), [0; LAST_WORDS_BYTES]);
    while let Ok(read @ 1..) = errors.read(&mut buffer) {
        kept.extend(&buffer[..read]);
        kept.drain(..kept.len().saturating_sub(LAST_WORDS_BYTES));
    }
    kept
}
