//! The `monitoring:` section of the configuration file.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};

use keelwatch_settings::{Located, from_text};
use serde::{Deserialize, Deserializer};

pub(crate) const DEFAULT_ADDRESS: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 8441));

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub enabled: bool,
    pub listen: Option<Located<Listen>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, listen: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Listen(pub SocketAddr);

impl<'de> Deserialize<'de> for Listen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer, "an IP address and a port", |text| {
            text.trim().parse().map(Self).map_err(|_| {
                "this is not an IP address and a port; write `0.0.0.0:8441`, or `\"[::]:8441\"` for IPv6"
                    .into()
            })
        })
    }
}
