//! Other tools. Those that search are given the patterns of the built-in log rules. None captures or redacts.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;

use crate::broker::Broker;
use crate::job::{Cost, Job};
use crate::load::faults;
use crate::process::Process;
use crate::{Bench, scanner};

const KCAT_PROPERTIES: &[&str] =
    &["compression.codec=zstd", "compression.level=1", "acks=all", "enable.idempotence=true"];

pub fn ripgrep(bench: &Bench, lines: &Path) -> Result<Job> {
    let patterns = bench.write("patterns.rg", &program(|pattern| format!("{pattern}\n"))?)?;
    // Its fastest settings: by default its automaton is larger, and outgrows the room that it is given.
    let (ascii, room) = ("--no-unicode", "--dfa-size-limit=1G");
    Ok(Job::new(&[&"rg", &"--no-config", &"-j1", &ascii, &room, &"-f", &patterns, &lines], faults::named()))
}

pub fn mtail(bench: &Bench, lines: &Path) -> Result<Job> {
    let rule = |pattern: &str| {
        let pattern = pattern.replace('/', r"\/");
        format!("/{pattern}/ {{\n  /(?P<fault>planted-\\w+)/ {{\n    found[$fault]++\n  }}\n}}\n")
    };
    let program = bench.write("patterns.mtail", &format!("counter found by fault\n{}", program(rule)?))?;
    // It cannot be told not to serve its metrics.
    let (address, port) = ("--address=127.0.0.1", "--port=0");
    let command: [&dyn AsRef<_>; _] =
        [&"mtail", &"--one_shot", &"--logtostderr", &address, &port, &"--progs", &program, &"--logs", &lines];
    Ok(Job::new(&command, faults::named()))
}

pub fn sec(bench: &Bench, lines: &Path) -> Result<Job> {
    let rule = |pattern: &str| {
        format!("type=Single\nptype=RegExp\npattern=(?:{pattern})\ndesc=found\naction=write - $0\n\n")
    };
    let rules = bench.write("patterns.sec", &program(rule)?)?;
    Ok(Job::new(&[&"sec", &"--notail", &"--conf", &rules, &"--input", &lines], faults::named()))
}

/// `arguments` say what to do. It writes as safely as keelwatch does, and with the same compression.
pub fn kcat(bench: &Bench, broker: &Broker, topic: &str, arguments: &[&dyn AsRef<OsStr>]) -> Result<Cost> {
    let address = broker.address();
    let mut command: Vec<&dyn AsRef<OsStr>> = vec![&"kcat", &"-q", &"-b", &address, &"-t", &topic];
    for property in KCAT_PROPERTIES {
        command.extend([&"-X" as &dyn AsRef<OsStr>, property]);
    }
    command.extend(arguments);
    Process::start(&command, &bench.folder.join("kcat.log"))?.finish()
}

fn program(rule: impl Fn(&str) -> String) -> Result<String> {
    let catalogue = scanner::catalogue(&[])?;
    let plain = catalogue.log_patterns().map(|pattern| {
        let unnamed = |source: String, name| source.replace(&format!("(?<{name}>"), "(?:");
        pattern.names().fold(pattern.as_str().to_owned(), unnamed)
    });
    Ok(plain.collect::<BTreeSet<_>>().iter().map(|pattern| rule(pattern)).collect())
}
