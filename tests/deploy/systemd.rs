//! The node agent's unit.

use std::fs;
use std::process::Command;

use crate::in_repository;

#[test]
fn systemd_finds_nothing_wrong_with_the_unit() {
    let unit = fs::read_to_string(in_repository("deploy/systemd/keelwatch-agent.service")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keelwatch-agent.service");
    fs::write(&path, unit.replace("/usr/local/bin/keelwatch", env!("CARGO_BIN_EXE_keelwatch"))).unwrap();
    let output = Command::new("systemd-analyze").arg("verify").arg(&path).output().unwrap();
    // A key that it does not know is only a warning.
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("keelwatch-agent"), "{said}");
}
