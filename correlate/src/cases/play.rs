//! Plays a case's steps in its world, which gives a capture.

use std::collections::BTreeMap;
use std::time::Duration;

use keelwatch_model::text::digest;
use keelwatch_model::{ObjectRef, Timestamp, kind};
use serde_json::{Value, json};

use super::sources::Sources;
use super::world::{DEFAULT_NODE, World, condition, merge, parse_ref};
use super::{Action, Case, State};
use crate::rule::Status;
use crate::time::{Moment, minutes, seconds};

/// 2026-03-01T12:00:00Z.
pub(super) const START: Timestamp = Timestamp::constant(1_772_366_400, 0);
const HEARTBEAT: Duration = seconds(5);
const LONGEST_CASE: Duration = minutes(7 * 24 * 60);

impl Case {
    /// The timeline as the lines of a capture.
    pub fn capture(&self) -> String {
        let mut steps: Vec<(Duration, &Action)> = Vec::new();
        let mut latest = Duration::ZERO;
        for action in &self.given {
            let (first, every) =
                (action.at.map_or(latest, |at| at.0), action.every.map_or(seconds(20), |it| it.0));
            steps.extend((0..action.repeat.unwrap_or(1)).map(|turn| (first + every * turn, &action.value)));
            latest = first;
        }
        steps.sort_by_key(|(at, _)| *at);
        let end =
            steps.last().map_or(Duration::ZERO, |(at, _)| *at) + self.run_for.map_or(minutes(12), |it| it.0);
        let mut stage = Stage { world: World::default(), events: BTreeMap::new(), now: START };
        let mut steps = steps.into_iter().peekable();
        let (mut beat, mut sources) = (Duration::ZERO, Sources::default());
        while beat <= end.min(LONGEST_CASE) + HEARTBEAT {
            while let Some((at, action)) = steps.next_if(|(at, _)| *at <= beat) {
                stage.now = START.plus(at);
                if action.is_about_sources() {
                    stage.world.records.extend(sources.act(action, stage.now));
                } else {
                    stage.act(action);
                }
            }
            stage.world.records.extend(sources.beat(beat, START.plus(beat)));
            beat += HEARTBEAT;
        }
        stage.world.records.iter().map(Value::to_string).collect::<Vec<_>>().join("\n")
    }
}

struct Stage {
    world: World,
    /// The first time and the count of each Event, by name.
    events: BTreeMap<String, (Timestamp, u32)>,
    now: Timestamp,
}

impl Stage {
    fn act(&mut self, action: &Action) {
        let id = action.on.as_deref().and_then(parse_ref).unwrap_or_else(|| {
            let on_node = action.journal.is_some() || action.taint.is_some();
            if on_node {
                ObjectRef::cluster_scoped(kind::NODE, DEFAULT_NODE)
            } else {
                ObjectRef::new(kind::POD, "shop", "web-1")
            }
        });
        let is_new = self.world.get(&id).is_none();
        if action.state == Some(State::Deleted) {
            self.world.delete(&id, self.now);
        }
        // A journal needs no Node, and an event no object of a kind that is not watched.
        let only_speaks = action.journal.is_some() && action.set.is_none() && action.state.is_none();
        let mut object = self.world.draft(&id, self.now);
        if action.state != Some(State::Deleted) && !(is_new && only_speaks) {
            self.change(&id, &mut object, action, is_new);
            self.world.put(&id, object.clone(), self.now);
        }
        if let Some(reason) = &action.event {
            self.event(&id, &object, reason, action);
        }
        self.log(&object, action, action.log.as_deref());
        for line in action.journal.iter().flat_map(|text| text.lines()) {
            let unit = action.unit.as_deref().unwrap_or("kubelet.service");
            self.world.records.push(
                json!({"at": self.now, "type": "JOURNAL", "node": id.name, "unit": unit, "line": line}),
            );
        }
    }

