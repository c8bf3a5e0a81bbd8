//! The topics as another Kafka client sees them.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

use crate::{output_of, provided};

fn kcat(arguments: &[&str]) -> String {
    output_of(Command::new("kcat").args(["-b", &provided("KAFKA_PLAINTEXT")]).args(arguments))
}

/// The keys, headers and values of each topic under `prefix`, by the rest of its name. Records of aborted
/// transactions are included, since anyone can read those.
pub fn topics(prefix: &str) -> BTreeMap<String, String> {
    let metadata: Value = serde_json::from_str(&kcat(&["-L", "-J"])).expect("kcat prints JSON");
    let names =
        metadata["topics"].as_array().into_iter().flatten().filter_map(|topic| topic["topic"].as_str());
    let read = |topic| {
        kcat(&["-C", "-t", topic, "-e", "-q", "-f", "%k %h %s\n", "-X", "isolation.level=read_uncommitted"])
    };
    names
        .filter_map(|name| Some((name.strip_prefix(prefix)?.strip_prefix('.')?.to_owned(), read(name))))
        .collect()
}

/// The value of each committed record.
pub fn committed(topic: &str) -> Vec<String> {
    kcat(&["-C", "-t", topic, "-e", "-q"]).lines().map(str::to_owned).collect()
}

pub fn partitions_in_use(topic: &str) -> BTreeSet<String> {
    kcat(&["-C", "-t", topic, "-e", "-q", "-f", "%p\n"]).lines().map(str::to_owned).collect()
}
