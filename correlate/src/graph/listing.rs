//! What complete listings prove: that an object has vanished, or never existed.

use keelwatch_model::wire::Wire;
use keelwatch_model::{Listing, ObjectRef, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Graph, Tag};

/// A kind has been listed in a namespace, or in all of them.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Listed {
    filtered: bool,
}

impl Wire for Listed {
    const NAME: &'static str = "stored listing";
}

/// An object that the listing under way has not repeated yet.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Unconfirmed {}

impl Wire for Unconfirmed {
    const NAME: &'static str = "stored listing mark";
}

impl Graph {
    pub fn start_listing(&mut self, listing: &Listing) {
        for id in self.covered_by(listing) {
            self.unconfirmed.put(id, Unconfirmed {});
        }
    }

    pub fn end_listing(&mut self, listing: &Listing, now: Timestamp) {
        for id in self.covered_by(listing) {
            if self.unconfirmed.get(&id).is_some() {
                self.mark_gone(&id, now);
                self.pack(|_| false);
            }
        }
        let scope = (listing.kind.clone(), listing.namespace.clone().unwrap_or_default());
        self.listed.put(scope, Listed { filtered: listing.filtered });
        self.store.journal.changed(self.store.key(Tag::Listings));
    }

    /// Whether every object of this kind in this namespace is known.
    pub fn knows_all(&self, kind: &str, namespace: &str) -> bool {
        self.note_reading(Tag::Listings);
        let whole = |namespace: &str| {
            self.listed.get(&(kind.to_owned(), namespace.to_owned())).is_some_and(|listed| !listed.filtered)
        };
        whole("") || whole(namespace)
    }

    /// True only on proof: a deletion, or a complete listing without it.
    pub fn is_absent(&self, id: &ObjectRef) -> bool {
        self.brief(id).map_or_else(|| self.knows_all(&id.kind, &id.namespace), |entry| entry.gone.is_some())
    }

    fn covered_by(&self, listing: &Listing) -> Vec<ObjectRef> {
        self.places_of_kind(&listing.kind, listing.namespace.as_deref())
            .map(|it| self.id(it).clone())
            .collect()
    }
}
