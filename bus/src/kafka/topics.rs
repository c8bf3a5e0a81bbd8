//! Creating the topics, or checking those that exist.
//!
//! Any number of processes may do this at once: a topic that another has just made counts as made, and is
//! then checked like any other.

use std::cell::OnceCell;
use std::time::Duration;

use rdkafka::admin::{
    AdminClient, AdminOptions, ConfigResource, NewTopic, ResourceSpecifier, TopicReplication,
};
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::producer::{BaseProducer, Producer};
use tokio_util::sync::CancellationToken;

use super::client::{Clients, Context, POLL, REQUEST, backoff, pause};
use super::plan::{CHANGELOG, Kind, Plan};
use crate::Error;
use crate::backend::{Stage, Topic};
use crate::settings::Kafka;

enum Found {
    Partitions(i32),
    Missing,
    /// This client may not see it, as befits a stage that does not use it.
    Hidden,
}

pub fn prepare(clients: &Clients, settings: &Kafka, stop: &CancellationToken) -> Result<(), Error> {
    let config = clients.config.plain();
    // The admin client never reports why it cannot connect, so a producer asks for the metadata.
    let setup =
        Setup { clients, settings, stop, probe: clients.create(&config, ())?, admin: OnceCell::new() };
    setup.ensure(&Plan::stream(clients, settings, Topic::Logs))?;
    setup.ensure(&Plan::stream(clients, settings, Topic::Commands))?;
    setup.ensure(&Plan::dead_letters(clients, settings))?;
    setup.ensure(&Plan::checkpoints(clients))?;
    for stage in [Stage::Correlator, Stage::Notifier] {
        let input = Plan::stream(clients, settings, stage.input());
        if let Some(partitions) = setup.ensure(&input)? {
            setup.ensure(&Plan::changelog(clients, stage, partitions))?;
        }
    }
    Ok(())
}

struct Setup<'a> {
    clients: &'a Clients,
    settings: &'a Kafka,
    stop: &'a CancellationToken,
    probe: BaseProducer<Context>,
    admin: OnceCell<AdminClient<Context>>,
}

