//! What is in deploy/, as Helm, Compose and systemd read it. No cluster is used. Run these with `tests/e2e`.

mod access;
mod compose;
mod configuration;
mod mistakes;
mod release;
mod systemd;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The program that `tests/e2e` names in `variable`.
fn tool(variable: &str) -> Command {
    Command::new(std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; use tests/e2e")))
}

/// What it printed, or if it failed, its errors.
fn outcome(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    if output.status.success() { Ok(stdout) } else { Err(stdout + &stderr) }
}

fn config_check(file: &Path, stages: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keelwatch"));
    command.args(["config", "check", "--stage", stages]).arg(file).env_clear();
    command
}

/// The items of a list, which may be absent.
fn items(list: &serde_json::Value) -> &[serde_json::Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
