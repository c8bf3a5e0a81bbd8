//! The log as one flat JSON object a line.

use std::fmt;

use keelwatch_model::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

pub struct Lines;

#[derive(Serialize)]
struct Entry {
    time: String,
    level: String,
    target: &'static str,
    message: Value,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N>
    for Lines
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut entry = Entry::new(*event.metadata().level(), event.metadata().target(), String::new());
        event.record(&mut entry);
        writeln!(writer, "{entry}")
    }
}

/// A line that passes no filter.
pub fn error(message: String) -> impl fmt::Display {
    Entry::new(Level::ERROR, env!("CARGO_CRATE_NAME"), message)
}

impl Entry {
    fn new(level: Level, target: &'static str, message: String) -> Self {
        let (time, level) = (format!("{:.6}", Timestamp::now()), level.as_str().to_lowercase());
        Self { time, level, target, message: message.into(), fields: Map::new() }
    }

    fn put(&mut self, field: &Field, value: impl Into<Value>) {
        match field.name() {
            "message" => self.message = value.into(),
            name @ ("time" | "level" | "target") => {
                _ = self.fields.insert(format!("field.{name}"), value.into())
            }
            name => _ = self.fields.insert(name.to_owned(), value.into()),
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Visit for Entry {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.put(field, format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.put(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.put(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.put(field, value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.put(field, value);
    }
}
