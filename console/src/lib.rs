//! The console: a web page and a JSON API over what the notifier has stored.
//!
//! It keeps no state. It reads the notifier's last commit and sends it commands, both through a [`Backend`], so
//! every replica shows the same, active or not. It reads only while somebody is looking.
//!
//! [`Office`] answers the questions and carries out the requests, [`Server`] offers it over HTTP, and
//! [`Client`] is the other end.

pub mod api;
mod client;
mod feed;
mod filter;
mod office;
mod problem;
mod server;
mod settings;
mod token;

pub use client::Client;
pub use feed::{Backend, Entries};
pub use filter::{Filter, State};
pub use office::Office;
pub use problem::Problem;
pub use server::{Monitoring, Server};
pub use settings::{ConsoleUrl, Listen, Settings};
pub use token::Token;
