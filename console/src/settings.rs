//! The `console:` section of the configuration file.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

use keelwatch_settings::{Located, Secret, SettingsError, from_text};
use reqwest::Url;
use serde::{Deserialize, Deserializer};

use crate::Token;

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8440);

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub enabled: bool,
    /// Anything but loopback needs a token.
    pub listen: Option<Located<Listen>>,
    pub token: Option<Located<Secret>>,
    /// Where people reach the console. Alerts link to it.
    pub url: Option<ConsoleUrl>,
    /// Further names by which it is reached.
    pub hosts: Vec<HostName>,
}

#[derive(Clone, Copy, Debug)]
pub struct Listen(pub SocketAddr);

/// An `http` or `https` URL that ends in a slash, and has no login, query or fragment.
#[derive(Clone, Debug)]
pub struct ConsoleUrl(pub(crate) Url);

/// In lower case, with no port.
#[derive(Clone, Debug)]
pub struct HostName(pub(crate) String);

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, listen: None, token: None, url: None, hosts: Vec::new() }
    }
}

impl Settings {
    /// Reads no secret but one that is written in place.
    pub fn check(&self, file: &str) -> Result<(), SettingsError> {
        let exposed = self.listen.as_ref().filter(|listen| !listen.0.ip().to_canonical().is_loopback());
        match (&self.token, exposed) {
            (None, Some(listen)) if self.enabled => Err(SettingsError::new(
                file,
                listen.line,
                format!(
                    "anyone who reaches {} could read logs and silence alerts; give the console a token, as in \
                     `token: {{env: KEELWATCH_CONSOLE_TOKEN}}`",
                    listen.0
                ),
            )),
            (Some(Located { value: Secret::Inline(_), .. }), _) => self.read_token(file).map(drop),
            _ => Ok(()),
        }
    }

    /// Gives `None` if no token is asked for.
    pub fn read_token(&self, file: &str) -> Result<Option<Token>, SettingsError> {
        let read = |secret: &Located<Secret>| {
            Token::read(secret).map_err(|why| SettingsError::new(file, secret.line, why))
        };
        self.token.as_ref().map(read).transpose()
    }

    pub fn address(&self) -> SocketAddr {
        self.listen.as_ref().map_or(DEFAULT_ADDRESS, |listen| listen.0)
    }

    /// What alerts link to.
    pub fn public_url(&self) -> Option<&ConsoleUrl> {
        self.url.as_ref().filter(|_| self.enabled)
    }

    /// The file that holds the token, if one does.
    pub fn path_mut(&mut self) -> Option<&mut PathBuf> {
        self.token.as_mut()?.value.file_mut()
    }
}

impl ConsoleUrl {
    /// How this machine reaches a console that listens at `address`.
    pub fn local(mut address: SocketAddr) -> Result<Self, String> {
        match address.ip() {
            IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        format!("http://{address}/").parse()
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for ConsoleUrl {
    type Err = String;

    /// The text is never quoted, in case it holds a password.
    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url = parsed.ok_or("write the console's address like `https://keelwatch.example.com`")?;
        if url.authority().contains('@') || url.query().or(url.fragment()).is_some() {
            return Err("the console's address takes no login, query or fragment".into());
        }
        if !url.path().ends_with('/') {
            url.set_path(&format!("{}/", url.path()));
        }
        Ok(Self(url))
    }
}

impl<'de> Deserialize<'de> for ConsoleUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer, "a URL", str::parse)
    }
}

impl<'de> Deserialize<'de> for Listen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let advice = |_| format!("write an IP address and a port, such as `{DEFAULT_ADDRESS}`");
        from_text(deserializer, "an IP address and a port", |text| {
            text.trim().parse().map(Self).map_err(advice)
        })
    }
}

impl<'de> Deserialize<'de> for HostName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer, "a host name", |text| {
            let name = text.trim().trim_end_matches('.');
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
                return Err(
                    "write a bare name such as `keelwatch.example.com`, with no scheme, port or `*`".into()
                );
            }
            Ok(Self(name.to_ascii_lowercase()))
        })
    }
}
