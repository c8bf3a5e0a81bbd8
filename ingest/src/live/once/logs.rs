//! Chooses the logs that one look reads, and reads their ends.

use std::collections::HashMap;
use std::time::Duration;

use futures::{StreamExt, stream};
use keelwatch_model::object::{Container, ContainerState};
use keelwatch_model::{ContainerRun, LogLine, LogOrigin, Object, SavedLog, Snapshot};
use keelwatch_settings::Glob;
use kube::Client;
use kube::api::LogParams;

use super::CALLS_AT_ONCE;
use crate::Redactor;
use crate::live::api::{self, CallError};
use crate::tail::{TAIL_LINES, failure, run_of};

const MOST_LOGS: usize = 200;
const DEADLINE: Duration = Duration::from_secs(10);
/// For all logs together, since each one on a dead node takes its whole deadline.
const PATIENCE: Duration = Duration::from_secs(40);

struct Request {
    run: ContainerRun,
    previous: bool,
    ended: bool,
}

pub(super) async fn read(
    client: &Client,
    snapshot: &Snapshot,
    wanted: &[Glob],
    redactor: &Redactor,
    progress: impl Fn(&str),
) -> Vec<SavedLog> {
    let requests = choose(&snapshot.objects, wanted);
    let total = requests.len();
    let fetch = |request: Request| async move {
        (api::within(DEADLINE, tail(client, &request, redactor)).await, request)
    };
    let answers = stream::iter(requests).take(MOST_LOGS).map(fetch).buffer_unordered(CALLS_AT_ONCE);
    let mut answers = std::pin::pin!(answers.take_until(tokio::time::sleep(PATIENCE)));
    let (mut logs, mut answered, mut reason) = (Vec::new(), 0, None);
    while let Some((answer, Request { run, ended, .. })) = answers.next().await {
        match answer {
            Ok(lines) if lines.is_empty() => {}
            Ok(lines) => logs.push(SavedLog { origin: LogOrigin::Container(run), ended, lines }),
            // There is no such run, or the pod is gone.
            Err(error) if matches!(error.code(), Some(400 | 404)) => {}
            Err(error) => {
                reason = Some(error.to_string());
                continue;
            }
        }
        answered += 1;
        progress(&format!("Reading logs, {answered} of {total}"));
    }
    if answered < total {
        let reason =
            reason.unwrap_or_else(|| "there are too many; narrow the look with --namespace".to_owned());
        tracing::warn!(
            "{} of {total} logs were not read, so a cause may be missed: {reason}",
            total - answered
        );
    }
    logs.sort_by(|one, other| one.origin.cmp(&other.origin));
    logs
}

/// Replicas fail alike, so each workload gets one log before any gets a second.
fn choose(objects: &[Object], wanted: &[Glob]) -> Vec<Request> {
    let mut turns = HashMap::new();
    let mut requests = Vec::new();
    for pod in objects {
        for container in pod.containers() {
            let own = runs(pod, container, wanted);
            let turn = turns.entry((pod.owner.as_ref().unwrap_or(&pod.id), &container.name)).or_insert(0);
            *turn += usize::from(!own.is_empty());
            requests.extend(own.into_iter().map(|request| ((*turn, container.ready), request)));
        }
    }
    requests.sort_by_key(|(rank, _)| *rank);
    requests.into_iter().map(|(_, request)| request).collect()
}

fn runs(pod: &Object, container: &Container, wanted: &[Glob]) -> Vec<Request> {
    let previous = !matches!(container.state, ContainerState::Terminated(_));
    let failed = failure(pod, container).map(|(run, _)| Request { run, previous, ended: true });
    let named = wanted.iter().any(|glob| glob.matches(&container.name) || glob.matches(&pod.id.name));
    let running = matches!(container.state, ContainerState::Running { .. });
    let current = (running && (named || !container.ready || failed.is_some())).then(|| Request {
        run: run_of(pod, container, container.restarts),
        previous: false,
        ended: false,
    });
    failed.into_iter().chain(current).collect()
}

async fn tail(client: &Client, request: &Request, redactor: &Redactor) -> Result<Vec<LogLine>, CallError> {
    let params =
        LogParams { previous: request.previous, tail_lines: Some(TAIL_LINES as i64), ..LogParams::default() };
    let (mut log, mut lines) = (api::log(client, &request.run, params, redactor).await?, Vec::new());
    while let Some(line) = log.next().await? {
        lines.push(line);
    }
    Ok(lines)
}
