//! What `kubectl logs` and `kubectl cluster-info dump` put around a container's own lines.

use super::{Pods, Writer};
use crate::text::{between, head};

const DUMP_START: &str = "==== START logs for ";
const DUMP_END: &str = "==== END logs for ";
/// How kubectl's own complaints begin.
const COMPLAINTS: [&str; 9] = [
    "Error from server",
    "Error: Error from server",
    "unable to retrieve container logs",
    "Request log error: ",
    "error: a container name must be",
    "error: timed out waiting for the condition",
    "The connection to the server ",
    "Unable to connect to the server",
    "No resources found",
];

/// The text before the first log of a dump, that log with its writer, and the text after it.
pub(crate) fn split_dump(text: &str) -> (&str, Option<(Writer, &str)>, &str) {
    let mut starts = text.match_indices(DUMP_START).filter(|(at, _)| *at == 0 || text[..*at].ends_with('\n'));
    let found = starts.find_map(|(at, _)| {
        let (heading, rest) = text[at..].split_once('\n')?;
        let (namespace, pod) =
            heading.trim_end().strip_suffix(" ====")?.rsplit(' ').next()?.split_once('/')?;
        let writer = Writer::Container {
            namespace: Some(namespace.to_owned()),
            pods: Pods::Named(pod.to_owned()),
            container: between(heading, "container ", " of pod").map(str::to_owned),
            previous: false,
        };
        // A log whose last line has no ending runs into the mark.
        let (log, end) = rest.split_once(DUMP_END).unwrap_or((rest, ""));
        Some((&text[..at], Some((writer, log)), end.split_once('\n').map_or("", |(_, after)| after)))
    });
    found.unwrap_or((text, None, ""))
}

pub(crate) fn is_complaint(line: &str) -> bool {
    COMPLAINTS.iter().any(|start| line.starts_with(start))
}

/// Takes in a line in which kubectl says which pod or container it chose, and says whether it was one.
pub(crate) fn note_choice(line: &str, writer: &mut Writer) -> bool {
    let pod =
        line.strip_prefix("Found ").and_then(|rest| rest.split_once(" pods, using pod/")).map(|it| it.1);
    let defaulted = line.strip_prefix("Defaulted container \"").and_then(|rest| rest.split('"').next());
    if pod.is_none() && defaulted.is_none() {
        return false;
    }
    if !matches!(writer, Writer::Container { .. }) {
        *writer =
            Writer::Container { namespace: None, pods: Pods::Unknown, container: None, previous: false };
    }
    if let Writer::Container { pods, container, .. } = writer {
        if let Some(pod) = pod {
            *pods = Pods::Named(pod.to_owned());
        }
        if let Some(name) = defaulted {
            *container = Some(name.to_owned());
        }
    }
    true
}

/// The writer that `--prefix` names, and the rest of the line.
pub(crate) fn prefixed<'a>(line: &'a str, asked: &Writer) -> Option<(Writer, &'a str)> {
    let (source, _) = head(line, 400).strip_prefix("[pod/")?.split_once(']')?;
    let rest = &line["[pod/]".len() + source.len()..];
    let (pod, container) = source.split_once('/')?;
    let (namespace, previous) = match asked {
        Writer::Container { namespace, previous, .. } => (namespace.clone(), *previous),
        _ => (None, false),
    };
    let (pods, container) = (Pods::Named(pod.to_owned()), Some(container.to_owned()));
    Some((Writer::Container { namespace, pods, container, previous }, rest.strip_prefix(' ').unwrap_or(rest)))
}
