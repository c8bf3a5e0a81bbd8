//! How a node agent reaches `keelwatch run` without Kafka.
//!
//! The [`Client`] posts parcels of records, one at a time. The [`Endpoint`] answers only once the bus has the
//! whole parcel, and remembers nothing between requests. So a crash on either side can repeat records, which is
//! harmless, and cannot lose any.

mod client;
pub mod parcel;
mod server;
mod settings;
mod token;

pub use client::{Client, Error};
pub use server::{Endpoint, Intake};
pub use settings::Settings;

/// Where parcels are posted, below the configured URL.
const PATH: &str = "/agent/records";
