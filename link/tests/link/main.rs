//! The client against the endpoint, over loopback.

mod delivery;
mod refusals;
mod rig;
mod settings;
mod tls;
