//! When output proves that nothing else exists.

use keelwatch_model::Listing;
use keelwatch_model::kind::{
    CRON_JOB, DAEMON_SET, DEPLOYMENT, ENDPOINT_SLICE, EVENT, JOB, POD, REPLICA_SET, SERVICE, STATEFUL_SET,
    is_cluster_scoped,
};

use super::kinds::{ENDPOINTS, is_read};
use super::{Hint, Output, Verb};

/// What `get all` lists.
const ALL: [&str; 8] = [POD, SERVICE, DAEMON_SET, DEPLOYMENT, REPLICA_SET, STATEFUL_SET, JOB, CRON_JOB];

/// `None` for a kind of which absence says nothing.
pub(super) fn listing(kind: &str, namespace: Option<&str>) -> Option<Listing> {
    (is_read(kind) && kind != EVENT).then(|| Listing {
        kind: if kind == ENDPOINTS { ENDPOINT_SLICE } else { kind }.to_owned(),
        namespace: namespace.filter(|_| !is_cluster_scoped(kind)).map(str::to_owned),
        filtered: false,
    })
}

/// The kinds of which the command asked for every object.
pub(super) fn asked_for(hint: &Hint) -> Vec<&str> {
    if hint.verb == Verb::Unknown || hint.filtered || !hint.names.is_empty() {
        return Vec::new();
    }
    hint.kinds
        .iter()
        .flat_map(|kind| if kind == "all" { ALL.to_vec() } else { vec![kind.as_str()] })
        .collect()
}

/// The listing that whole output of this kind amounts to.
pub(super) fn proven(kind: &str, hint: &Hint) -> Option<Listing> {
    let namespace = (!hint.all_namespaces).then(|| hint.namespace.as_deref().unwrap_or_default());
    listing(kind, namespace).filter(|_| asked_for(hint).contains(&kind))
}

/// Reads "No resources found".
pub(super) fn empty(lines: &[&str], hint: &Hint) -> Option<Output> {
    let rest = lines.first()?.trim_ascii().strip_prefix("No resources found")?;
    let named = rest.strip_prefix(" in ").and_then(|rest| rest.split_once(" namespace"));
    let hint =
        Hint { namespace: named.map(|(name, _)| name.to_owned()).or(hint.namespace.clone()), ..hint.clone() };
    // Old versions print it before the error that kept them from listing.
    let failed =
        lines.get(1).is_some_and(|next| next.starts_with("Error from") || next.starts_with("Unable to"));
    let listings = asked_for(&hint).into_iter().filter(|_| !failed).filter_map(|kind| proven(kind, &hint));
    Some(Output { taken: 1, listings: listings.collect(), ..Output::default() })
}
