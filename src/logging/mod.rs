//! keelwatch's own log, on standard error.

mod json;

use std::{env, fmt, io};

use anstream::{AutoStream, ColorChoice};
use tracing_subscriber::EnvFilter;

use crate::output::note;

const FILTER: &str = "KEELWATCH_LOG";
const FORMAT: &str = "KEELWATCH_LOG_FORMAT";
/// The Kubernetes client's own messages repeat, less helpfully, the errors that ingest reports.
const DEFAULT: &str = "warn,keelwatch=info,kube=off";

#[derive(PartialEq)]
enum Format {
    Text,
    Json,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The error is the name that was given.
fn format() -> Result<Format, String> {
    match variable(FORMAT) {
        Some(name) if name.eq_ignore_ascii_case("json") => Ok(Format::Json),
        Some(name) if !name.eq_ignore_ascii_case("text") => Err(name),
        _ => Ok(Format::Text),
    }
}

pub fn start() {
    let (filter, mistake) = match EnvFilter::try_new(variable(FILTER).as_deref().unwrap_or(DEFAULT)) {
        Ok(filter) => (filter, None),
        Err(mistake) => (EnvFilter::new(DEFAULT), Some(mistake)),
    };
    // It would report a closed standard error on standard error, and panic.
    let log =
        tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).log_internal_errors(false);
    if format() == Ok(Format::Json) {
        log.event_format(json::Lines).init();
        std::panic::set_hook(Box::new(|panic| last_words(panic)));
    } else {
        log.with_ansi(AutoStream::choice(&io::stderr()) != ColorChoice::Never).with_target(false).init();
    }
    if let Some(mistake) = mistake {
        tracing::warn!("ignored {FILTER}: {mistake}; write a filter such as `warn,keelwatch=debug`");
    }
    if let Err(name) = format() {
        tracing::warn!("ignored {FORMAT}: `{name}` is no format; write `text` or `json`");
    }
}

/// Why the command fails, in the log's format. No filter hides it.
pub fn last_words(error: impl fmt::Display) {
    match format() {
        Ok(Format::Json) => note(json::error(error.to_string())),
        _ => note(format_args!("error: {error}")),
    }
}
