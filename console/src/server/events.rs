//! The event stream: the differences between one reading of the state and the next.
//!
//! Nothing is queued for a reader, so a slow one costs no memory and misses no final state. Every stream begins
//! with `reset`, which is why one that breaks can go on at any replica.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use keelwatch_notify::{Dossier, Overview};
use serde::Serialize;
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::sleep;

use crate::api::{Silences, Summary};
use crate::feed::GOOD_FOR;
use crate::office::sources;
use crate::{Office, Problem};

/// A quarter of the connections, so that streams cannot keep an acknowledgement out.
const MOST_STREAMS: usize = 64;
/// With more changes at once, a fresh listing is the cheaper way to catch up.
const MOST_EVENTS: usize = 100;

#[derive(Clone)]
pub(super) struct Streams {
    places: Arc<Semaphore>,
    /// The marks of the latest reading, for as long as a stream holds them.
    shared: Arc<Mutex<(Weak<Overview>, Weak<Marks>)>>,
}

/// Fingerprints of what a reader has been told.
struct Marks {
    incidents: BTreeMap<String, u64>,
    silences: u64,
    sources: u64,
}

struct Reader {
    office: Arc<Office>,
    streams: Streams,
    /// `None` at the start and after trouble.
    told: Option<Arc<Marks>>,
    _place: OwnedSemaphorePermit,
}

impl Default for Streams {
    fn default() -> Self {
        Self { places: Arc::new(Semaphore::new(MOST_STREAMS)), shared: Arc::default() }
    }
}

impl Streams {
    pub fn open(&self, office: Arc<Office>) -> Response {
        let Ok(place) = self.places.clone().try_acquire_owned() else {
            let why = format!("{MOST_STREAMS} event streams are open already");
            return Problem::new(StatusCode::TOO_MANY_REQUESTS, why).into_response();
        };
        let reader = Reader { office, streams: self.clone(), told: None, _place: place };
        let batches = stream::unfold((reader, true), async |(mut reader, is_first)| {
            if !is_first {
                sleep(GOOD_FOR / 2).await;
            }
            Some((stream::iter(reader.news().await), (reader, false)))
        });
        let events = Sse::new(batches.flatten().map(Ok::<_, Infallible>)).keep_alive(KeepAlive::new());
        // nginx would hold events back until its buffer is full.
        ([("x-accel-buffering", "no")], events).into_response()
    }

    fn marks(&self, overview: &Arc<Overview>) -> Arc<Marks> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let known = shared.1.upgrade().filter(|_| shared.0.ptr_eq(&Arc::downgrade(overview)));
        let marks = known.unwrap_or_else(|| Arc::new(Marks::of(overview)));
        *shared = (Arc::downgrade(overview), Arc::downgrade(&marks));
        marks
    }
}

impl Reader {
    async fn news(&mut self) -> Vec<Event> {
        let overview = match self.office.recent().await {
            Ok(overview) => overview,
            Err(problem) => {
                self.told = None;
                return vec![event("trouble", &problem)];
            }
        };
        let now = self.streams.marks(&overview);
        let changes = self.told.replace(now.clone()).and_then(|before| now.since(&before, &overview));
        changes.unwrap_or_else(|| vec![event("reset", &json!({}))])
    }
}

impl Marks {
    fn of(overview: &Overview) -> Self {
        let mark =
            |(id, Dossier { incident, acknowledged, silence, story, undelivered }): (&String, &Dossier)| {
                (id.clone(), fingerprint(&(incident.revision, acknowledged, silence, story, undelivered)))
            };
        Self {
            incidents: overview.incidents.iter().map(mark).collect(),
            silences: fingerprint(&overview.silences),
            sources: fingerprint(&sources(overview)),
        }
    }

    /// Gives `None` if too much has changed.
    fn since(&self, before: &Self, overview: &Overview) -> Option<Vec<Event>> {
        let changed =
            overview.incidents.iter().filter(|(id, _)| self.incidents.get(*id) != before.incidents.get(*id));
        let gone = before.incidents.keys().filter(|id| !self.incidents.contains_key(*id));
        let mut events: Vec<_> = (changed.map(|(_, dossier)| event("incident", &Summary::from(dossier))))
            .chain(gone.map(|id| event("forgotten", &json!({ "id": id }))))
            .take(MOST_EVENTS + 1)
            .collect();
        if self.silences != before.silences {
            events.push(event("silences", &Silences { silences: overview.silences.clone() }));
        }
        if self.sources != before.sources {
            events.push(event("sources", &sources(overview)));
        }
        (events.len() <= MOST_EVENTS).then_some(events)
    }
}

fn event(name: &str, data: &impl Serialize) -> Event {
    Event::default().event(name).data(json!(data).to_string())
}

fn fingerprint(value: &impl Serialize) -> u64 {
    let mut hasher = DefaultHasher::new();
    serde_json::to_vec(value).unwrap_or_default().hash(&mut hasher);
    hasher.finish()
}
