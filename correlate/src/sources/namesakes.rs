//! Noticing that different clusters send under one name.
//!
//! Replicas of one ingest state the same identity, and a cluster that was rebuilt never states its old one again.
//! Only namesakes take turns.

use std::time::Duration;

use keelwatch_model::wire::Wire;
use keelwatch_model::{ObjectRef, Timestamp};
use serde::{Deserialize, Serialize};

use super::{CLUSTER_NAME, Report};
use crate::analysis::Verdict;
use crate::table::Table;
use crate::time::{Moment, minutes};

const MOST: usize = 100;
const SHOWN: usize = 5;
/// Several times the wait between two statements of an identity.
const FORGOTTEN: Duration = minutes(2);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sender {
    /// By the engine's clock, since two clusters' own need not agree.
    heard: Timestamp,
    /// No other has been heard since.
    is_latest: bool,
}

impl Wire for Sender {
    const NAME: &'static str = "stored cluster identity";
}

pub(super) struct Namesakes {
    /// By identity.
    pub table: Table<String, Sender>,
}

impl Namesakes {
    pub fn new() -> Self {
        Self { table: Table::new("identities", MOST) }
    }

    /// Gives a report if another cluster has been heard since this one last was.
    pub fn hear(&mut self, name: &str, uid: &str, now: Timestamp) -> Option<Report> {
        self.table.remove_if(|_, sender| now.past(sender.heard) > FORGOTTEN);
        let took_turns = self.table.get(&uid.to_owned()).is_some_and(|sender| !sender.is_latest);
        let latest = self.table.iter().find(|(_, sender)| sender.is_latest).map(|(uid, _)| uid.clone());
        if let Some(overtaken) = latest.and_then(|latest| self.table.edit(&latest)) {
            overtaken.is_latest = false;
        }
        self.table.put(uid.to_owned(), Sender { heard: now, is_latest: true });
        took_turns.then(|| self.report(name, now))
    }

    fn report(&self, name: &str, now: Timestamp) -> Report {
        let uids: Vec<&str> = self.table.iter().map(|(uid, _)| uid.as_str()).collect();
        let text = format!(
            "{} clusters send as {name}; their kube-system namespaces have the UIDs {}{}",
            uids.len(),
            uids[..uids.len().min(SHOWN)].join(", "),
            if uids.len() > SHOWN { " and others" } else { "" },
        );
        let shared = ObjectRef::cluster_scoped(CLUSTER_NAME, name);
        let verdict = Verdict { reason: "name-shared", text, since: Some(now), ..Verdict::default() };
        Report { of: shared.clone(), about: shared, verdict }
    }
}
