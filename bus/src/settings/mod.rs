//! The `bus:` section of the configuration file.

mod brokers;
pub(crate) mod properties;
mod security;

use std::collections::BTreeMap;
use std::path::PathBuf;

use keelwatch_settings::{Located, Secret, SettingsError, Span, from_text};
use serde::{Deserialize, Deserializer};

pub use brokers::Brokers;
pub use security::{Mechanism, Sasl, Tls};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where the embedded bus keeps its state. Without it, state is in memory and ends with the process.
    pub state_file: Option<Located<PathBuf>>,
    /// Whether the state file also keeps every signal and incident that was committed. It grows without bound.
    pub journal: Option<Located<bool>>,
    /// Used once it names brokers.
    pub kafka: Kafka,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kafka {
    /// The brokers to ask first, each as `host:port`.
    pub brokers: Brokers,
    /// Begins the name of every topic, consumer group and transactional id.
    #[serde(deserialize_with = "prefix")]
    pub prefix: String,
    /// Whether missing topics are created. Existing ones are checked and never changed.
    pub create_topics: bool,
    pub partitions: Partitions,
    /// Copies of each new topic. The default is the brokers'.
    pub replication: Option<Located<i16>>,
    pub retention: Retention,
    pub compression: Compression,
    /// `true`, or the certificates to use.
    #[serde(deserialize_with = "security::tls")]
    pub tls: Option<Tls>,
    pub sasl: Option<Sasl>,
    /// librdkafka properties, given to every client.
    #[serde(deserialize_with = "keelwatch_settings::properties")]
    pub properties: BTreeMap<String, Located<Secret>>,
}

impl Default for Kafka {
    fn default() -> Self {
        Self {
            brokers: Brokers::default(),
            prefix: "keelwatch".into(),
            create_topics: true,
            partitions: Partitions::default(),
            replication: None,
            retention: Retention::default(),
            compression: Compression::default(),
            tls: None,
            sasl: None,
            properties: BTreeMap::new(),
        }
    }
}

/// A count that is given must match a topic that exists; one that is left out accepts any.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Partitions {
    /// The most scanners that can work at once. 6 for a new topic.
    pub logs: Option<Located<i32>>,
    /// The most correlators that can work at once, each on whole clusters. 3 for a new topic.
    pub signals: Option<Located<i32>>,
}

/// How long new topics keep their records.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// 6 hours unless given.
    pub logs: Option<Located<Span>>,
    /// 3 days unless given.
    pub signals: Option<Located<Span>>,
    /// 7 days unless given.
    pub incidents: Option<Located<Span>>,
    /// 3 days unless given.
    pub commands: Option<Located<Span>>,
    /// 3 days unless given.
    pub dead_letters: Option<Located<Span>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compression {
    None,
    Gzip,
    Snappy,
    Lz4,
    #[default]
    Zstd,
}

impl Settings {
    /// Whether brokers are configured, without which every stage must run in one process.
    pub fn uses_kafka(&self) -> bool {
        !self.kafka.brokers.is_empty()
    }

    pub(crate) fn keeps_journal(&self) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.value)
    }

    /// The checks that span fields, and those of the librdkafka properties. It reads no secret.
    pub fn check(&self, file: &str) -> Result<(), SettingsError> {
        self.find_mistake().map_err(|(line, message)| SettingsError::new(file, line, message))
    }

    /// Reads the secrets and looks for the certificates, as opening the bus would. It contacts nobody.
    pub fn check_secrets(&self) -> Result<(), crate::Error> {
        if self.uses_kafka() { crate::kafka::Config::new(&self.kafka).map(drop) } else { Ok(()) }
    }

    fn find_mistake(&self) -> Result<(), Mistake> {
        if let Some(file) = self.state_file.as_ref().filter(|_| self.uses_kafka()) {
            return Err((file.line, "with brokers, state is kept in Kafka; remove `state_file`".into()));
        }
        if let Some(journal) = self.journal.as_ref().filter(|on| on.value && self.state_file.is_none()) {
            return Err((
                journal.line,
                "the journal is kept in `state_file`; set that, or remove this".into(),
            ));
        }
        let Kafka { partitions, replication, retention, tls, .. } = &self.kafka;
        if let Some(count) =
            [&partitions.logs, &partitions.signals].into_iter().flatten().find(|n| n.value < 1)
        {
            return Err((count.line, "a topic needs at least 1 partition".into()));
        }
        if let Some(copies) = replication.as_ref().filter(|copies| copies.value < 1) {
            return Err((
                copies.line,
                "`replication` is at least 1; leave it out for the brokers' default".into(),
            ));
        }
        let Retention { logs, signals, incidents, commands, dead_letters } = retention;
        let mut spans = [logs, signals, incidents, commands, dead_letters].into_iter().flatten();
        if let Some(span) = spans.find(|span| span.value < Span::from_secs(60)) {
            return Err((
                span.line,
                "records could expire before they are read; keep them at least `1m`".into(),
            ));
        }
        tls.as_ref().map_or(Ok(()), Tls::check)?;
        properties::check(&self.kafka)
    }
}

/// A line and what is wrong on it.
type Mistake = (u64, String);

fn prefix<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    from_text(deserializer, "a topic prefix", |text| {
        // The dot before the topic's own name is added, so one that was written is not doubled.
        let prefix = text.strip_suffix('.').unwrap_or(text);
        let legal = prefix.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        match prefix.len() {
            1..=200 if legal => Ok(prefix.to_owned()),
            _ => Err(format!(
                "`{text}` cannot begin a topic name; use 1 to 200 letters, digits, `.`, `_` or `-`"
            )),
        }
    })
}
