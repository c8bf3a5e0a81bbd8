//! The API's routes. Each turns a request into one call to the office.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Path, RawQuery, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use reqwest::Url;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::IDLE;
use super::events::Streams;
use crate::api::{Listing, Receipt};
use crate::{Filter, Office, Problem};

const LONGEST_BODY: usize = 16 << 10;
const LONGEST_QUERY: usize = 2000;

type Shared = State<Arc<Office>>;

fn table() -> Vec<(&'static str, MethodRouter<Arc<Office>>)> {
    let streams = Streams::default();
    vec![
        ("/api/v1/incidents", get(incidents)),
        ("/api/v1/incidents/{id}", get(async |office: Shared, Id(id)| office.incident(&id).await.map(Json))),
        (
            "/api/v1/incidents/{id}/acknowledge",
            post(async |office: Shared, Id(id), Body(asked)| office.acknowledge(&id, asked).await),
        ),
        (
            "/api/v1/silences",
            get(async |office: Shared| office.silences().await.map(Json))
                .post(async |office: Shared, Body(asked)| office.silence(asked).await),
        ),
        (
            "/api/v1/silences/{id}/end",
            post(async |office: Shared, Id(id), Body(asked)| office.end_silence(&id, asked).await),
        ),
        ("/api/v1/sources", get(async |office: Shared| office.sources().await.map(Json))),
        ("/api/v1/events", get(move |State(office): Shared| std::future::ready(streams.open(office)))),
    ]
}

pub(super) fn router(office: Office) -> Router {
    let router =
        table().into_iter().fold(Router::new(), |router, (path, methods)| router.route(path, methods));
    router.route_layer(DefaultBodyLimit::max(LONGEST_BODY)).with_state(Arc::new(office))
}

async fn incidents(office: Shared, RawQuery(query): RawQuery) -> Result<Json<Listing>, Problem> {
    let query = query.unwrap_or_default();
    let url = Url::parse(&format!("http://localhost/?{query}")).ok().filter(|_| query.len() <= LONGEST_QUERY);
    let url = url.ok_or_else(|| Problem::invalid(format!("a query has at most {LONGEST_QUERY} bytes")))?;
    let filter = Filter::from_query(url.query_pairs()).map_err(Problem::invalid)?;
    office.incidents(&filter).await.map(Json)
}

pub(super) async fn nothing_here() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "nothing is here; /api/v1/openapi.json describes the API")
}

pub(super) async fn wrong_method() -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method")
}

impl<T: Serialize> IntoResponse for Receipt<T> {
    fn into_response(self) -> Response {
        (if self.applied { StatusCode::OK } else { StatusCode::ACCEPTED }, Json(self)).into_response()
    }
}

/// The `{id}` of the path.
struct Id(String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(id)| Self(id)).map_err(|why| Problem::invalid(why.body_text()))
    }
}

/// It must be declared as JSON, which no form on another site can do.
struct Body<T>(T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        match timeout(IDLE, Json::from_request(request, state)).await {
            Ok(Ok(Json(body))) => Ok(Self(body)),
            Ok(Err(why)) if why.status() == StatusCode::UNPROCESSABLE_ENTITY => {
                Err(Problem::invalid(why.body_text()))
            }
            Ok(Err(why)) => Err(Problem::new(why.status(), why.body_text())),
            Err(_) => Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "the request's body did not arrive")),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_description_has_exactly_the_paths_that_are_served() {
        let description = crate::server::assets::description().unwrap();
        let described = description["paths"].as_object().unwrap().keys().map(String::as_str);
        let served = super::table().into_iter().map(|(path, _)| path).chain(["/api/v1/openapi.json"]);
        assert_eq!(BTreeSet::from_iter(described), BTreeSet::from_iter(served));
    }
}
