//! Whatever has a pod template.

use keelwatch_model::kind::{CRON_JOB, DAEMON_SET, JOB};
use serde_json::Value;

use super::fields::Fields;
use super::outline::Outline;
use super::pod;
use crate::kubectl::kinds::{DEPLOYMENT_CONFIG, REPLICATION_CONTROLLER};
use crate::kubectl::text::{Words, number};
use crate::kubectl::time::When;
use crate::kubectl::values::{commas, labels, list, object, selector, set};

pub fn workload(kind: &str, outline: &Outline) -> Value {
    let fields = &outline.fields;
    let mut json = match kind {
        DAEMON_SET => daemon_set(fields),
        JOB => job(fields),
        CRON_JOB => cron_job(fields),
        _ => replicated(fields),
    };
    if !outline.containers.is_empty() {
        let mut of_template = fields.0.iter().skip_while(|field| !field.key.ends_with("Template"));
        let labels = of_template.find(|field| field.key == "Labels").map(|field| labels(field.lines()));
        let template = object! {"metadata": object! {"labels": labels}, "spec": pod::spec(outline)};
        let path = ["spec", "jobTemplate", "spec", "template"];
        set(&mut json, &path[if kind == CRON_JOB { 0 } else { 2 }..], template);
    }
    let flat = matches!(kind, REPLICATION_CONTROLLER | DEPLOYMENT_CONFIG);
    let chosen = fields.get("Selector").map(|text| if flat { labels([text]) } else { selector(text) });
    set(&mut json, &["spec", "selector"], chosen);
    json
}

/// The number before `word` in `2 desired | 1 updated`.
fn tally(text: Option<&str>, word: &str) -> Option<u32> {
    let words = Words::new(text?);
    words.zip(words.skip(1)).find(|(_, label)| label.starts_with(word)).and_then(|(count, _)| number(count))
}

fn replicated(fields: &Fields) -> Value {
    let replicas = fields.get("Replicas");
    let latest = |key| fields.below("Latest Deployment", key);
    let current = tally(replicas, "total")
        .or(tally(replicas.filter(|it| it.contains("current")).or(latest("Replicas")), "current"));
    // Only a Deployment says how many are fit to serve. For the others, those that run are the nearest.
    let available = tally(replicas, "available");
    let ready = available.or(tally(fields.get("Pods Status").or(latest("Pods Status")), "Running"));
    let desired = tally(replicas, "desired").or(replicas.and_then(number));
    object! {
        "spec": desired.map(|desired| object! {"replicas": desired}),
        "status": object! {
            "replicas": current,
            "readyReplicas": ready,
            "availableReplicas": available,
            "updatedReplicas": tally(replicas, "updated").or(current),
        },
    }
}

fn daemon_set(fields: &Fields) -> Value {
    let count = |key| fields.get(key).and_then(number);
    let current = count("Current Number of Nodes Scheduled");
    let available = count("Number of Nodes Scheduled with Available Pods");
    object! {
        "status": object! {
            "desiredNumberScheduled": count("Desired Number of Nodes Scheduled"),
            "currentNumberScheduled": current,
            "updatedNumberScheduled": count("Number of Nodes Scheduled with Up-to-date Pods").or(current),
            "numberReady": available.or(tally(fields.get("Pods Status"), "Running")),
            "numberAvailable": available,
        },
    }
}

fn job(fields: &Fields) -> Value {
    let pods = fields.get("Pods Statuses");
    let ready = pods.and_then(|it| it.split_once('(')).map(|(_, ready)| ready);
    let completed = fields.get("Completed At").map(When::of);
    let condition =
        completed.map(|at| object! {"type": "Complete", "status": "True", "lastTransitionTime": at});
    object! {
        "spec": object! {"completions": fields.get("Completions").and_then(number)},
        "status": object! {
            "active": tally(pods, "Active").or(tally(pods, "Running")),
            "ready": tally(ready, "Ready"),
            "succeeded": tally(pods, "Succeeded"),
            "failed": tally(pods, "Failed"),
            "startTime": fields.get("Start Time").map(When::of),
            "conditions": list(condition),
        },
    }
}

fn cron_job(fields: &Fields) -> Value {
    let active = fields.lines("Active Jobs").flat_map(commas).map(|name| object! {"name": name});
    object! {
        "spec": object! {"schedule": fields.get("Schedule"), "suspend": fields.get("Suspend").map(|it| it == "True")},
        "status": object! {"active": list(active), "lastScheduleTime": fields.get("Last Schedule Time").map(When::of)},
    }
}
