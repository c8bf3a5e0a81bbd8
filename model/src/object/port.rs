//! Ports, and what is aimed at them: probes and the addresses in a container's environment.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::is_default;

/// A port that a container declares or a Service offers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Port {
    pub number: u16,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub protocol: Protocol,
    /// The pods' port that a Service sends it to.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<PortRef>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Protocol {
    #[default]
    Tcp,
    Udp,
    Sctp,
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tcp => "TCP",
            Self::Udp => "UDP",
            Self::Sctp => "SCTP",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PortRef {
    Number(u16),
    Name(String),
}

impl PortRef {
    pub fn names(&self, port: &Port) -> bool {
        match self {
            Self::Number(number) => *number == port.number,
            Self::Name(name) => *name == port.name,
        }
    }
}

impl fmt::Display for PortRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Probe {
    pub kind: ProbeKind,
    pub handler: Handler,
    #[serde(default, skip_serializing_if = "is_default")]
    pub port: Option<PortRef>,
    /// The seconds from a container's start to the first attempt.
    pub delay: u32,
    /// The seconds from a container's start to the attempt after which the kubelet gives up.
    pub patience: u32,
}

/// Spelled as the kubelet's events spell them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ProbeKind {
    Startup,
    Liveness,
    Readiness,
}

impl ProbeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Startup => "Startup",
            Self::Liveness => "Liveness",
            Self::Readiness => "Readiness",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handler {
    Http,
    Https,
    Grpc,
    Tcp,
    Exec,
}

impl Handler {
    pub fn name(self) -> &'static str {
        match self {
            Self::Http => "HTTP",
            Self::Https => "HTTPS",
            Self::Grpc => "gRPC",
            Self::Tcp => "TCP",
            Self::Exec => "a command",
        }
    }
}

/// An address inside the cluster that a container is given. Nothing else of the variable's value is kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub variable: String,
    pub host: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub port: Option<u16>,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.variable, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}
