//! Tests of the correlator with its built-in rules, on captures and on invented timelines.

mod catalogue;
mod limits;
mod normal_day;
mod properties;
mod replay;
mod snapshots;
mod sources;
mod stored_state;
mod storms;
mod time;
mod user_rules;