impl Setup<'_> {
    /// Returns the topic's number of partitions, unless it is hidden.
    fn ensure(&self, plan: &Plan) -> Result<Option<i32>, Error> {
        let wrong = |problem| Err(Error::Topic { topic: plan.name.clone(), problem });
        let found = self.retry(|| match self.look_up(&plan.name)? {
            Some(Found::Missing) if self.settings.create_topics => {
                self.create(plan)?;
                Ok(self.look_up(&plan.name)?.filter(|found| !matches!(found, Found::Missing)))
            }
            found => Ok(found),
        })?;
        match (found, &plan.exact) {
            (Found::Hidden, _) => Ok(None),
            (Found::Missing, _) => wrong(format!(
                "does not exist at {}; create it as docs/kafka.md shows, or set bus.kafka.create_topics to true",
                self.clients.health.brokers
            )),
            (Found::Partitions(count), Some(reason)) if count != plan.partitions => {
                wrong(format!("has {count} partitions and must have {}, {reason}", plan.partitions))
            }
            (Found::Partitions(count), _) => self.check_config(plan).map(|()| Some(count)),
        }
    }

    /// `None` if the brokers cannot say yet.
    fn look_up(&self, name: &str) -> Result<Option<Found>, Error> {
        let metadata = self.probe.client().fetch_metadata(Some(name), REQUEST / 2);
        let Ok(metadata) = metadata else {
            self.probe.poll(POLL);
            self.clients.health.no_answer();
            return Ok(None);
        };
        self.clients.health.answered();
        let Some(topic) = metadata.topics().first() else { return Ok(None) };
        Ok(match topic.error().map(Code::from) {
            None => {
                i32::try_from(topic.partitions().len()).ok().filter(|&count| count > 0).map(Found::Partitions)
            }
            Some(Code::UnknownTopicOrPartition) => Some(Found::Missing),
            Some(Code::TopicAuthorizationFailed) => Some(Found::Hidden),
            Some(Code::LeaderNotAvailable) => None,
            Some(code) => return Err(self.clients.failed(format!("look up {name}"), code)),
        })
    }

    fn create(&self, plan: &Plan) -> Result<(), Error> {
        let copies = self.settings.replication.as_ref().map_or(-1, |copies| copies.value.into());
        let mut topic = NewTopic::new(&plan.name, plan.partitions, TopicReplication::Fixed(copies));
        let milliseconds;
        match plan.kind {
            Kind::Changelog => topic.config.extend(CHANGELOG),
            Kind::Stream { retention, .. } => {
                milliseconds = retention.0.as_millis().to_string();
                topic.config.extend([("cleanup.policy", "delete"), ("retention.ms", &milliseconds)]);
            }
        }
        let outcome = self.wait(self.admin()?.create_topics([&topic], &options()))?;
        let code = match outcome.map(|mut results| results.pop()) {
            Ok(Some(Err((_, code)))) | Err(KafkaError::AdminOp(code)) => code,
            Ok(_) => {
                tracing::info!("created the Kafka topic {}", plan.name);
                return Ok(());
            }
            Err(error) => return Err(self.clients.failed(format!("create {}", plan.name), error)),
        };
        let advice = match code {
            Code::TopicAlreadyExists => return Ok(()),
            Code::InvalidReplicationFactor => "bus.kafka.replication cannot exceed the number of brokers",
            Code::TopicAuthorizationFailed | Code::ClusterAuthorizationFailed | Code::PolicyViolation => {
                "have it made beforehand, as docs/kafka.md shows"
            }
            Code::InvalidTopic | Code::InvalidConfig | Code::InvalidPartitions | Code::InvalidRequest => {
                "check the prefix, partitions and retention in bus.kafka"
            }
            _ => {
                self.clients.health.mention(&format!("cannot create {} yet: {code}", plan.name));
                return Ok(());
            }
        };
        Err(self.clients.failed(format!("create {}", plan.name), format!("{code}; {advice}")))
    }

    fn check_config(&self, plan: &Plan) -> Result<(), Error> {
        let name = &plan.name;
        let config = self.describe(name)?;
        let setting = |key| config.as_ref()?.get(key)?.value.as_deref();
        if let Some(bytes) = setting("max.message.bytes").and_then(|bytes| bytes.parse().ok())
            && self.clients.config.lower_record_size(bytes)
        {
            tracing::info!("records are kept to {bytes} bytes, the max.message.bytes of {name}");
        }
        let (policy, reason) = match plan.kind {
            Kind::Changelog => ("compact", "or state would expire"),
            Kind::Stream { .. } => ("delete", "or records with the same key would replace each other"),
        };
        match setting("cleanup.policy") {
            None => tracing::warn!(
                "cannot check that {name} has cleanup.policy={policy}; allow DescribeConfigs on it"
            ),
            Some(found) if found == policy => {}
            Some(found) => {
                let problem =
                    format!("has cleanup.policy={found} and must have cleanup.policy={policy}, {reason}");
                return Err(Error::Topic { topic: name.clone(), problem });
            }
        }
        if let (Kind::Stream { retention, configured: true }, Some(found)) =
            (&plan.kind, setting("retention.ms"))
            && found != retention.0.as_millis().to_string()
        {
            tracing::warn!(
                "{name} keeps its retention.ms={found}; the configured {retention} is for new topics only"
            );
        }
        Ok(())
    }

    /// `None` if the settings stay hidden. A refusal looks like a broker that has yet to hear of a new topic.
    fn describe(&self, name: &str) -> Result<Option<ConfigResource>, Error> {
        for length in backoff().take(3) {
            let answer =
                self.wait(self.admin()?.describe_configs([&ResourceSpecifier::Topic(name)], &options()))?;
            match answer.ok().and_then(|mut resources| resources.pop()?.ok()) {
                Some(resource) if !resource.entries.is_empty() => return Ok(Some(resource)),
                _ => self.rest(length)?,
            }
        }
        Ok(None)
    }

    /// Made only once a broker has answered, because nothing drains the errors that it queues.
    fn admin(&self) -> Result<&AdminClient<Context>, Error> {
        if let Some(admin) = self.admin.get() {
            return Ok(admin);
        }
        let admin = self.clients.create(&self.clients.config.plain(), ())?;
        Ok(self.admin.get_or_init(|| admin))
    }

    fn retry<T>(&self, attempt: impl Fn() -> Result<Option<T>, Error>) -> Result<T, Error> {
        let mut pauses = backoff();
        loop {
            match attempt()? {
                Some(value) => return Ok(value),
                None => self.rest(pauses.next().unwrap_or_default())?,
            }
        }
    }

    fn rest(&self, length: Duration) -> Result<(), Error> {
        pause(self.stop, length).then_some(()).ok_or(Error::Closed)
    }

    fn wait<T>(&self, future: impl Future<Output = T>) -> Result<T, Error> {
        self.clients.wait(self.stop, future).ok_or(Error::Closed)
    }
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(REQUEST * 3)).operation_timeout(Some(REQUEST * 2))
}
