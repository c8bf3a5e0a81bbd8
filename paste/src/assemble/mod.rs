//! Puts what all files showed together into one moment of one cluster.

mod events;
mod logs;
mod merge;
mod moment;
mod names;
mod owners;
mod writers;

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::ObjectRef;
use serde_json::Value;

use crate::document::Document;
use crate::logs::Writer;
use crate::places::{Passage, Places};
use crate::{Reading, json, kubectl};

/// An object or Event, and where it was read.
struct Found {
    json: Value,
    passage: Passage,
}

type Objects = BTreeMap<ObjectRef, Value>;

pub(crate) fn assemble(mut documents: Vec<Document>) -> Reading {
    drop_reports(&mut documents);
    let moment = moment::Moment::of(&documents);
    let mut names = names::Names::learn(&mut documents);
    let mut places = Places::default();
    let (mut found, mut listings, mut excerpts) = (Vec::new(), Vec::new(), Vec::new());
    for (file, document) in documents.into_iter().enumerate() {
        places.files.push(document.name);
        let mut latest = None;
        for showing in document.showings {
            latest = latest.max(showing.clue);
            listings.extend(showing.listings.into_iter().map(|listing| names.listing(listing)));
            for mut seen in showing.seen {
                kubectl::resolve_ages(&mut seen.json, moment.printed_after(latest));
                names.place(&mut seen.json);
                found.push(Found { json: seen.json, passage: Passage { file, lines: seen.lines } });
            }
        }
        excerpts.extend(document.excerpts.into_iter().map(|excerpt| (file, excerpt)));
    }
    listings.sort();
    listings.dedup();
    let (mut events, sightings): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|it| json::is_event(&it.json));
    let mut objects = merge::objects(sightings, &mut places);
    let shown = objects.len();
    let subjects =
        |events: &[Found]| events.iter().map(|event| json::subject(&event.json)).collect::<Vec<_>>();
    owners::imply(&mut objects, subjects(&events));
    let logs = logs::assemble(excerpts, &moment, &mut objects, &mut names);
    events.extend(events::logged(&logs, &events, &mut names));
    owners::imply(
        &mut objects,
        subjects(&events).into_iter().chain(logs.iter().map(|it| it.saved.origin.object())),
    );
    let implied = objects.len() - shown;
    let events = events::merge(events, &mut places);
    let logs = logs.into_iter().map(|log| {
        places.logs.push((log.saved.origin.object(), log.places));
        log.saved
    });
    Reading {
        at: moment.at,
        dated: moment.dated,
        logs: logs.collect(),
        objects: objects.into_values().chain(events).collect(),
        implied,
        listings,
        places,
    }
}

/// In a must-gather folder, a file that names no writer is a report or an index, and nobody's log.
fn drop_reports(documents: &mut [Document]) {
    let is_gathered = |document: &&Document| document.excerpts.iter().any(|excerpt| excerpt.gathered);
    let roots: BTreeSet<String> = (documents.iter().filter(is_gathered))
        .filter_map(|document| Some(document.name.split_once("namespaces/")?.0.to_owned()))
        .collect();
    // The command's own files lie one folder above what each image gathered.
    let is_inside = |name: &str| {
        let own = ["event-filter.html", "must-gather.logs", "timestamp"]
            .iter()
            .find_map(|it| name.strip_suffix(it));
        roots.iter().any(|root| name.starts_with(root) || own.is_some_and(|folder| root.starts_with(folder)))
    };
    for document in documents.iter_mut().filter(|it| is_inside(&it.name)) {
        document.excerpts.retain(|excerpt| !matches!(excerpt.writer, Writer::Unknown { .. }));
    }
}
