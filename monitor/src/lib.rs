//! How a service shows that it works: `/healthz`, `/readyz` and `/metrics`.
//!
//! Nothing here runs on a timer. Stages count as they go, a batch at a time, and the rest is worked out when
//! someone asks.

mod health;
mod listener;
pub mod metrics;
mod settings;

pub use health::{Dependency, Health, Phase};
pub use listener::Listener;
pub use settings::Settings;
