//! The agent's end.

use std::time::Duration;

use keelwatch_model::text::{cut_middle, with_causes};
use keelwatch_model::{Record, wire};
use keelwatch_settings::{Secret, SettingsError};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE};
use reqwest::{Certificate, ClientBuilder, StatusCode, redirect};

use crate::parcel::{self, Item, Parcel};
use crate::server::IDLE;
use crate::settings::{read_token, unusable};
use crate::token::Token;
use crate::{PATH, Settings};

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const ANSWER_DEADLINE: Duration = Duration::from_secs(45);

/// It never holds the token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("cannot reach keelwatch at {url}: {reason}")]
    Unreachable { url: String, reason: String },
    #[error("keelwatch at {url} says that the token is wrong; {secret} must match its `agents.token`")]
    WrongToken { url: String, secret: String },
    #[error(
        "{url} answers HTTP {status}, which keelwatch does not; check that `agents.url` leads to `agents.listen`"
    )]
    Stranger { url: String, status: StatusCode },
    #[error("{url} answers HTTP {status}: {reason}")]
    Refused { url: String, status: StatusCode, reason: String },
    #[error("keelwatch at {url} refuses this agent: {reason}")]
    OtherCluster { url: String, reason: String },
    #[error("an agent may send only logs, its own heartbeats and losses")]
    NotAnAgents,
}

impl Error {
    /// Whether this agent must be changed and restarted before another try can work.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::OtherCluster { .. } | Self::NotAnAgents)
    }
}

pub struct Client {
    http: reqwest::Client,
    /// As configured, without a final slash.
    url: String,
    secret: Secret,
    token: Token,
    cluster: String,
    node: String,
    /// Whether the last delivery went through.
    in_touch: bool,
}

impl Client {
    /// Calls nobody, and gives `None` unless the settings have a URL. Every record will arrive as one of
    /// `cluster` and `node`.
    pub fn new(
        settings: &Settings,
        file: &str,
        cluster: &str,
        node: &str,
    ) -> Result<Option<Self>, SettingsError> {
        let Some(url) = &settings.url else { return Ok(None) };
        let secret = settings.token(file, url.line)?;
        // Neither a proxy nor a redirect may take the token to somewhere that nobody configured.
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .http1_only()
            .connect_timeout(CONNECT_DEADLINE)
            .timeout(ANSWER_DEADLINE)
            .pool_idle_timeout(IDLE / 2)
            .user_agent(concat!("keelwatch/", env!("CARGO_PKG_VERSION")));
        // A bare node may have no authorities to load, and plain HTTP needs none.
        let http =
            if url.0.scheme() == "http" { http.tls_certs_only([]) } else { trust(http, settings, file)? };
        let failed = |error| {
            SettingsError::new(file, url.line, format!("cannot set up HTTP: {}", with_causes(&error)))
        };
        Ok(Some(Self {
            http: http.build().map_err(failed)?,
            url: url.0.as_str().trim_end_matches('/').to_owned(),
            token: read_token(secret, file)?,
            secret: secret.value.clone(),
            cluster: cluster.to_owned(),
            node: node.to_owned(),
            in_touch: false,
        }))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Tries once. After `Ok`, a crash of the other end can no longer lose these records. After an error it may
    /// have any part of them, and they must all be offered again.
    pub async fn deliver(&mut self, records: &[Record]) -> Result<(), Error> {
        let loads = parcel::pack(records).ok_or(Error::NotAnAgents)?;
        if !std::mem::take(&mut self.in_touch) {
            // The token may have been replaced.
            self.token = Token::read(&self.secret).unwrap_or_else(|_| self.token.clone());
            // With an empty parcel first, a bus that is stuck gets no pile of copies, and a refusal is read
            // where a long body would have been cut off.
            self.post(Vec::new()).await?;
        }
        for items in loads {
            self.post(items).await?;
        }
        self.in_touch = true;
        Ok(())
    }

    async fn post(&self, items: Vec<Item>) -> Result<(), Error> {
        let url = self.url.clone();
        let body = wire::encode(&Parcel { cluster: self.cluster.clone(), node: self.node.clone(), items });
        let request = self.http.post(format!("{url}{PATH}")).header(AUTHORIZATION, self.token.header());
        let mut response = match request.header(CONTENT_TYPE, "application/json").body(body).send().await {
            Ok(response) => response,
            Err(error) => return Err(Error::Unreachable { url, reason: explain(error) }),
        };
        let status = response.status();
        let said = response.chunk().await.ok().flatten().unwrap_or_default();
        let said = String::from_utf8_lossy(&said).replace(char::is_control, " ");
        let reason = cut_middle(self.token.removed_from(&said).trim(), 500).into_owned();
        Err(match status.as_u16() {
            // Nothing else counts: some other server's 200 must not pass for a receipt.
            204 => return Ok(()),
            ..=399 | 404 => Error::Stranger { url, status },
            401 => Error::WrongToken { url, secret: self.secret.to_string() },
            409 => Error::OtherCluster { url, reason },
            _ => Error::Refused { url, status, reason },
        })
    }
}

fn trust(http: ClientBuilder, settings: &Settings, file: &str) -> Result<ClientBuilder, SettingsError> {
    let Some(path) = &settings.ca_file else { return Ok(http) };
    let pem = std::fs::read(&path.value).map_err(|why| unusable(file, "ca_file", path, why))?;
    let roots = Certificate::from_pem_bundle(&pem).ok().filter(|roots| !roots.is_empty());
    Ok(http
        .tls_certs_only(roots.ok_or_else(|| unusable(file, "ca_file", path, "it holds no PEM certificate"))?))
}

fn explain(error: reqwest::Error) -> String {
    let text = with_causes(&error.without_url());
    let hints = [
        ("UnknownIssuer", "; set `agents.ca_file` to the authority of the endpoint's certificate"),
        ("InvalidContentType", "; the endpoint seems to have no TLS, while `agents.url` begins with https"),
        ("invalid HTTP version", "; the endpoint seems to use TLS, while `agents.url` begins with http"),
    ];
    let hint = hints.into_iter().find(|(sign, _)| text.contains(sign)).map_or("", |(_, hint)| hint);
    text + hint
}
