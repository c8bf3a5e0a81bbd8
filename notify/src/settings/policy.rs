//! What teams may ask for in their own subscriptions.

use std::collections::BTreeMap;

use keelwatch_model::{TeamReceiver, TeamSubscription};
use keelwatch_settings::{Glob, Located, did_you_mean};
use serde::Deserialize;

use super::matchers::{selector, topics};
use super::{Settings, Subscription};
use crate::message::Team;
use crate::routing::Target;

/// The most entries in any one list, and the most bytes in any one value.
const MOST_ENTRIES: usize = 20;
const LONGEST_VALUE: usize = 317;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    /// The receivers that teams may name.
    pub receivers: Located<Vec<Located<String>>>,
    /// The Slack channels that they may choose, as they must write them.
    #[serde(default)]
    pub channels: Vec<Glob>,
    /// The domains of the mail addresses that they may choose, in lower case.
    #[serde(default)]
    pub mail_domains: Vec<Glob>,
}

/// Why a team's subscription is not in force. It is written for that team, and holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

/// A team's subscription that the policy allows.
pub(crate) struct Grant {
    pub matchers: Subscription,
    pub targets: Vec<Target>,
}

impl Settings {
    /// Checks a team's subscription against the policy. It reads no secret.
    pub fn admit(&self, subscription: &TeamSubscription) -> Result<(), Refusal> {
        self.allowance().grant(subscription).map(drop)
    }

    pub(crate) fn allowance(&self) -> Allowance {
        let choice = |name: &Located<String>| {
            let receiver = self.receivers.get(&name.value)?;
            let choice = match &receiver.slack {
                Some(slack) if slack.token.is_some() => Choice::Channel,
                _ if receiver.email.is_some() => Choice::Addresses,
                _ => Choice::Nothing,
            };
            Some((name.value.clone(), choice))
        };
        let receivers = self.teams.iter().flat_map(|policy| policy.receivers.iter()).filter_map(choice);
        Allowance { policy: self.teams.clone(), receivers: receivers.collect() }
    }
}

/// The policy, with what it needs to know of the receivers.
#[derive(Default)]
pub(crate) struct Allowance {
    policy: Option<Policy>,
    receivers: BTreeMap<String, Choice>,
}

/// What a team can choose at a receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Channel,
    Addresses,
    Nothing,
}

impl Allowance {
    pub fn grant(&self, subscription: &TeamSubscription) -> Result<Grant, Refusal> {
        let TeamSubscription { cluster, namespace, spec, .. } = subscription;
        let grant = || {
            self.policy()?;
            ensure(!namespace.is_empty(), || "a subscription must be in a namespace".into())?;
            ensure(!spec.receivers.is_empty(), || "`receivers` is empty; name at least one".into())?;
            bounded("receivers", spec.receivers.iter().map(|receiver| &receiver.name))?;
            bounded("topics", &spec.topics)?;
            bounded("labels", spec.labels.keys())?;
            bounded("labels", spec.labels.values())?;
            let topics = topics(&spec.topics)?;
            let (min_severity, labels) = (spec.min_severity, selector(&spec.labels)?);
            let targets = spec.receivers.iter().map(|TeamReceiver { name, channel, to }| {
                let (cluster, namespace) = (cluster.clone(), namespace.clone());
                let mut team = Team { cluster, namespace, channel: channel.clone(), to: to.clone() };
                team.to.sort();
                team.to.dedup();
                self.allows(name, &team).map(|()| Target { receiver: name.clone(), team })
            });
            Ok(Grant {
                matchers: Subscription { topics, min_severity, labels, ..Subscription::default() },
                targets: targets.collect::<Result<_, _>>()?,
            })
        };
        grant().map_err(Refusal)
    }

    fn policy(&self) -> Result<&Policy, String> {
        let off = "team subscriptions are off; an administrator can turn them on with `notify.teams`";
        self.policy.as_ref().ok_or_else(|| off.into())
    }

    /// Whether a team may use `receiver` in this way.
    pub fn allows(&self, receiver: &str, Team { channel, to, .. }: &Team) -> Result<(), String> {
        let policy = self.policy()?;
        let Some(&choice) = self.receivers.get(receiver) else {
            let hint = did_you_mean(receiver, self.receivers.keys().map(String::as_str));
            return Err(format!("teams may not use the receiver {receiver:?}; {hint}"));
        };
        bounded("channel", channel)?;
        bounded("to", to)?;
        if let Some(channel) = channel {
            ensure(choice == Choice::Channel, || format!("the receiver `{receiver}` takes no `channel`"))?;
            let name = channel.strip_prefix('#').unwrap_or(channel);
            ensure(is_word(name, "-_."), || format!("{channel:?} is not the name or ID of a channel"))?;
            listed("channel", channel, &policy.channels)?;
        }
        for address in to {
            ensure(choice == Choice::Addresses, || format!("the receiver `{receiver}` takes no `to`"))?;
            // Quotes, `%` and `!` in the local part can make a relay forward the mail to another domain.
            let parsed = address.parse::<lettre::Address>().ok().filter(|it| is_word(it.user(), "-_.+'"));
            let parsed = parsed
                .ok_or_else(|| format!("{address:?} is not a plain mail address, like team@example.com"))?;
            listed("mail domain", &parsed.domain().to_lowercase(), &policy.mail_domains)?;
        }
        Ok(())
    }
}

fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn is_word(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
}

fn bounded<'a>(key: &str, values: impl IntoIterator<Item = &'a String>) -> Result<(), String> {
    values.into_iter().enumerate().try_for_each(|(index, value)| {
        ensure(index < MOST_ENTRIES, || format!("`{key}` has more than {MOST_ENTRIES} entries"))?;
        ensure(value.len() <= LONGEST_VALUE, || format!("`{key}` has a value over {LONGEST_VALUE} bytes"))
    })
}

fn listed(what: &str, value: &str, allowed: &[Glob]) -> Result<(), String> {
    ensure(allowed.iter().any(|glob| glob.matches(value)), || {
        let allowed: Vec<&str> = allowed.iter().map(Glob::as_str).collect();
        let allowed = if allowed.is_empty() { "none".into() } else { allowed.join(", ") };
        format!("teams may not use the {what} `{value}`; allowed: {allowed}")
    })
}
