//! One look at a cluster: a listing of each watched kind, and the logs that matter. It only reads.

mod logs;

use std::time::Duration;

use futures::{StreamExt, stream};
use keelwatch_model::{Snapshot, Timestamp};
use keelwatch_settings::Glob;
use kube::api::ListParams;
use serde_json::Value;

use super::Cluster;
use super::api::{self, CallError};
use super::filter::Filter;
use super::target::Target;
use crate::Settings;
use crate::entry::{Entry, Verb};

const CALLS_AT_ONCE: usize = 8;
const PAGE_SIZE: u32 = 500;
const PAGE_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum LookError {
    #[error("cannot read the cluster at {address}: {reason}; check that `kubectl get pods` works")]
    Unreachable { address: String, reason: String },
    #[error(
        "listing pods and events is forbidden ({0}); name a namespace that you may read with --namespace"
    )]
    Forbidden(String),
}

impl Cluster {
    /// The logs of containers whose name or pod's name matches one of `wanted` are read even if they are
    /// healthy. `progress` is told what is being read.
    pub async fn look(
        &self,
        settings: &Settings,
        wanted: &[Glob],
        progress: impl Fn(&str),
    ) -> Result<Snapshot, LookError> {
        let mut targets = Target::all(settings);
        // An Event passes the label filter only after its object.
        targets.sort_by_key(Target::is_events);
        let listing = |target| async move { (self.list(&target).await, target) };
        let mut answers = stream::iter(targets).map(listing).buffered(CALLS_AT_ONCE);
        let mut filter = Filter::new(settings);
        let (mut objects, mut listings, mut forbidden) = (Vec::new(), Vec::new(), Vec::new());
        let (mut sighted, mut refusal) = (false, String::new());
        while let Some((answer, target)) = answers.next().await {
            progress(&format!("Listing {}", target.name()));
            match answer {
                Ok(items) => {
                    sighted |= target.is_vital();
                    listings.push(target.listing);
                    for entry in
                        items.into_iter().flat_map(|it| filter.admit(Entry::Watched(Verb::Added, it)))
                    {
                        if let Entry::Watched(_, json) = entry {
                            objects.push(json);
                        }
                    }
                }
                Err(error) if error.code() == Some(403) => {
                    refusal = if target.is_vital() { error.to_string() } else { refusal };
                    forbidden.push(target.resource);
                }
                // The cluster is older than this kind.
                Err(error) if error.code() == Some(404) && !target.is_vital() => {}
                Err(error) if listings.is_empty() || target.is_vital() => {
                    let (address, reason) = (self.address().to_owned(), error.to_string());
                    return Err(LookError::Unreachable { address, reason });
                }
                Err(error) => tracing::warn!("cannot list {} ({error}); faults may be missed", target.name()),
            }
        }
        if !sighted {
            return Err(LookError::Forbidden(refusal));
        }
        forbidden.dedup();
        if !forbidden.is_empty() {
            tracing::warn!(
                "listing {} is forbidden; faults that show only there are missed",
                forbidden.join(", ")
            );
        }
        let redactor = settings.redactor();
        let mut snapshot = crate::snapshot(Timestamp::now(), &objects, listings, Vec::new(), &redactor);
        snapshot.logs = logs::read(&self.client, &snapshot, wanted, &redactor, progress).await;
        // This machine's clock may be behind the cluster's.
        let lines = snapshot.logs.iter().filter_map(|log| log.lines.last()).map(|line| line.at);
        snapshot.at =
            lines.chain(snapshot.events.iter().map(|event| event.last)).fold(snapshot.at, Timestamp::max);
        Ok(snapshot)
    }

    async fn list(&self, target: &Target) -> Result<Vec<Value>, CallError> {
        let field_selector = target.field_selector.clone();
        let mut params = ListParams { field_selector, limit: Some(PAGE_SIZE), ..ListParams::default() };
        let mut objects = Vec::new();
        loop {
            let page = api::list(&self.client, &target.path(), &params, PAGE_DEADLINE).await?;
            for mut item in page.items {
                // A list's items do not repeat their kind.
                let Some(fields) = item.as_object_mut() else { continue };
                fields.insert("kind".to_owned(), target.listing.kind.as_str().into());
                objects.push(item);
            }
            params.continue_token = page.next;
            if params.continue_token.is_none() {
                return Ok(objects);
            }
        }
    }
}
