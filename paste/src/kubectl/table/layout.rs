//! Which kind a table lists: by its header, or without one by the shape of its lines.

use std::sync::LazyLock;

use keelwatch_model::kind::*;

use super::columns::{Cells, Columns, is_object};
use crate::kubectl::kinds::{DEPLOYMENT_CONFIG, ENDPOINTS, REPLICATION_CONTROLLER, kind_named};
use crate::kubectl::text::{Words, is_capitalised, is_number};
use crate::kubectl::time::is_age;
use crate::kubectl::values::fraction;

/// The first entry whose titles a header has gives its kind.
const HEADERS: [(&str, &str); 23] = [
    (POD, "READY RESTARTS"),
    (POD, "STATUS RESTARTS"),
    (NODE, "STATUS ROLES"),
    (NODE, "STATUS AGE VERSION"),
    (SERVICE, "CLUSTERIP"),
    (VOLUME, "CAPACITY STATUS CLAIM"),
    (CLAIM, "STATUS VOLUME"),
    (STORAGE_CLASS, "PROVISIONER"),
    (DAEMON_SET, "DESIRED CURRENT NODESELECTOR"),
    (DAEMON_SET, "DESIRED READY UPTODATE"),
    (DEPLOYMENT, "UPTODATE AVAILABLE"),
    (DEPLOYMENT_CONFIG, "REVISION DESIRED CURRENT"),
    (REPLICA_SET, "DESIRED CURRENT READY"),
    (CRON_JOB, "SCHEDULE SUSPEND"),
    (JOB, "COMPLETIONS"),
    (JOB, "DESIRED SUCCESSFUL"),
    (ENDPOINT_SLICE, "ADDRESSTYPE ENDPOINTS"),
    (ENDPOINTS, "ENDPOINTS AGE"),
    (DISRUPTION_BUDGET, "ALLOWEDDISRUPTIONS"),
    (QUOTA, "REQUEST LIMIT"),
    (POD, "READY STATUS"),
    (STATEFUL_SET, "READY AGE"),
    (NAMESPACE, "STATUS AGE"),
];

/// The columns assumed where the header is missing.
const LAYOUTS: [(&str, &str); 19] = [
    (POD, "READY STATUS | RESTARTS AGE IP NODE NOMINATEDNODE READINESSGATES LABELS"),
    (NODE, "STATUS ROLES AGE | VERSION INTERNALIP"),
    (SERVICE, "TYPE CLUSTERIP EXTERNALIP PORTS AGE | SELECTOR"),
    (VOLUME, "CAPACITY ACCESSMODES RECLAIMPOLICY STATUS CLAIM STORAGECLASS VOLUMEATTRIBUTESCLASS REASON AGE"),
    (CLAIM, "STATUS VOLUME CAPACITY ACCESSMODES STORAGECLASS VOLUMEATTRIBUTESCLASS AGE"),
    (DAEMON_SET, "DESIRED CURRENT READY UPTODATE AVAILABLE NODESELECTOR AGE | CONTAINERS IMAGES SELECTOR"),
    (DEPLOYMENT, "READY UPTODATE AVAILABLE AGE | CONTAINERS IMAGES SELECTOR"),
    (DEPLOYMENT, "DESIRED CURRENT UPTODATE AVAILABLE AGE | CONTAINERS IMAGES SELECTOR"),
    (REPLICA_SET, "DESIRED CURRENT READY AGE | CONTAINERS IMAGES SELECTOR"),
    (REPLICATION_CONTROLLER, "DESIRED CURRENT READY AGE | CONTAINERS IMAGES SELECTOR"),
    (STATEFUL_SET, "READY AGE | CONTAINERS IMAGES"),
    (JOB, "COMPLETIONS DURATION AGE"),
    (JOB, "STATUS COMPLETIONS DURATION AGE"),
    (CRON_JOB, "SCHEDULE SUSPEND ACTIVE LASTSCHEDULE AGE"),
    (CRON_JOB, "SCHEDULE TIMEZONE SUSPEND ACTIVE LASTSCHEDULE AGE"),
    (ENDPOINTS, "ENDPOINTS AGE"),
    (NAMESPACE, "STATUS AGE"),
    (STORAGE_CLASS, "PROVISIONER RECLAIMPOLICY VOLUMEBINDINGMODE ALLOWVOLUMEEXPANSION AGE"),
    (DISRUPTION_BUDGET, "MINAVAILABLE MAXUNAVAILABLE ALLOWEDDISRUPTIONS AGE"),
];

