//! The rows of the table. To add some, write a module like these and list it in [`MEASURES`].

mod correlator;
mod explain;
mod idle;
mod installed;
mod kafka;
mod latency;
mod logs;

use anyhow::Result;

use crate::Bench;
use crate::table::Row;

type Measure = fn(&Bench) -> Result<Vec<Row>>;

pub const MEASURES: &[(&str, Measure)] = &[
    ("explain", explain::snapshots),
    ("scan", logs::beside_ripgrep),
    ("replay", logs::beside_alerters),
    ("growth", logs::growth),
    ("kafka", kafka::beside_kcat),
    ("latency", latency::to_the_webhook),
    ("correlator", correlator::large),
    ("one-signal", correlator::one_signal),
    ("installed", installed::large_cluster),
    ("idle", idle::on_the_lab_cluster),
    ("week", correlator::week),
];
