//! The other end of the API, with the same calls as [`Office`](crate::Office).

use std::net::IpAddr;
use std::time::Duration;

use keelwatch_model::text::with_causes;
use keelwatch_notify::SilenceRow;
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Url};
use serde::de::DeserializeOwned;

use crate::api::{Acknowledge, Detail, EndSilence, Listing, NewSilence, Receipt, Silences, Summary};
use crate::{ConsoleUrl, Filter, Problem, Token};

/// Longer than the server takes over any request.
const PATIENCE: Duration = Duration::from_secs(40);

pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: Option<Token>,
}

impl Client {
    /// It contacts nobody.
    pub fn new(ConsoleUrl(base): ConsoleUrl, token: Option<Token>) -> Result<Self, Problem> {
        let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let builder = reqwest::Client::builder().timeout(PATIENCE).redirect(Policy::none());
        let http = if is_local { builder.no_proxy() } else { builder }.build();
        Ok(Self { http: http.map_err(|error| Problem::unavailable(with_causes(&error)))?, base, token })
    }

    pub async fn incidents(&self, filter: &Filter) -> Result<Listing, Problem> {
        let mut url = self.url(&["incidents"]);
        url.query_pairs_mut().extend_pairs(filter.to_query());
        self.call(self.http.get(url)).await
    }

    pub async fn incident(&self, id: &str) -> Result<Detail, Problem> {
        self.call(self.http.get(self.url(&["incidents", id]))).await
    }

    pub async fn silences(&self) -> Result<Silences, Problem> {
        self.call(self.http.get(self.url(&["silences"]))).await
    }

    pub async fn acknowledge(&self, id: &str, asked: Acknowledge) -> Result<Receipt<Summary>, Problem> {
        self.call(self.http.post(self.url(&["incidents", id, "acknowledge"])).json(&asked)).await
    }

    pub async fn silence(&self, asked: NewSilence) -> Result<Receipt<SilenceRow>, Problem> {
        self.call(self.http.post(self.url(&["silences"])).json(&asked)).await
    }

    pub async fn end_silence(&self, id: &str, asked: EndSilence) -> Result<Receipt<SilenceRow>, Problem> {
        self.call(self.http.post(self.url(&["silences", id, "end"])).json(&asked)).await
    }

    fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(["api", "v1"]).extend(segments);
        }
        url
    }

    /// An answer that is not the console's is never quoted: a gateway's error page may repeat the request.
    async fn call<T: DeserializeOwned>(&self, mut request: RequestBuilder) -> Result<T, Problem> {
        if let Some(Token(token)) = &self.token {
            request = request.bearer_auth(token);
        }
        let base = &self.base;
        let lost = |error: reqwest::Error| {
            Problem::unavailable(format!(
                "cannot reach a console at {base}: {}",
                with_causes(&error.without_url())
            ))
        };
        let response = request.send().await.map_err(lost)?;
        let (status, body) = (response.status(), response.bytes().await.map_err(lost)?);
        let foreign =
            |_| Problem::new(status, format!("{base} answered {status}, and not as a keelwatch console"));
        if status.is_success() {
            return serde_json::from_slice(&body).map_err(foreign);
        }
        Err(Problem { status, ..serde_json::from_slice(&body).map_err(foreign)? })
    }
}
