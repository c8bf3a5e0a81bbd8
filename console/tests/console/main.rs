//! The console over HTTP, in front of a real notifier. Every answer is held against the OpenAPI description.

mod commands;
mod description;
mod events;
mod guards;
#[path = "../../../notify/tests/notify/incidents.rs"]
mod incidents;
mod reading;
mod rig;
mod settings;
