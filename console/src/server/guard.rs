//! Who is answered, and what a browser may do with the answer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::{Problem, Settings, Token};

/// With Trusted Types and no policy, the browser refuses every way of turning a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-frame-options", "DENY"),
    ("cache-control", "no-store"),
];

pub(super) struct Guard {
    token: Option<Token>,
    names: Vec<String>,
    /// That of `console.url`, for a proxy that rewrites the `Host` header.
    public_origin: Option<String>,
}

impl Guard {
    pub fn new(settings: &Settings, token: Option<Token>) -> Self {
        let public = settings.url.as_ref().map(|url| &url.0);
        let names = settings.hosts.iter().map(|name| name.0.as_str()).chain(["localhost"]);
        Self {
            token,
            names: names.chain(public.and_then(|url| url.host_str())).map(normalised).collect(),
            public_origin: public.map(|url| url.origin().ascii_serialization()),
        }
    }

    /// Another site can point a name of its own at this address, but cannot have an IP address for a name.
    fn knows(&self, host: &str) -> bool {
        let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
        authority.is_some_and(|authority| {
            let name = normalised(authority.host());
            name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() || self.names.contains(&name)
        })
    }

    /// Browsers say where a request comes from, in headers that no page can set. Other programs send neither.
    fn is_from_another_site(&self, headers: &HeaderMap) -> bool {
        if let Some(site) = headers.get("sec-fetch-site") {
            return site != "same-origin" && site != "none";
        }
        headers.get(header::ORIGIN).is_some_and(|origin| {
            let origin = origin.to_str().unwrap_or_default();
            let is_own =
                origin.split_once("://").is_some_and(|(_, host)| host == text(headers, header::HOST));
            !is_own && self.public_origin.as_deref() != Some(origin)
        })
    }
}

fn normalised(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// For every route.
pub(super) async fn hosts(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    if guard.knows(text(request.headers(), header::HOST)) {
        return next.run(request).await;
    }
    let why = "the console does not know the name that it was reached by; add it to `console.hosts`";
    Problem::new(StatusCode::MISDIRECTED_REQUEST, why).into_response()
}

/// For the routes that tell or change anything. The page itself does neither, and alerts link to it.
pub(super) async fn callers(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    if guard.is_from_another_site(headers) {
        return Problem::new(StatusCode::FORBIDDEN, "requests from other sites are refused").into_response();
    }
    if guard.token.as_ref().is_some_and(|token| !token.is_in(text(headers, header::AUTHORIZATION))) {
        let why = "the console's token is missing or wrong; it goes in `Authorization: Bearer`, and commands \
                   take it from KEELWATCH_CONSOLE_TOKEN";
        return ([(header::WWW_AUTHENTICATE, "Bearer")], Problem::new(StatusCode::UNAUTHORIZED, why))
            .into_response();
    }
    next.run(request).await
}

pub(super) async fn harden(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
