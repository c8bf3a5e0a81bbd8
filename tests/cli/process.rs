//! Running the binary. The end-to-end tests use this file too.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use keelwatch_model::{Incident, wire};
use tempfile::TempDir;

/// For what takes a moment on an idle machine. It is reached only by a test that fails.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn captures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/captures")
}

pub fn capture(case: &str) -> String {
    captures().join(case).join("input.jsonl.gz").display().to_string()
}

/// The binary with none of the developer's environment, so that it can find no cluster or proxy of theirs.
pub fn keelwatch<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keelwatch"));
    command.args(arguments).env_clear().env("HOME", "/nonexistent").stdin(Stdio::null());
    command
}

#[track_caller]
pub fn wait_for<T>(what: &str, limit: Duration, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(start.elapsed() < limit, "gave up after {limit:?} waiting for {what}");
        std::thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_secs(1)));
    }
}

/// A running command. If the test fails, it is killed and its log is shown.
pub struct Process {
    child: Child,
    arguments: String,
    streams: TempDir,
}

/// What a command printed before it ended.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let streams = TempDir::new().expect("a folder for the output");
        let stream = |name| File::create(streams.path().join(name)).expect("a file for the output");
        let child = command.stdout(stream("out")).stderr(stream("err")).spawn().expect("the binary starts");
        Self { child, arguments: format!("{:?}", command.get_args().collect::<Vec<_>>()), streams }
    }

    fn read(&self, stream: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.streams.path().join(stream)).unwrap_or_default()).into_owned()
    }

    pub fn log(&self) -> String {
        self.read("err")
    }

    #[track_caller]
    pub fn assert_running(&mut self) {
        let status = self.child.try_wait().expect("the process can be waited for");
        assert_eq!(status, None, "{} has exited", self.arguments);
    }

    #[track_caller]
    pub fn wait_for_log(&mut self, text: &str) {
        wait_for(&format!("{text:?} in the log"), PATIENCE, || {
            self.assert_running();
            self.log().contains(text).then_some(())
        });
    }

    /// The address of its console, once that is listening.
    #[track_caller]
    pub fn console(&mut self) -> String {
        wait_for("the console", PATIENCE, || {
            self.assert_running();
            Some(self.log().split_once("the console is at ")?.1.split_once('\n')?.0.to_owned())
        })
    }

    #[track_caller]
    pub fn exits_with(mut self, code: i32) -> Printed {
        let status = wait_for("the exit", PATIENCE, || self.child.try_wait().expect("it can be waited for"));
        assert_eq!(status.code(), Some(code), "{} ended with {status}", self.arguments);
        Printed { stdout: self.read("out"), stderr: self.read("err") }
    }

    /// Sends a signal such as `HUP`.
    #[track_caller]
    pub fn signal(&mut self, signal: &str) {
        self.assert_running();
        let id = self.child.id().to_string();
        let sent = Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, signal, &id]).status();
        assert!(sent.is_ok_and(|status| status.success()), "cannot signal {id}");
    }

    /// Sends a signal such as `TERM`, and expects a clean exit.
    #[track_caller]
    pub fn stop(mut self, signal: &str) -> Printed {
        self.signal(signal);
        self.exits_with(0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("----- the log of keelwatch {} -----\n{}", self.arguments, self.read("err"));
        }
    }
}

pub trait Run {
    fn exits_with(&mut self, code: i32) -> Printed;
}

impl Run for Command {
    #[track_caller]
    fn exits_with(&mut self, code: i32) -> Printed {
        Process::start(self).exits_with(code)
    }
}

impl Printed {
    /// Standard output, which must be one incident per line and nothing else.
    pub fn incidents(&self) -> Vec<Incident> {
        self.stdout
            .lines()
            .map(|line| wire::decode(line.as_bytes()).expect("the line is an incident"))
            .collect()
    }

    pub fn holds(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}
