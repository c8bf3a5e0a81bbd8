//! Objects, their versions and their recent changes.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use serde_json::{Value, json};

/// About as long as a failover, so that some watches resume and others must list again.
const HISTORY: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Objects {
    version: u64,
    resources: BTreeMap<String, Resource>,
}

#[derive(Default)]
struct Resource {
    /// By namespace and name.
    objects: BTreeMap<(String, String), Value>,
    history: VecDeque<(Instant, u64, String)>,
    /// The version of the last change that has left the history.
    forgotten: u64,
    watchers: Vec<UnboundedSender<String>>,
}

fn key(object: &Value) -> (String, String) {
    let field = |name: &str| object["metadata"][name].as_str().unwrap_or_default().to_owned();
    (field("namespace"), field("name"))
}

fn resource_of(object: &Value) -> String {
    object["kind"].as_str().unwrap_or_default().to_lowercase() + "s"
}

impl Objects {
    pub fn put(&mut self, object: Value) -> Value {
        self.change(&resource_of(&object), object, true)
    }

    pub fn delete(&mut self, object: Value) {
        self.change(&resource_of(&object), object, false);
    }

    /// Writes only over the version that the object names, or with none, only if there is no such object.
    pub fn swap(&mut self, resource: &str, namespace: &str, mut object: Value) -> Result<Value, StatusCode> {
        object["metadata"]["namespace"] = namespace.into();
        let stored = self.get(resource, namespace, &key(&object).1).unwrap_or_default();
        if stored["metadata"]["resourceVersion"] != object["metadata"]["resourceVersion"] {
            return Err(StatusCode::CONFLICT);
        }
        Ok(self.change(resource, object, true))
    }

    fn change(&mut self, resource: &str, mut object: Value, exists: bool) -> Value {
        self.version += 1;
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        let Resource { objects, history, forgotten, watchers } =
            self.resources.entry(resource.to_owned()).or_default();
        let verb = if exists {
            objects.insert(key(&object), object.clone()).map_or("ADDED", |_| "MODIFIED")
        } else {
            objects.remove(&key(&object));
            "DELETED"
        };
        let line = format!("{}\n", json!({"type": verb, "object": object}));
        watchers.retain(|watcher| watcher.unbounded_send(line.clone()).is_ok());
        history.push_back((Instant::now(), self.version, line));
        while let Some((_, version, _)) = history.pop_front_if(|(at, ..)| at.elapsed() > HISTORY) {
            *forgotten = version;
        }
        object
    }

    pub fn get(&self, resource: &str, namespace: &str, name: &str) -> Result<Value, StatusCode> {
        let found =
            self.resources.get(resource).and_then(|it| it.objects.get(&(namespace.into(), name.into())));
        found.cloned().ok_or(StatusCode::NOT_FOUND)
    }

    pub fn all(&self, resource: &str) -> impl Iterator<Item = &Value> {
        self.resources.get(resource).into_iter().flat_map(|resource| resource.objects.values())
    }

    pub fn list(&self, resource: &str, namespace: Option<&str>) -> Value {
        let is_asked = |object: &&Value| namespace.is_none_or(|name| object["metadata"]["namespace"] == name);
        let items: Vec<&Value> = self.all(resource).filter(is_asked).collect();
        json!({"metadata": {"resourceVersion": self.version.to_string()}, "items": items})
    }

    /// The changes after version `from`, in every namespace.
    pub fn watch(&mut self, resource: &str, from: u64) -> UnboundedReceiver<String> {
        let resource = self.resources.entry(resource.to_owned()).or_default();
        let (watcher, lines) = unbounded();
        if from < resource.forgotten {
            let expired = json!({"type": "ERROR", "object": super::status(StatusCode::GONE)});
            let _ = watcher.unbounded_send(format!("{expired}\n"));
        } else {
            for (_, _, line) in resource.history.iter().filter(|(_, version, _)| *version > from) {
                let _ = watcher.unbounded_send(line.clone());
            }
            resource.watchers.push(watcher);
        }
        lines
    }
}
