//! Tests of the binary that need no service.

mod captures;
mod completions;
mod configuration;
mod console;
mod deliver;
mod explain;
mod monitoring;
mod node;
mod node_agent;
mod on_call;
mod process;
mod reloading;
mod replay;
mod running;
mod scrape;
mod stopping;
mod trying_out;
mod workspace;
