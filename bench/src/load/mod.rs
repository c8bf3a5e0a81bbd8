//! Generated inputs. The same seed gives the same bytes.

pub mod api;
pub mod capture;
pub mod cluster;
pub mod cri;
pub mod faults;
pub mod lines;
pub mod rules;
pub mod snapshot;

use fastrand::Rng;

/// The application's vocabulary, which its logs and its rules share.
const NOUNS: &[&str] = &[
    "order", "invoice", "payment", "basket", "shipment", "customer", "session", "coupon", "refund", "ledger",
    "export", "report", "account", "product", "review", "message", "schedule", "contract", "balance",
    "parcel",
];
const VERBS: &[&str] = &[
    "created",
    "updated",
    "fetched",
    "stored",
    "validated",
    "published",
    "indexed",
    "archived",
    "approved",
    "queued",
    "merged",
    "signed",
];

fn pick<'a>(rng: &mut Rng, words: &[&'a str]) -> &'a str {
    words[rng.usize(..words.len())]
}

/// The time `micros` after ten o'clock on the load's day.
pub fn time(micros: u64) -> String {
    let seconds = micros / 1_000_000;
    format!("2025-03-04T10:{:02}:{:02}.{:06}Z", seconds / 60, seconds % 60, micros % 1_000_000)
}
