//! The namespace and label filters.
//!
//! Labels are judged here and not by the API server, which could neither judge a workload by its pod
//! template nor tell us which pods it was hiding.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use keelwatch_model::{Listing, ObjectRef, kind};
use serde_json::Value;
use tokio::time::Instant;

use crate::entry::{Entry, Verb};
use crate::project::json::Lenient;
use crate::project::{identity, pod_template, subject};
use crate::{LabelFilter, NamespaceFilter, Settings};

/// Events go on arriving after their object is gone.
const REMEMBERED: Duration = Duration::from_secs(600);
/// An event can also arrive before its object, since they are separate watches.
const HELD: Duration = Duration::from_secs(30);
const MOST_HELD: usize = 2000;

/// Whether the label filter applies to a kind.
pub(super) fn is_labelled(kind: &str) -> bool {
    kind == kind::POD || kind::is_workload(kind)
}

struct Verdict {
    shown: bool,
    forget_at: Option<Instant>,
}

struct HeldEvent {
    about: ObjectRef,
    until: Instant,
    entry: Entry,
}

pub(super) struct Filter {
    namespaces: NamespaceFilter,
    labels: LabelFilter,
    verdicts: HashMap<ObjectRef, Verdict>,
    held: VecDeque<HeldEvent>,
}

impl Filter {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            namespaces: settings.namespaces.clone(),
            labels: settings.labels.clone(),
            verdicts: HashMap::new(),
            held: VecDeque::new(),
        }
    }

    /// The entries that may pass now that this one has come.
    pub(super) fn admit(&mut self, entry: Entry) -> Vec<Entry> {
        match entry {
            Entry::Watched(verb, json) => self.watched(verb, json),
            Entry::ListingStarted(listing) => {
                self.doubt(&listing);
                vec![Entry::ListingStarted(listing)]
            }
            other => vec![other],
        }
    }

    pub(super) fn expire(&mut self) {
        let now = Instant::now();
        self.verdicts.retain(|_, verdict| verdict.forget_at.is_none_or(|time| time > now));
        self.held.retain(|event| event.until > now);
    }

    /// What a listing does not repeat was deleted unseen.
    fn doubt(&mut self, listing: &Listing) {
        let covered = self.verdicts.iter_mut().filter(|(id, _)| covers(listing, id));
        covered.for_each(|(_, verdict)| _ = verdict.forget_at.get_or_insert(Instant::now() + REMEMBERED));
    }

    fn watched(&mut self, verb: Verb, json: Value) -> Vec<Entry> {
        let Some(id) = identity(&json) else { return Vec::new() };
        let is_event = id.kind == kind::EVENT;
        let about = if is_event { subject(&json) } else { id };
        let namespace = if about.kind == kind::NAMESPACE { &about.name } else { &about.namespace };
        if !namespace.is_empty() && !self.namespaces.admits(namespace) {
            Vec::new()
        } else if !self.labels.is_set() || !is_labelled(&about.kind) {
            vec![Entry::Watched(verb, json)]
        } else if is_event {
            self.event(about, verb, json).into_iter().collect()
        } else {
            self.object(about, verb, json)
        }
    }

    fn event(&mut self, about: ObjectRef, verb: Verb, json: Value) -> Option<Entry> {
        let entry = Entry::Watched(verb, json);
        match self.verdicts.get(&about) {
            Some(verdict) => verdict.shown.then_some(entry),
            None if verb == Verb::Deleted => None,
            None => {
                if self.held.len() >= MOST_HELD {
                    self.held.pop_front();
                }
                self.held.push_back(HeldEvent { about, until: Instant::now() + HELD, entry });
                None
            }
        }
    }

    fn object(&mut self, id: ObjectRef, verb: Verb, json: Value) -> Vec<Entry> {
        let pod = if id.kind == kind::POD { &json } else { pod_template(&json) };
        let shown = self.labels.admits(&pod["metadata"]["labels"].labels());
        let forget_at = (verb == Verb::Deleted).then(|| Instant::now() + REMEMBERED);
        match (self.verdicts.insert(id.clone(), Verdict { shown, forget_at }), shown) {
            (None, true) => {
                let (its, others): (VecDeque<_>, _) =
                    self.held.drain(..).partition(|event| event.about == id);
                self.held = others;
                [Entry::Watched(verb, json)]
                    .into_iter()
                    .chain(its.into_iter().map(|held| held.entry))
                    .collect()
            }
            (Some(_), true) => vec![Entry::Watched(verb, json)],
            // Relabelled out of sight.
            (Some(before), false) if before.shown && before.forget_at.is_none() => {
                vec![Entry::Watched(Verb::Deleted, json)]
            }
            (_, false) => Vec::new(),
        }
    }
}

pub(super) fn covers(listing: &Listing, id: &ObjectRef) -> bool {
    listing.kind == id.kind && listing.namespace.as_ref().is_none_or(|only| *only == id.namespace)
}
