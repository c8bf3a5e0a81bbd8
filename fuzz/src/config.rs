//! The configuration file, and each of its values as a duration, a glob, broker addresses and a quantity.

// The rest of that crate needs librdkafka.
#[path = "../../bus/src/settings/brokers.rs"]
mod brokers;

use brokers::Brokers;
use keelwatch_correlate::parsers::quantity;
use keelwatch_settings::{Glob, Span};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    brokers: Brokers,
    ingest: keelwatch_ingest::Settings,
    agents: keelwatch_link::Settings,
    rules: keelwatch_correlate::Settings,
    notify: keelwatch_notify::Settings,
}

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    // Like the start of every command, this opens no file and calls nobody.
    crate::check_yaml(text, |text| {
        let config = keelwatch_settings::parse::<Option<Config>>("k.yaml", text)?.unwrap_or_default();
        check_brokers(&config.brokers);
        config.ingest.check("k.yaml")?;
        config.agents.check("k.yaml")?;
        config.notify.check("k.yaml")
    });
    text.lines().map(|line| line.split_once(": ").map_or(line, |(_, value)| value)).for_each(check_value);
}

fn check_value(text: &str) {
    if let Ok(span) = text.parse::<Span>() {
        assert_eq!(span.to_string().parse(), Ok(span), "{text:?}");
    }
    if let Some(glob) = text.parse().ok().filter(Glob::is_literal) {
        let name = glob.as_str();
        assert!(glob.matches(name) && !glob.matches(&format!("{name}x")), "{text:?}");
    }
    text.parse().iter().for_each(check_brokers);
    if let Some(amount) = quantity(text) {
        assert!(amount.is_finite(), "{text:?} cannot be compared");
    }
}

/// librdkafka gets them as one text, and must find the same addresses in it.
fn check_brokers(brokers: &Brokers) {
    let text = brokers.to_string();
    assert_eq!(text.parse().as_ref(), Ok(brokers));
    assert!(text.is_empty() == brokers.is_empty() && !text.contains(['@', '/', ' ']), "{text:?}");
}
