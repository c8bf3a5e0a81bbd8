//! From settings to librdkafka's properties.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use keelwatch_settings::{Located, Secret};
use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;

use crate::Error;
use crate::settings::{Compression, Kafka, Mechanism, Sasl, Tls, properties};

/// What a user's properties may override.
const DEFAULTS: &[(&str, &str)] = &[
    ("client.id", "keelwatch"),
    ("socket.keepalive.enable", "true"),
    ("reconnect.backoff.ms", "250"),
    ("reconnect.backoff.max.ms", "2000"),
    // A dead replica keeps its partitions for this long. Brokers allow no less by default.
    ("session.timeout.ms", "6000"),
    ("heartbeat.interval.ms", "1000"),
    ("auto.commit.interval.ms", "1000"),
    // A dead correlator with no successor holds back the others' incidents for this long.
    ("transaction.timeout.ms", "10000"),
    // librdkafka's own buffers are 1 GiB to write and 64 MiB to read, for each client.
    ("queue.buffering.max.kbytes", "32768"),
    ("queued.max.messages.kbytes", "8192"),
    // An answer is unpacked whole, and stored objects can be 50 times their compressed size.
    ("max.partition.fetch.bytes", "131072"),
    // With that smaller buffer, the default pause of a second when it fills would cap the rate.
    ("fetch.queue.backoff.ms", "20"),
];

const RECORD_SIZE: &str = "message.max.bytes";
const USUAL_RECORD_SIZE: usize = 1_000_000;
/// librdkafka takes no lower limit.
const LEAST_RECORD_SIZE: usize = 1000;
/// Room for a record's framing and headers.
const OVERHEAD: usize = 200;

/// The properties that all clients share.
pub struct Config {
    shared: ClientConfig,
    /// The most that all the topics take, which holds unless the property is set.
    record_size: AtomicUsize,
    /// Values that must not appear in a message.
    pub secrets: Vec<String>,
}

impl Config {
    /// Reads the secrets.
    pub fn new(settings: &Kafka) -> Result<Self, Error> {
        let shared = DEFAULTS.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let mut config = Self { shared, record_size: USUAL_RECORD_SIZE.into(), secrets: Vec::new() };
        let protocol = match (&settings.sasl, &settings.tls) {
            (None, None) => "plaintext",
            (None, Some(_)) => "ssl",
            (Some(_), None) => "sasl_plaintext",
            (Some(_), Some(_)) => "sasl_ssl",
        };
        let codec = match settings.compression {
            Compression::None => "none",
            Compression::Gzip => "gzip",
            Compression::Snappy => "snappy",
            Compression::Lz4 => "lz4",
            Compression::Zstd => "zstd",
        };
        let debug = settings.properties.contains_key("debug");
        config
            .shared
            .set("bootstrap.servers", settings.brokers.to_string())
            .set("security.protocol", protocol)
            .set("compression.codec", codec)
            .set("allow.auto.create.topics", "false")
            .set_log_level(if debug { RDKafkaLogLevel::Debug } else { RDKafkaLogLevel::Info });
        if settings.compression == Compression::Zstd {
            // At the default level, compressing is nearly half of the node agent's time.
            config.shared.set("compression.level", "1");
        }
        if let Some(tls) = &settings.tls {
            config.add_tls(tls)?;
        }
        if let Some(sasl) = &settings.sasl {
            config.add_sasl(sasl)?;
        }
        for (name, value) in &settings.properties {
            config.add_property(name, value)?;
        }
        // The bundled OpenSSL does not know where this system keeps its authorities.
        if ["ssl.ca.location", "ssl.ca.pem"].iter().all(|name| config.shared.get(name).is_none()) {
            config.shared.set("ssl.ca.location", "probe");
        }
        Ok(config)
    }

    fn add_tls(&mut self, tls: &Tls) -> Result<(), Error> {
        self.add_file("ssl.ca.location", "ca_file", tls.ca_file.as_ref())?;
        self.add_file("ssl.certificate.location", "cert_file", tls.cert_file.as_ref())?;
        self.add_file("ssl.key.location", "key_file", tls.key_file.as_ref())?;
        match &tls.key_password {
            Some(password) => self.add_secret("ssl.key.password", reveal("tls.key_password", password)?),
            None => Ok(()),
        }
    }