    fn change(&mut self, id: &ObjectRef, object: &mut Value, action: &Action, is_new: bool) {
        let patch = action.set.as_ref().filter(|patch| patch.is_object());
        // Twice: the state is built on the spec, and the patch has the last word on the status.
        patch.inspect(|patch| merge(object, patch));
        let usual =
            if action.log.is_some() || action.crash.is_some() { State::Ready } else { State::Starting };
        if let Some(state) = action.state.or((is_new && id.kind == kind::POD).then_some(usual)) {
            self.set_state(id, object, state);
        }
        if let Some(reason) = &action.waiting {
            let waiting = json!({"waiting": {"reason": reason, "message": action.text}});
            self.set_container(object, action, waiting);
        }
        if action.crash.is_some() {
            self.crash(id, object, action);
        }
        if let Some(name) = &action.condition {
            self.set_condition(object, name, action.status.unwrap_or(Status::True), action);
        }
        if let Some((key, effect)) =
            action.taint.as_deref().map(|taint| taint.split_once(':').unwrap_or((taint, "NoSchedule")))
        {
            let mut taints = object["spec"]["taints"].as_array().cloned().unwrap_or_default();
            taints.push(json!({"key": key, "effect": effect}));
            merge(object, &json!({"spec": {"taints": taints}}));
        }
        patch.inspect(|patch| merge(object, patch));
        if patch.is_some_and(|patch| !patch["spec"]["replicas"].is_null()) {
            self.world.pin(id);
        }
    }

    fn set_state(&self, id: &ObjectRef, object: &mut Value, state: State) {
        let (now, plain) = (self.now, &Action::default());
        let ready = if state == State::Ready { Status::True } else { Status::False };
        match (id.kind.as_str(), state) {
            (_, State::Terminating) => merge(object, &json!({"metadata": {"deletionTimestamp": now}})),
            (kind::CLAIM, _) => merge(
                object,
                &json!({"status": {"phase": if state == State::Ready { "Bound" } else { "Pending" }}}),
            ),
            (kind::JOB, State::Succeeded) => self.set_condition(object, "Complete", Status::True, plain),
            (kind::POD, State::Unscheduled) => {
                merge(object, &json!({"spec": {"nodeName": null}, "status": {"phase": "Pending"}}));
                self.set_condition(object, "PodScheduled", Status::False, plain);
            }
            (kind::POD, _) => {
                let ended = |code: i32, reason: &str| json!({"terminated": {"exitCode": code, "reason": reason, "finishedAt": now}});
                let (phase, run) = match state {
                    State::Starting => ("Pending", Some(json!({"waiting": {"reason": "ContainerCreating"}}))),
                    State::Succeeded => ("Succeeded", Some(ended(0, "Completed"))),
                    State::Failed => ("Failed", None),
                    _ => ("Running", Some(json!({"running": {"startedAt": now}}))),
                };
                let node = object["spec"]["nodeName"].as_str().unwrap_or(DEFAULT_NODE).to_owned();
                merge(object, &json!({"spec": {"nodeName": node}, "status": {"phase": phase}}));
                run.into_iter().for_each(|run| self.set_container(object, plain, run));
                self.set_condition(object, "Ready", ready, plain);
            }
            _ => self.set_condition(object, "Ready", ready, plain),
        }
    }

    fn set_condition(&self, object: &mut Value, name: &str, status: Status, action: &Action) {
        let status = format!("{status:?}");
        let unchanged = condition(object, name).filter(|old| old["status"] == status);
        let since = unchanged.map_or(json!(self.now), |old| old["lastTransitionTime"].clone());
        let mut all = object["status"]["conditions"].as_array().cloned().unwrap_or_default();
        all.retain(|old| old["type"] != name);
        all.push(json!({"type": name, "status": status, "reason": action.reason, "message": action.text, "lastTransitionTime": since}));
        merge(object, &json!({"status": {"conditions": all}}));
    }

    /// Moves a container to `state` as the kubelet would, keeping its last run and counting restarts.
    fn set_container(&self, pod: &mut Value, action: &Action, state: Value) {
        let (list, name) = container(pod, action);
        let mut all = pod["status"][list].as_array().cloned().unwrap_or_default();
        let old = all.iter().position(|it| it["name"] == name).map(|at| all.remove(at)).unwrap_or_default();
        let is_running = |state: &Value| !state["running"].is_null();
        let last = if old["state"]["terminated"].is_null() { &old["lastState"] } else { &old["state"] };
        let restarted = is_running(&state) && !is_running(&old["state"]) && !last["terminated"].is_null();
        let restarts = old["restartCount"].as_u64().unwrap_or(0) + u64::from(restarted);
        if !is_running(&state) {
            self.set_condition(pod, "Ready", Status::False, &Action::default());
        }
        let state =
            if is_running(&state) && is_running(&old["state"]) { old["state"].clone() } else { state };
        all.push(json!({"name": name, "restartCount": restarts, "ready": is_running(&state), "state": state, "lastState": last}));
        merge(pod, &json!({"status": {list: all}}));
    }

