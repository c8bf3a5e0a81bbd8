//! Works out which run of which container, or which node's unit, wrote a log.

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::{ContainerRun, LogOrigin, ObjectRef, kind};
use serde_json::Value;

use super::names::{Names, sole};
use super::{Objects, merge, owners};
use crate::json::{at, items, text};
use crate::logs::{Pods, Writer};

pub(super) struct Writers<'a> {
    objects: &'a mut Objects,
    names: &'a mut Names,
    /// The pods of each workload, directly or through another.
    pods: BTreeMap<ObjectRef, Vec<ObjectRef>>,
    /// The same by name alone, and each pod under its own.
    by_name: BTreeMap<String, Vec<ObjectRef>>,
    /// Each node by its name up to the first dot, which is all that a journal or a prompt may show.
    nodes: BTreeMap<String, String>,
    /// The node of lines that name none.
    nameless_node: Option<String>,
}

impl<'a> Writers<'a> {
    /// `hosts` are the machines that journal lines and prompts name.
    pub fn new(objects: &'a mut Objects, names: &'a mut Names, hosts: &BTreeSet<String>) -> Self {
        const DEEPEST_OWNER: usize = 3;
        let mut pods: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut nodes = BTreeMap::new();
        for (id, object) in &*objects {
            let node = if id.kind == kind::NODE { &id.name } else { text(&object["spec"]["nodeName"]) };
            nodes.insert(short(node), node.to_owned());
            let owner = |id: &ObjectRef| owners::owner_of(id, objects.get(id)?);
            let line = std::iter::successors(Some(id.clone()).filter(|id| id.kind == kind::POD), owner);
            for ancestor in line.take(DEEPEST_OWNER) {
                by_name.entry(ancestor.name.clone()).or_default().push(id.clone());
                pods.entry(ancestor).or_default().push(id.clone());
            }
        }
        Self { objects, names, pods, by_name, nodes, nameless_node: sole(hosts.iter()) }
    }

    /// The origin, and whether its run has ended.
    pub fn resolve(&mut self, writer: &Writer) -> (LogOrigin, bool) {
        match writer {
            Writer::Unit { node, unit } => {
                let host = node.clone().unwrap_or_else(|| {
                    self.nameless_node.get_or_insert_with(|| self.names.next_unnamed()).clone()
                });
                let node = self.nodes.get(&short(&host)).cloned().unwrap_or(host);
                (LogOrigin::Journal { node, unit: unit.clone().unwrap_or_default() }, false)
            }
            Writer::Container { namespace, pods, container, previous } => {
                let pod = self.pod(namespace.as_deref(), pods);
                container.iter().for_each(|name| self.name_container(&pod, name));
                self.run(pod, container.as_deref(), *previous)
            }
            Writer::Unknown { clue } => {
                let pod = self.mentioned(clue).unwrap_or_else(|| self.unnamed(""));
                self.run(pod, None, clue.contains("previous"))
            }
        }
    }

    fn unnamed(&mut self, namespace: &str) -> ObjectRef {
        ObjectRef::new(kind::POD, namespace, self.names.next_unnamed())
    }

    fn pod(&mut self, namespace: Option<&str>, pods: &Pods) -> ObjectRef {
        let place = |kind, name| {
            ObjectRef::new(
                kind,
                namespace.map_or_else(|| self.names.namespace_of(kind, name), str::to_owned),
                name,
            )
        };
        let within = |id: &&ObjectRef| namespace.is_none_or(|namespace| id.namespace == namespace);
        let found = match pods {
            Pods::Named(name) => return place(kind::POD, name),
            Pods::Of { kind, name } => {
                let own = self.pods.get(&place(kind, name)).or(self.by_name.get(name));
                let Some(pod) = self.first_of(own.into_iter().flatten().filter(within)) else {
                    let owner = place(kind, name);
                    let pod = self.unnamed(&owner.namespace);
                    owners::own(self.objects, &pod, &owner);
                    return pod;
                };
                Some(pod)
            }
            Pods::Labelled(selector) => {
                let pairs = || selector.split(',').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
                let labelled = self.objects.iter().filter(|(id, pod)| {
                    id.kind == kind::POD
                        && pairs().all(|(key, value)| pod["metadata"]["labels"][key] == value)
                });
                // A row shows no labels, but most selectors repeat the workload's name.
                let named = pairs().filter_map(|(_, value)| self.by_name.get(value)).flatten();
                self.worst_of(labelled.map(|(id, _)| id).chain(named).filter(within))
            }
            Pods::Unknown => None,
        };
        found.unwrap_or_else(|| self.unnamed(namespace.unwrap_or_default()))
    }

