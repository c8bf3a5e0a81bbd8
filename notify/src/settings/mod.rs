//! The `notify:` section of the configuration file.

mod check;
mod destinations;
mod heartbeat;
mod link;
pub(crate) mod matchers;
pub(crate) mod policy;
mod receiver;
pub(crate) mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;

use keelwatch_model::Severity;
use keelwatch_settings::{Glob, Located, Span};
use serde::Deserialize;

pub(crate) use check::Mistake;
pub(crate) use destinations::Kind;
pub use heartbeat::Heartbeat;
pub use link::Link;
pub use policy::{Policy, Refusal};
pub use receiver::*;
pub use values::{Address, Header, HttpUrl};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where messages can go, by name. With none, alerts go to the terminal.
    pub receivers: BTreeMap<String, Located<Receiver>>,
    /// Who hears what. With none, every receiver that is not meant for teams hears everything.
    pub subscriptions: Vec<Subscription>,
    /// What teams may ask for in `Subscription` resources. Without it, those have no effect.
    pub teams: Option<Policy>,
    /// Links to dashboards and runbooks, shown in alerts.
    pub links: Vec<Link>,
    /// Send nothing, and count what would have been sent.
    pub shadow: bool,
    /// Gather the faults that are older than the first start into a summary, and page nobody for them.
    pub first_day: bool,
    /// A dead man's switch to ping.
    pub heartbeat: Option<Heartbeat>,
}

impl Default for Settings {
    fn default() -> Self {
        let (receivers, subscriptions, teams, links) = Default::default();
        Self { receivers, subscriptions, teams, links, shadow: false, first_day: true, heartbeat: None }
    }
}

impl Settings {
    /// Every file that the settings name.
    pub fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let of_receivers = self.receivers.values_mut().flat_map(|receiver| receiver.value.paths_mut());
        of_receivers.chain(self.heartbeat.iter_mut().flat_map(Heartbeat::paths_mut)).collect()
    }
}

/// Sends the incidents that pass all its matchers to its receivers. A matcher that is left out passes all.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subscription {
    pub receivers: Located<Vec<Located<String>>>,
    /// Any signature in the incident's chain matches one of these.
    #[serde(default)]
    pub topics: Vec<Located<Glob>>,
    pub min_severity: Option<Severity>,
    #[serde(default)]
    pub clusters: Vec<Glob>,
    /// The namespace of the cause, or of anything affected, matches one of these.
    #[serde(default)]
    pub namespaces: Vec<Glob>,
    /// That same namespace has all of these labels.
    #[serde(default)]
    pub namespace_labels: BTreeMap<String, Glob>,
    /// One affected workload has all of these labels, and is in such a namespace.
    #[serde(default)]
    pub labels: BTreeMap<String, Glob>,
    /// Tell people again at this interval, until the incident is acknowledged or over.
    pub remind_every: Option<Located<Span>>,
}
