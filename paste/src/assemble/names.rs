//! Gives every object a name and a namespace, where the text showed none.

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::{Coordinates, Listing, ObjectRef, kind};
use serde_json::Value;

use crate::document::{Document, Showing};
use crate::logs::{Pods, Writer};
use crate::{hidden, json};

#[derive(Default)]
pub(super) struct Names {
    /// The namespaces in which each kind and name was seen.
    known: BTreeMap<(String, String), BTreeSet<String>>,
    /// The namespace of commands that named none, if the text gives it away.
    context: Option<String>,
    /// The only namespace that the text speaks of, apart from Kubernetes' own.
    only: Option<String>,
    unnamed: usize,
}

impl Names {
    /// Also names what has no name.
    pub fn learn(documents: &mut [Document]) -> Self {
        let mut names = Self::default();
        let mut homeless = Vec::new();
        for document in documents {
            document.showings.iter_mut().for_each(|showing| names.name(showing));
            let shown =
                document.showings.iter().flat_map(|it| &it.seen).map(|seen| json::subject(&seen.json));
            let logged = document.excerpts.iter().filter_map(|excerpt| match &excerpt.writer {
                Writer::Container { namespace, pods: Pods::Named(pod), .. } => {
                    Some(ObjectRef::new(kind::POD, namespace.clone().unwrap_or_default(), pod))
                }
                _ => None,
            });
            let messages =
                document.showings.iter().flat_map(|it| &it.seen).map(|seen| json::message(&seen.json));
            for Coordinates { kind, namespace, name } in
                shown.chain(logged).chain(messages.filter_map(hidden::subject_in)).map(ObjectRef::into_parts)
            {
                match namespace.is_empty() {
                    true => homeless.push((kind, name)),
                    false => _ = names.known.entry((kind, name)).or_default().insert(namespace),
                }
            }
        }
        names.context = homeless.iter().find_map(|key| sole(names.known.get(key)?.iter()));
        let all: BTreeSet<_> = names.known.values().flatten().filter(|name| *name != "kube-system").collect();
        names.only = sole(all.into_iter());
        names
    }

    pub fn next_unnamed(&mut self) -> String {
        self.unnamed += 1;
        ObjectRef::unnamed(self.unnamed)
    }

    /// Events that were printed together and name no subject have the same one.
    fn name(&mut self, showing: &mut Showing) {
        let mut object: Option<ObjectRef> = None;
        for run in showing.seen.chunk_by_mut(|_, next| json::is_event(&next.json)) {
            let nameless = |json: &Value| json::subject(json).name.is_empty();
            let messages =
                run.iter().filter(|seen| nameless(&seen.json)).map(|seen| json::message(&seen.json));
            let mut spoken: Vec<_> =
                BTreeSet::from_iter(messages.filter_map(hidden::subject_in)).into_iter().collect();
            // An old scheduler names a pod without its namespace, which sorts first.
            spoken.reverse();
            spoken.dedup_by(|one, other| one.namespace.is_empty() && one.name == other.name);
            let mut by_kind: BTreeMap<String, String> = BTreeMap::new();
            for seen in run.iter_mut().filter(|seen| nameless(&seen.json)) {
                let own = json::subject(&seen.json);
                let fits = |other: &ObjectRef| own.kind.is_empty() || own.kind == other.kind;
                let said = hidden::subject_in(json::message(&seen.json))
                    .or_else(|| sole(spoken.iter()))
                    .or_else(|| object.clone().filter(|_| json::is_event(&seen.json)));
                let subject = said.filter(fits).unwrap_or_else(|| {
                    let name = by_kind.entry(own.kind.clone()).or_insert_with(|| self.next_unnamed());
                    ObjectRef::new(&own.kind, &own.namespace, name.clone())
                });
                json::set_subject(&mut seen.json, &subject);
                if !json::is_event(&seen.json) {
                    object = Some(subject);
                }
            }
            object = None;
        }
    }

    pub fn namespace_of(&self, kind: &str, name: &str) -> String {
        let known = self.known.get(&(kind.to_owned(), name.to_owned())).and_then(|all| sole(all.iter()));
        known.or(self.context.clone()).or(self.only.clone()).unwrap_or_else(|| "default".to_owned())
    }

    /// Gives a namespace to an object, or to an Event's subject, that has a name and needs one.
    pub fn place(&self, json: &mut Value) {
        let subject = json::subject(json);
        let cluster_scoped = subject.kind == "Command" || kind::is_cluster_scoped(&subject.kind);
        if subject.namespace.is_empty() && !subject.is_unnamed() && !cluster_scoped {
            let namespace = self.namespace_of(&subject.kind, &subject.name);
            json::set_subject(json, &ObjectRef::new(&subject.kind, namespace, &subject.name));
        }
    }

    /// A listing proves absence, so a namespace that is only likely makes it an incomplete one.
    pub fn listing(&self, listing: Listing) -> Listing {
        if listing.namespace.as_deref() != Some("") {
            return listing;
        }
        let filtered = listing.filtered || (self.context.is_none() && self.only.is_some());
        Listing { namespace: Some(self.namespace_of("", "")), filtered, ..listing }
    }
}

pub(super) fn sole<'a, T: Clone + 'a>(mut all: impl Iterator<Item = &'a T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none()).cloned()
}
