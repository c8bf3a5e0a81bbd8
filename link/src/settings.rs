//! The `agents:` section of the configuration file. Both ends can share one file.

use std::net::SocketAddr;
use std::path::PathBuf;

use keelwatch_settings::{Located, Secret, SettingsError, from_text};
use reqwest::Url;
use serde::{Deserialize, Deserializer};

use crate::token::Token;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What an agent must present, at both ends.
    pub token: Option<Located<Secret>>,
    /// Where `keelwatch run` listens. Without it, there is no endpoint.
    pub listen: Option<Located<Listen>>,
    /// The endpoint's certificate and then its issuers, in PEM. Without it, the endpoint speaks plain HTTP.
    pub cert_file: Option<Located<PathBuf>>,
    pub key_file: Option<Located<PathBuf>>,
    /// Where an agent finds the endpoint.
    pub url: Option<Located<EndpointUrl>>,
    /// The only authorities that an agent trusts. By default, the system's.
    pub ca_file: Option<Located<PathBuf>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Listen(pub SocketAddr);

#[derive(Clone, Debug)]
pub struct EndpointUrl(pub Url);

impl Settings {
    /// Reads no file, and no secret but one that is written in place.
    pub fn check(&self, file: &str) -> Result<(), SettingsError> {
        let refuse = |line, message: &str| Err(SettingsError::new(file, line, message));
        if let Some(line) = line_of(&self.listen).or(line_of(&self.url)) {
            let token = self.token(file, line)?;
            if matches!(token.value, Secret::Inline(_)) {
                read_token(token, file)?;
            }
        }
        match (line_of(&self.cert_file), line_of(&self.key_file)) {
            (Some(line), None) => return refuse(line, "TLS needs a certificate and its key; add `key_file`"),
            (None, Some(line)) => {
                return refuse(line, "TLS needs a certificate and its key; add `cert_file`");
            }
            _ => {}
        }
        match self.url.as_ref().filter(|url| url.0.scheme() == "http" && self.ca_file.is_some()) {
            Some(url) => {
                refuse(url.line, "`ca_file` has no effect on plain HTTP; begin the URL with `https://`")
            }
            None => Ok(()),
        }
    }

    /// The token, which the key on `line` calls for.
    pub(crate) fn token(&self, file: &str, line: u64) -> Result<&Located<Secret>, SettingsError> {
        let message = "the agents' endpoint needs a token; add `token: {env: KEELWATCH_AGENT_TOKEN}` here";
        self.token.as_ref().ok_or_else(|| SettingsError::new(file, line, message))
    }

    /// The files that it names.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let certificates = [&mut self.cert_file, &mut self.key_file, &mut self.ca_file];
        let token = self.token.as_mut().and_then(|token| token.value.file_mut());
        certificates.into_iter().flatten().map(|file| &mut file.value).chain(token)
    }
}

fn line_of<T>(key: &Option<Located<T>>) -> Option<u64> {
    key.as_ref().map(|key| key.line)
}

pub(crate) fn read_token(secret: &Located<Secret>, file: &str) -> Result<Token, SettingsError> {
    Token::read(secret).map_err(|why| SettingsError::new(file, secret.line, why))
}

/// Why the file that `key` names cannot be used.
pub(crate) fn unusable(file: &str, key: &str, path: &Located<PathBuf>, why: impl ToString) -> SettingsError {
    let message = format!("cannot use {} as `{key}`: {}", path.display(), why.to_string());
    SettingsError::new(file, path.line, message)
}

impl<'de> Deserialize<'de> for Listen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer, "an IP address and a port", |text| {
            text.trim().parse().map(Self).map_err(|_| {
                "this is not an IP address and a port; write `0.0.0.0:7420`, or `\"[::]:7420\"` for IPv6"
                    .into()
            })
        })
    }
}

impl<'de> Deserialize<'de> for EndpointUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The text is never quoted, in case it holds a password.
        from_text(deserializer, "a URL", |text| {
            let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url =
                url.ok_or("this is not a usable URL; write one like `https://keelwatch.example.com:7420`")?;
            let has_login = !url.username().is_empty() || url.password().is_some();
            if has_login || url.query().is_some() || url.fragment().is_some() {
                return Err("this URL takes no login, query or fragment; the secret goes in `token`".into());
            }
            Ok(Self(url))
        })
    }
}
