//! Services and what stands behind them.

use serde::{Deserialize, Serialize};

use super::Port;
use crate::{Labels, is_default};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Service {
    /// Empty for a headless Service.
    #[serde(skip_serializing_if = "is_default")]
    pub ips: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub selector: Labels,
    pub ports: Vec<Port>,
    /// For the type `LoadBalancer`: whether it has been given an address.
    #[serde(skip_serializing_if = "is_default")]
    pub load_balancer_ready: Option<bool>,
}

impl Service {
    /// `None` without a cluster IP: such a Service is only a name, and what it names answers on any port it likes.
    pub fn offers(&self, number: u16) -> Option<bool> {
        let is_proxied = !self.ips.is_empty() && !self.ports.is_empty();
        is_proxied.then(|| self.ports.iter().any(|port| port.number == number))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EndpointSlice {
    /// The Service it belongs to, in its own namespace.
    pub service: String,
    /// How many of its endpoints are ready.
    pub ready: u32,
}