    /// The pod that kubectl reads for a workload: the furthest along, then the most restarted.
    fn first_of<'p>(&self, pods: impl Iterator<Item = &'p ObjectRef>) -> Option<ObjectRef> {
        let progress = |id: &&ObjectRef| {
            let pod = self.objects.get(id).unwrap_or(&Value::Null);
            let phase = text(&pod["status"]["phase"]);
            (
                !phase.is_empty(),
                phase == "Running",
                is_ready(pod),
                merge::restarts(pod),
                pod["spec"]["nodeName"].is_string(),
            )
        };
        pods.max_by_key(progress).cloned()
    }

    /// Of several pods that it could be, a log was saved for the one in trouble.
    fn worst_of<'p>(&self, pods: impl Iterator<Item = &'p ObjectRef>) -> Option<ObjectRef> {
        pods.max_by_key(|id| self.objects.get(id).map(|pod| (!is_ready(pod), merge::restarts(pod)))).cloned()
    }

    /// The pod or workload with the longest name that is some words of `clue`.
    fn mentioned(&self, clue: &str) -> Option<ObjectRef> {
        const MOST_PARTS: usize = 12;
        let words = clue.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').take(60);
        let names = words.flat_map(|word| {
            let parts: Vec<_> = word.split('-').take(MOST_PARTS).collect();
            let spans = (0..parts.len()).flat_map(|start| (start..parts.len()).map(move |end| start..=end));
            spans.map(|span| parts[span].join("-")).collect::<Vec<_>>()
        });
        let name = names.filter(|name| self.by_name.contains_key(name)).max_by_key(String::len)?;
        self.worst_of(self.by_name.get(&name)?.iter())
    }

    /// A row's containers have no names, and the first of them is the one that its status is about.
    fn name_container(&mut self, pod: &ObjectRef, name: &str) {
        let Some(status) = self.objects.get_mut(pod).and_then(|pod| pod.get_mut("status")) else { return };
        let list = if status["initContainerStatuses"].is_array() {
            "initContainerStatuses"
        } else {
            "containerStatuses"
        };
        if let Some(first) =
            status.get_mut(list).and_then(|list| list.get_mut(0)).filter(|it| it["name"].is_null())
        {
            *at(first, &["name"]) = name.into();
        }
    }

    fn run(&self, pod: ObjectRef, container: Option<&str>, previous: bool) -> (LogOrigin, bool) {
        let object = self.objects.get(&pod).unwrap_or(&Value::Null);
        let statuses = || {
            let lists = ["containerStatuses", "initContainerStatuses"].into_iter();
            lists.flat_map(|list| items(&object["status"][list]))
        };
        let default = object["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"].as_str();
        // Where the text does not say, the log is likeliest to be that of the container that fails.
        let failing = || {
            let ran =
                |it: &&Value| it["restartCount"].as_u64() > Some(0) || it["state"]["terminated"].is_object();
            statuses()
                .filter(|it| it["ready"] != true)
                .filter(ran)
                .max_by_key(|it| it["restartCount"].as_u64())
        };
        let status = match container.or(default) {
            Some(name) => statuses().find(|it| it["name"] == name),
            None => failing().or_else(|| statuses().next()),
        };
        let status = status.unwrap_or(&Value::Null);
        let name = status["name"].as_str().or(container).or(object["spec"]["containers"][0]["name"].as_str());
        let restarts =
            status["restartCount"].as_u64().and_then(|count| u32::try_from(count).ok()).unwrap_or(0);
        let state = &status["state"];
        let over = state["terminated"].is_object() || (state["waiting"].is_object() && restarts > 0);
        let run = ContainerRun {
            namespace: pod.namespace.clone(),
            pod: pod.name.clone(),
            uid: object["metadata"]["uid"].as_str().map(str::to_owned),
            container: name.unwrap_or_default().to_owned(),
            // The count rises only when the next run starts.
            restart: restarts.saturating_sub(u32::from(previous && !state["waiting"].is_object())),
        };
        (LogOrigin::Container(run), previous || over)
    }
}

fn is_ready(pod: &Value) -> bool {
    items(&pod["status"]["conditions"]).iter().any(|it| it["type"] == "Ready" && it["status"] == "True")
}

/// An address is kept whole.
fn short(host: &str) -> String {
    let first = host.split('.').next().filter(|first| first.contains(char::is_alphabetic));
    first.unwrap_or(host).to_ascii_lowercase()
}