    fn crash(&mut self, id: &ObjectRef, pod: &mut Value, action: &Action) {
        self.set_container(pod, action, json!({"running": {"startedAt": self.now}}));
        if pod["status"]["phase"] == "Pending" && container(pod, action).0 == "containerStatuses" {
            merge(pod, &json!({"status": {"phase": "Running"}}));
        }
        let mut before = pod.clone();
        if before["status"]["phase"] == "Failed" {
            merge(&mut before, &json!({"status": {"phase": "Running"}}));
        }
        self.world.put(id, before, self.now);
        self.log(pod, action, action.crash.as_deref());
        let reason = action.reason.as_deref().unwrap_or("Error");
        let ended = json!({"terminated": {
            "exitCode": action.exit_code.unwrap_or(if reason == "OOMKilled" { 137 } else { 1 }),
            "reason": reason,
            "message": action.text,
            "startedAt": status_of(pod, action)["state"]["running"]["startedAt"],
            "finishedAt": self.now,
        }});
        self.set_container(pod, action, ended);
    }

    fn log(&mut self, pod: &Value, action: &Action, text: Option<&str>) {
        let meta = &pod["metadata"];
        for (line, micros) in text.into_iter().flat_map(str::lines).zip(0..) {
            self.world.records.push(json!({
                "at": self.now.plus(Duration::from_micros(micros)), "type": "LOG", "line": line,
                "namespace": meta["namespace"], "pod": meta["name"], "uid": meta["uid"],
                "container": container(pod, action).1, "restart": status_of(pod, action)["restartCount"].as_u64().unwrap_or(0),
            }));
        }
    }

    fn event(&mut self, id: &ObjectRef, object: &Value, reason: &str, action: &Action) {
        let (text, uid) = (action.text.as_deref().unwrap_or_default().trim_end(), &object["metadata"]["uid"]);
        let name = format!("{}.{}", id.name, digest(&[&uid.to_string(), reason, text]));
        let first = self.now.minus(action.over.map_or(Duration::ZERO, |over| over.0));
        let (first, count) = self.events.entry(name.clone()).or_insert((first, 0));
        *count = action.count.unwrap_or(count.saturating_add(1));
        let field = action.container.as_ref().map(|name| format!("spec.containers{{{name}}}"));
        let is_about_container =
            ["Failed", "BackOff", "Unhealthy", "Killing", "InspectFailed", "ErrImageNeverPull"]
                .contains(&reason);
        let usual = (id.kind == kind::POD && is_about_container)
            .then(|| format!("spec.containers{{{}}}", container(object, action).1));
        let namespace = if id.namespace.is_empty() { "default" } else { &id.namespace };
        self.world.records.push(json!({"at": self.now, "type": "MODIFIED", "object": {
            "kind": kind::EVENT, "apiVersion": "v1", "metadata": {"name": name, "namespace": namespace},
            "involvedObject": {"kind": id.kind, "namespace": object["metadata"]["namespace"], "name": id.name, "uid": uid, "fieldPath": field.or(usual)},
            "type": if action.normal { "Normal" } else { "Warning" }, "reason": reason, "message": text,
            "count": count, "firstTimestamp": first, "lastTimestamp": self.now,
        }}));
    }
}

/// The list in the status that holds the step's container, and its name.
fn container(pod: &Value, action: &Action) -> (&'static str, String) {
    let name =
        action.container.as_deref().or(pod["spec"]["containers"][0]["name"].as_str()).unwrap_or_default();
    let is_init =
        pod["spec"]["initContainers"].as_array().is_some_and(|all| all.iter().any(|it| it["name"] == name));
    (if is_init { "initContainerStatuses" } else { "containerStatuses" }, name.to_owned())
}

fn status_of(pod: &Value, action: &Action) -> Value {
    let (list, name) = container(pod, action);
    pod["status"][list]
        .as_array()
        .and_then(|all| all.iter().find(|it| it["name"] == name))
        .cloned()
        .unwrap_or_default()
}
