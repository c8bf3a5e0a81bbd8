//! Several incidents in one alert.

use std::collections::BTreeSet;

use keelwatch_model::text::cut_middle;
use keelwatch_model::{Change, Severity};

use super::alert::{Alert, Entry, Tone, badge, news};
use super::rows::{outcome, prose};
use super::template::Hyperlink;
use super::text::one_line;
use crate::message::{Digest, DigestKind, Message};
use crate::settings::Link;

/// The characters that the entries' titles and causes share, so that a full digest is still one message to read.
const SHARED_ROOM: usize = 11_000;
const MOST_ROOM: usize = 1000;
const LONGEST_NOTE: usize = 250;

impl Alert {
    pub fn of_digest(digest: &Digest, links: &[Link]) -> Self {
        let Digest { kind, entries, remaining } = digest;
        let console = |link: &Link| Some(Hyperlink { name: link.name.clone(), url: link.console.clone()? });
        let count = match entries.len() {
            1 => "1 incident".to_owned(),
            many => format!("{many} incidents"),
        };
        let (badge, title, why) = match kind {
            DigestKind::Overflow => (
                "DIGEST",
                format!("News of {count}"),
                "These came faster than the rate limit allows, so they share a message.",
            ),
            DigestKind::FirstDay => (
                "SUMMARY",
                format!("{count} from before keelwatch started"),
                "These faults are older than keelwatch's first start, so they paged nobody.",
            ),
            DigestKind::CatchUp => {
                ("DIGEST", format!("{count} already over"), "These ended before they could be announced.")
            }
        };
        let mut rows = vec![prose("Why", why)];
        rows.extend((*remaining > 0).then(|| prose("To follow", &format!("{remaining} more"))));
        let incidents = || entries.iter().map(|message| &message.incident);
        let worst: Option<Severity> = incidents().filter(|one| one.is_open()).map(|one| one.severity).max();
        let clusters: BTreeSet<&str> = incidents().map(|one| one.cluster.as_str()).collect();
        let room = (SHARED_ROOM / entries.len().max(1)).min(MOST_ROOM);
        let (open, over): (Vec<_>, Vec<_>) = entries.iter().partition(|message| message.incident.is_open());
        let entries = open.into_iter().chain(over);
        Self {
            tone: worst.map_or(Tone::Resolved, Tone::Open),
            badge: badge.into(),
            entries: entries.map(|message| entry(message, room, clusters.len() > 1)).collect(),
            cluster: one_line(&Vec::from_iter(clusters).join(", ")),
            title,
            rows,
            links: links.iter().filter(|_| digest.team().is_none()).filter_map(console).collect(),
            ids: Vec::new(),
        }
    }
}

fn entry(message: &Message, room: usize, names_cluster: bool) -> Entry {
    let incident = &message.incident;
    let decisive =
        incident.decisive().map(|evidence| one_line(&evidence.text)).filter(|text| !text.is_empty());
    let cause = decisive.unwrap_or_else(|| one_line(&incident.cause.object.to_string()));
    // Each may use what the other leaves, and the cause has the larger share.
    let title_room = room.saturating_sub(cause.chars().count()).max(room * 2 / 5);
    let title = cut_middle(&one_line(&incident.title), title_room).into_owned();
    let fate = match incident.change {
        Change::Resolved => Some(outcome(incident)),
        Change::Merged => incident.merged_into.as_ref().map(|id| format!("not recovered, but part of {id}")),
        _ => message.standing.acknowledged.as_ref().map(|mark| format!("acknowledged by {}", mark.by)),
    };
    let note = [
        Some(incident.id.clone()),
        Some(incident.cause.signature.clone()),
        names_cluster.then(|| incident.cluster.clone()),
        fate,
    ];
    let note = one_line(&note.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    let (tone, badge) = badge(incident, news(message.reason));
    Entry {
        tone,
        badge,
        cause: cut_middle(&cause, room - title.chars().count()).into_owned(),
        title,
        note: cut_middle(&note, LONGEST_NOTE).into_owned(),
    }
}
