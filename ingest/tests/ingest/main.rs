//! The crate through its public API.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod capture;
mod fixtures;
mod live;
mod node;
mod projection;
mod redaction;
mod settings;