static ASSUMED: LazyLock<Vec<(&str, Columns)>> = LazyLock::new(|| {
    let with = |start: &'static str| {
        LAYOUTS.iter().map(move |(kind, rest)| (*kind, Columns::assumed(&format!("{start} {rest}"))))
    };
    with("NAME").chain(with("NAMESPACE NAME")).collect()
});

/// `named` is the kind that the command or a name's prefix gave. Custom resources borrow common titles, so
/// the vaguer headers need it, or rows that leave no doubt.
pub fn of_header<'a>(columns: &Columns, named: Option<&'a str>, first: Option<&Cells>) -> Option<&'a str> {
    let mut fitting = HEADERS.iter().filter(|(_, titles)| Words::new(titles).all(|title| columns.has(title)));
    let best = fitting.next().map(|(kind, _)| *kind);
    let vague = match best {
        None => true,
        Some(POD) => !columns.has("RESTARTS"),
        Some(kind) => matches!(kind, STATEFUL_SET | NAMESPACE | REPLICA_SET),
    };
    if !vague {
        return best;
    }
    named.or_else(|| {
        let cells = first?;
        let fits = |kind: &&str| *kind == REPLICA_SET || is_unmistakable(kind, cells);
        let counted = best == Some(STATEFUL_SET) && cells.get("READY").and_then(fraction).is_some();
        best.filter(|kind| counted || fits(kind)).or(Some(NODE).filter(fits))
    })
}

/// A line without a header.
pub fn of_line<'a>(line: &'a str, hinted: Option<&str>) -> Option<(&'static str, Cells<'a>)> {
    let mut words = Words::new(line);
    let (first, second) = (words.next_if(is_object)?, words.peek()?);
    if !words.take(14).any(|word| is_age(word) || fraction(word).is_some()) {
        return None;
    }
    let prefixed = [first, second].into_iter().find_map(|word| kind_named(word.split_once('/')?.0));
    let fitting = |wanted: Option<&str>| {
        let layouts = ASSUMED.iter().filter(|(kind, _)| wanted.is_none_or(|wanted| wanted == *kind));
        let mut cut = layouts.filter_map(|(kind, columns)| Some((*kind, columns.cut(line)?)));
        cut.find(|(kind, cells)| is_unmistakable(kind, cells) || wanted.is_some() && is_possible(kind, cells))
    };
    match prefixed {
        Some(_) => fitting(prefixed),
        None => hinted.and_then(|_| fitting(hinted)).or_else(|| fitting(None)),
    }
}

fn is_possible(kind: &str, cells: &Cells) -> bool {
    match kind {
        POD => cells.get("READY").and_then(fraction).is_some(),
        CRON_JOB => matches!(cells.get("SUSPEND"), Some("True" | "False")),
        CLAIM => cells.get("STATUS") == Some("Pending"),
        NODE | NAMESPACE => false,
        _ => true,
    }
}

/// Whether nothing but an object of this kind would print so.
fn is_unmistakable(kind: &str, cells: &Cells) -> bool {
    let status = cells.get("STATUS").unwrap_or_default();
    let counted = cells.get("READY").and_then(fraction).is_some();
    // Or "it is 0/1 Running" would be a row.
    let generated = cells.get("NAME").is_some_and(|name| name.contains('-'));
    match kind {
        POD => {
            counted
                && is_capitalised(status)
                && (cells.get("AGE").is_some() || generated && super::pod::is_common(status))
        }
        NODE => {
            matches!(status.split(',').next(), Some("Ready" | "NotReady" | "Unknown")) && {
                cells.get("VERSION").is_some()
                    || status != "Unknown" && cells.raw("ROLES").is_none_or(str::is_empty)
            }
        }
        SERVICE => {
            matches!(cells.get("TYPE"), Some("ClusterIP" | "NodePort" | "LoadBalancer" | "ExternalName"))
        }
        VOLUME => cells.get("CAPACITY").is_some() && cells.get("ACCESSMODES").is_some(),
        CLAIM => {
            status == "Pending" && cells.get("STORAGECLASS").is_some()
                || matches!(status, "Bound" | "Lost" | "Terminating") && cells.get("CAPACITY").is_some()
        }
        DAEMON_SET => cells.get("READY").is_some_and(is_number),
        DEPLOYMENT => counted,
        NAMESPACE => matches!(status, "Active" | "Terminating"),
        _ => false,
    }
}
