//! Turning entries into signals, without the updates that change nothing.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use keelwatch_model::{Body, Listing, Timestamp};
use serde_json::Value;

use crate::Redactor;
use crate::entry::{Entry, Verb};
use crate::project::{Projection, identity, project};

/// Past this many objects of a kind we forget them all, which only costs a harmless repeat of each.
const MOST_REMEMBERED: usize = 400_000;

pub(crate) struct Changes {
    redactor: Redactor,
    /// A fingerprint of the last projection, by kind and then by namespace and name.
    known: HashMap<String, HashMap<(String, String), u64>>,
}

impl Changes {
    pub(crate) fn new(redactor: Redactor) -> Self {
        Self { redactor, known: HashMap::new() }
    }

    pub(crate) fn apply(&mut self, at: Timestamp, entry: Entry) -> Option<Body> {
        match entry {
            Entry::Heartbeat => Some(Body::Heartbeat),
            Entry::Watched(verb, json) => self.watched(at, verb, &json),
            Entry::ListingStarted(listing) => {
                self.forget(&listing);
                Some(Body::ListingStarted(listing))
            }
            Entry::ListingEnded(listing) => Some(Body::ListingEnded(listing)),
            Entry::FailedRun(run) => Some(Body::FailedRun(run)),
            Entry::Loss(loss) => Some(Body::Loss(loss)),
            Entry::Identity(uid) => Some(Body::Identity { uid }),
        }
    }

    /// Makes every object of a listing news, and lets go of those that it will not repeat.
    fn forget(&mut self, listing: &Listing) {
        if let Some(known) = self.known.get_mut(&listing.kind) {
            known
                .retain(|(namespace, _), _| listing.namespace.as_ref().is_some_and(|only| only != namespace));
        }
    }

    fn watched(&mut self, at: Timestamp, verb: Verb, json: &Value) -> Option<Body> {
        let id = identity(json)?.into_parts();
        let body = match (project(json, at, &self.redactor)?, verb) {
            (Projection::Event(_), Verb::Deleted) => None,
            (Projection::Event(event), _) => Some(Body::Event(*event)),
            (Projection::Object(object), Verb::Deleted) => Some(Body::Deleted(object)),
            (Projection::Object(object), _) => Some(Body::Object(object)),
        };
        let known = self.known.entry(id.kind).or_default();
        let key = (id.namespace, id.name);
        if verb == Verb::Deleted {
            known.remove(&key);
            return body;
        }
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(&serde_json::to_vec(&body).ok()?);
        let fingerprint = hasher.finish();
        body.filter(|_| known.insert(key, fingerprint) != Some(fingerprint))
    }
}