    fn add_file(&mut self, name: &str, key: &str, path: Option<&Located<PathBuf>>) -> Result<(), Error> {
        let Some(path) = path else { return Ok(()) };
        // Not quoted, as a key pasted in place of its path would be.
        std::fs::metadata(&path.value).map_err(|error| {
            Error::Settings(format!("bus.kafka.tls.{key}, on line {}, cannot be read: {error}", path.line))
        })?;
        self.shared.set(name, path.to_string_lossy());
        Ok(())
    }

    fn add_sasl(&mut self, sasl: &Sasl) -> Result<(), Error> {
        let mechanism = match sasl.mechanism {
            Mechanism::Plain => "PLAIN",
            Mechanism::ScramSha256 => "SCRAM-SHA-256",
            Mechanism::ScramSha512 => "SCRAM-SHA-512",
        };
        self.shared.set("sasl.mechanisms", mechanism);
        self.shared.set("sasl.username", reveal("sasl.username", &sasl.username)?);
        self.add_secret("sasl.password", reveal("sasl.password", &sasl.password)?)
    }

    fn add_property(&mut self, name: &str, source: &Secret) -> Result<(), Error> {
        let value = reveal(&format!("properties.{name}"), source)?;
        let sensitive = ["password", "passphrase", "secret", "key.pem", "oauthbearer.config"];
        if !matches!(source, Secret::Inline(_)) || sensitive.iter().any(|word| name.contains(word)) {
            return self.add_secret(name, value);
        }
        self.shared.set(name, value);
        Ok(())
    }

    fn add_secret(&mut self, name: &str, value: String) -> Result<(), Error> {
        // Tried alone, because the error from creating a client would quote the value.
        properties::try_out(name, Some(&value)).map_err(Error::Settings)?;
        self.shared.set(name, &value);
        self.secrets.push(value);
        Ok(())
    }

    /// The largest record that a producer takes, key included.
    pub fn record_limit(&self) -> usize {
        self.record_size().saturating_sub(OVERHEAD)
    }

    /// Heeds a topic's limit, so that no record is sent only to be refused. Says whether that changed anything.
    pub fn lower_record_size(&self, bytes: usize) -> bool {
        let before = self.record_size();
        self.record_size.fetch_min(bytes.max(LEAST_RECORD_SIZE), Ordering::Relaxed);
        self.record_size() < before
    }

    fn record_size(&self) -> usize {
        let configured = self.shared.get(RECORD_SIZE).and_then(|bytes| bytes.parse().ok());
        configured.unwrap_or(self.record_size.load(Ordering::Relaxed))
    }

    /// For metadata and administration.
    pub fn plain(&self) -> ClientConfig {
        self.shared.clone()
    }

    /// Keeps order and retries for ever.
    pub fn producer(&self) -> ClientConfig {
        let mut config = self.ordered();
        config.set("message.timeout.ms", "0");
        config
    }

    pub fn transactional(&self, id: &str) -> ClientConfig {
        let mut config = self.ordered();
        config.set("transactional.id", id);
        // A transaction that follows another is refused for a moment. With the defaults, a commit takes 70 ms.
        for (name, value) in [("retry.backoff.ms", "5"), ("linger.ms", "1")] {
            if config.get(name).is_none() {
                config.set(name, value);
            }
        }
        config
    }

    fn ordered(&self) -> ClientConfig {
        let mut config = self.plain();
        // Java's partitioner, so that other tools agree with us on where a key belongs.
        config.set("enable.idempotence", "true").set("partitioner", "murmur2_random");
        config.set(RECORD_SIZE, self.record_size().to_string());
        config
    }

    /// Stores and commits no offset by itself.
    pub fn consumer(&self, group: &str) -> ClientConfig {
        let mut config = self.plain();
        config
            .set("group.id", group)
            .set("partition.assignment.strategy", "cooperative-sticky")
            .set("auto.offset.reset", "earliest")
            .set("isolation.level", "read_committed")
            .set("enable.auto.commit", "false")
            .set("enable.auto.offset.store", "false");
        config
    }
}

fn reveal(key: &str, secret: &Secret) -> Result<String, Error> {
    secret.reveal().map_err(|reason| Error::Settings(format!("bus.kafka.{key}: {reason}")))
}
