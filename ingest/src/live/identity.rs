//! What tells a cluster from another that was given the same name: the UID of its `kube-system` namespace.

use keelwatch_model::kind;

use crate::entry::Entry;

/// It goes out with one heartbeat in so many.
const EVERY: u32 = 4;

#[derive(Default)]
pub(super) struct Identity {
    /// Never known where namespaces may not be listed.
    uid: Option<String>,
    beats_to_wait: u32,
}

impl Identity {
    /// Takes entries before they are filtered, since `kube-system` need not be watched.
    pub(super) fn learn(&mut self, entry: &Entry) {
        if let Entry::Watched(_, json) = entry
            && json["kind"] == kind::NAMESPACE
            && json["metadata"]["name"] == "kube-system"
        {
            self.uid = json["metadata"]["uid"].as_str().map(str::to_owned);
        }
    }

    /// What is to follow the heartbeat that has just been sent.
    pub(super) fn after_heartbeat(&mut self) -> Option<Entry> {
        let uid = self.uid.as_ref()?;
        let is_due = self.beats_to_wait == 0;
        self.beats_to_wait = if is_due { EVERY - 1 } else { self.beats_to_wait - 1 };
        is_due.then(|| Entry::Identity(uid.clone()))
    }
}
