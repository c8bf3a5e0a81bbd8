//! Why none of the volumes made by hand suits a claim.

use keelwatch_model::object::{Claim, Volume};
use keelwatch_model::{Object, kind, text};

use super::{Verdict, claim_pending, quantity};
use crate::graph::{Graph, selects};

const NO_PROVISIONER: &str = "kubernetes.io/no-provisioner";

pub(super) fn run(graph: &Graph, object: &Object) -> Option<Verdict> {
    let claim = object.claim()?;
    let is_provisioned = graph.provisioner_name(&object.id).is_some_and(|name| name != NO_PROVISIONER);
    if is_provisioned && claim.volume.is_none() {
        return None;
    }
    // Where its class is not shown it may be waiting for a pod, but a misfit is one all the same.
    let is_class_unknown =
        graph.class_of(&object.id).is_some_and(|it| graph.entry(&it).is_none() && !graph.is_absent(&it));
    let since = match claim_pending::run(graph, object) {
        Some(pending) => pending.since,
        None if is_class_unknown && claim.phase == "Pending" && object.deleting.is_none() => object.created,
        None => return None,
    };
    let offered = graph.of_kind(kind::VOLUME, None).filter_map(|candidate| {
        let volume = candidate.volume()?;
        let same_class = volume.class.as_deref().unwrap_or("") == claim.class.as_deref().unwrap_or("");
        let is_meant = claim.volume.as_ref().map_or(same_class, |name| *name == candidate.id.name);
        is_meant.then(|| (misfits(object, claim, candidate, volume), candidate))
    });
    // A volume that is in use is the last one that anybody would change.
    let is_taken = |misfits: &[(&str, String)]| misfits.iter().any(|(reason, _)| *reason == "taken");
    let (misfits, nearest) = offered.min_by_key(|(misfits, _)| (misfits.len(), is_taken(misfits)))?;
    let (reason, why) =
        misfits.into_iter().next().or_else(|| likeliest_misfit(object, claim, nearest.volume()?))?;
    Some(Verdict {
        reason,
        text: format!("Volume {} {why}", nearest.id.name),
        since,
        fields: [("volume".to_owned(), nearest.id.name.clone())].into(),
        ..Verdict::default()
    })
}

fn misfits(wanted: &Object, claim: &Claim, offered: &Object, volume: &Volume) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    let name = wanted.id.path();
    if let (Some(request), Some(capacity)) = (&claim.request, &volume.capacity)
        && quantity::value(capacity).zip(quantity::value(request)).is_some_and(|(has, needs)| has < needs)
    {
        found.push(("capacity", format!("holds {capacity}, and claim {name} asks for {request}")));
    }
    if !claim.access_modes.iter().all(|mode| volume.access_modes.contains(mode)) {
        let (has, needs) = (volume.access_modes.join(", "), claim.access_modes.join(", "));
        found.push(("access-mode", format!("offers {has}, and claim {name} asks for {needs}")));
    }
    if claim.volume.is_none() && !selects(&claim.selector, &offered.labels) {
        let labels = text::selector(claim.selector.iter());
        found.push(("selector", format!("lacks the labels {labels} that claim {name} selects")));
    }
    match &volume.claim {
        Some(holder) if volume.phase == "Released" => {
            found.push((
                "taken",
                format!("is Released, and still reserved for the deleted claim {}", holder.path()),
            ));
        }
        Some(holder) if *holder != wanted.id => {
            found.push(("taken", format!("belongs to claim {}", holder.path())))
        }
        _ => {}
    }
    found
}

/// `kubectl describe` does not show what a Pending claim asks for. Few claims ask only to read, and of the other
/// ways not to fit a free volume, size is the commonest.
fn likeliest_misfit(wanted: &Object, claim: &Claim, volume: &Volume) -> Option<(&'static str, String)> {
    let name = wanted.id.path();
    if claim.request.is_some() || volume.phase != "Available" {
        None
    } else if volume.access_modes == ["ReadOnlyMany"] {
        Some((
            "likely-access-mode",
            format!("is free but offers only ReadOnlyMany, and claim {name} does not take it"),
        ))
    } else {
        let capacity = volume.capacity.as_ref()?;
        Some(("likely-capacity", format!("is free and holds {capacity}, and claim {name} does not take it")))
    }
}
