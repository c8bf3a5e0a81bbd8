//! The places that messages go. Each makes one attempt and names its [`Outcome`]; the outbox does the rest.

mod alertmanager;
mod egress;
mod email;
mod http;
mod pagerduty;
mod secrets;
mod slack;
mod switch;
mod terminal;
#[cfg(test)]
mod tests;
mod webhook;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use governor::Quota;
use keelwatch_settings::Located;

use egress::Egress;
pub(crate) use secrets::Secrets;
pub use slack::{Buttons, button_commands};
pub(crate) use switch::Switch;

use crate::Settings;
use crate::dedup::Style;
use crate::message::{Digest, Message, Thread};
use crate::settings::{Kind, Link, Mistake, Receiver};

const DEADLINE: Duration = Duration::from_secs(30);

pub(crate) trait Destination: Send + Sync {
    fn style(&self) -> Style;

    /// `thread` is what an earlier delivery about the same incident returned.
    fn send<'a>(&'a self, message: &'a Message, thread: Option<&'a Thread>) -> BoxFuture<'a, Outcome>;

    fn takes_digests(&self) -> bool {
        false
    }

    fn send_digest<'a>(&'a self, _: &'a Digest) -> BoxFuture<'a, Outcome> {
        Box::pin(async { Outcome::Rejected("this receiver takes no digests".into()) })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// `thread` is set if the message began one.
    Delivered { thread: Option<Thread>, warning: Option<String> },
    /// `after` is the delay that the receiver asked for.
    Retry { error: String, after: Option<Duration> },
    /// Sending it again would not help.
    Rejected(String),
}

impl Outcome {
    pub const DELIVERED: Self = Self::Delivered { thread: None, warning: None };

    pub fn retry(error: String) -> Self {
        Self::Retry { error, after: None }
    }
}

/// A receiver that is ready to be sent to.
pub(crate) struct Connected {
    pub name: String,
    pub destination: Arc<dyn Destination>,
    pub secrets: Secrets,
    pub quota: Quota,
    pub deadline: Duration,
}

/// What a destination is made from, besides its own keys.
struct Setup<'a> {
    egress: Egress,
    secrets: Secrets,
    links: &'a [Link],
}

pub(crate) fn connect_all(settings: &Settings) -> Result<Vec<Connected>, Mistake> {
    if settings.receivers.is_empty() {
        let value = Receiver { terminal: Some(Default::default()), ..Receiver::default() };
        return Ok(vec![connect("terminal", &Located { value, line: 0 }, &settings.links)?]);
    }
    settings.receivers.iter().map(|(name, receiver)| connect(name, receiver, &settings.links)).collect()
}

/// Reads one receiver's secrets and certificates. It contacts nobody.
pub(crate) fn connect(
    name: &str,
    receiver: &Located<Receiver>,
    links: &[Link],
) -> Result<Connected, Mistake> {
    let connected = || {
        let mut secrets = Secrets::default();
        let mut setup = Setup { egress: Egress::new(receiver, &mut secrets)?, secrets, links };
        let (destination, quota) = build(Kind::of(receiver)?, &mut setup)?;
        Ok(Connected {
            name: name.to_owned(),
            destination,
            secrets: setup.secrets,
            quota: receiver.rate_limit.as_ref().map_or(Ok(quota), |limit| limit.quota(limit.line))?,
            deadline: deadline(receiver),
        })
    };
    connected().map_err(|mistake: Mistake| mistake.of_receiver(name))
}

/// The destination, and its rate unless another is configured.
fn build(kind: Kind<'_>, setup: &mut Setup<'_>) -> Result<(Arc<dyn Destination>, Quota), Mistake> {
    Ok(match kind {
        Kind::SlackWebhook(url) => (Arc::new(slack::Incoming::new(url, setup)?), per_minute(60, 1)),
        // `chat.update` allows fewer calls than `chat.postMessage`.
        Kind::SlackBot { token, channel, slack } => {
            (Arc::new(slack::Bot::new(token, channel, slack, setup)?), per_minute(50, 1))
        }
        Kind::Email(keys) => (Arc::new(email::Email::new(keys, setup)?), per_minute(30, 10)),
        Kind::Webhook(keys) => (Arc::new(webhook::Webhook::new(keys, setup)?), per_minute(600, 20)),
        // Together they stay within the 120 a minute that one routing key is allowed.
        Kind::PagerDuty(keys) => (Arc::new(pagerduty::PagerDuty::new(keys, setup)?), per_minute(100, 20)),
        Kind::Alertmanager(keys) => {
            (Arc::new(alertmanager::Alertmanager::new(keys, setup)?), per_minute(6000, 100))
        }
        Kind::Terminal(keys) => (Arc::new(terminal::Terminal::new(keys, setup.links)), per_minute(6000, 100)),
    })
}

fn deadline(receiver: &Receiver) -> Duration {
    receiver.timeout.as_ref().map_or(DEADLINE, |timeout| timeout.0)
}

fn per_minute(messages: u32, burst: u32) -> Quota {
    let count = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
    Quota::per_minute(count(messages)).allow_burst(count(burst))
}
