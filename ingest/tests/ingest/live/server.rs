//! A scripted API server.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Json, Response};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::Instant;

/// Small, so that every listing is paged.
const PAGE: usize = 2;

#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16),
    Hang,
    /// Answered, after a tenth of a second.
    Slow,
}

#[derive(Default)]
pub struct Script {
    /// By resource and name.
    objects: BTreeMap<(String, String), Value>,
    /// By the path of the watch or the followed log.
    streams: Vec<(String, UnboundedSender<Vec<u8>>)>,
    /// By pod, and whether it is the previous run's.
    pub logs: HashMap<(&'static str, bool), Vec<u8>>,
    /// The watch items of objects that have a version, with that and their resource.
    history: Vec<(u32, String, String)>,
    pub requests: Vec<(Instant, String)>,
}

#[derive(Clone, Default)]
pub struct Server {
    script: Arc<Mutex<Script>>,
    faults: Arc<Mutex<Vec<(&'static str, Fault)>>>,
}

impl Server {
    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap()
    }

    /// The same server with faults of its own, as one client sees it.
    pub fn another_route(&self) -> Self {
        Self { script: self.script.clone(), faults: Arc::default() }
    }

    /// From now on, for the requests whose URI holds the text.
    pub fn fail(&self, faults: &[(&'static str, Fault)]) {
        *self.faults.lock().unwrap() = faults.to_vec();
    }

    pub fn router(&self) -> Router {
        Router::new().fallback(answer).with_state(self.clone())
    }

    pub fn put(&self, object: Value) {
        let key = self.announce("MODIFIED", &object);
        self.script().objects.insert(key, object);
    }

    pub fn delete(&self, object: Value) {
        let key = self.announce("DELETED", &object);
        self.script().objects.remove(&key);
    }

    /// Gives the object's resource and name.
    fn announce(&self, verb: &str, object: &Value) -> (String, String) {
        let resource = object["kind"].as_str().unwrap().to_lowercase() + "s";
        let item = json!({"type": verb, "object": object}).to_string() + "\n";
        self.write(&format!("/{resource}"), &item);
        self.script().history.extend(version(object).map(|version| (version, resource.clone(), item)));
        (resource, object["metadata"]["name"].as_str().unwrap().to_owned())
    }

    pub fn get(&self, resource: &str, name: &str) -> Value {
        self.script().objects[&(resource.to_owned(), name.to_owned())].clone()
    }

    fn patch_status(&self, uri: &Uri, patch: &str) -> Response {
        let segments: Vec<_> = uri.path().rsplit('/').collect();
        let mut object = self.get(segments[2], segments[1]);
        object["status"] = serde_json::from_str::<Value>(patch).unwrap()["status"].take();
        self.put(object.clone());
        Json(object).into_response()
    }

    /// Like the real one, it refuses a write that does not name the version it replaces.
    fn lease(&self, method: &Method, body: &str) -> Response {
        let held = self.script().objects.iter().find(|(key, _)| key.0 == "leases").map(|(_, it)| it.clone());
        if method == Method::GET {
            return held.map_or_else(|| status(404), |lease| Json(lease).into_response());
        }
        let mut lease: Value = serde_json::from_str(body).unwrap();
        if held.as_ref().and_then(version) != version(&lease) {
            return status(409);
        }
        let next = self.script().version() + 1;
        lease["metadata"]["resourceVersion"] = next.to_string().into();
        self.put(lease.clone());
        Json(lease).into_response()
    }

    pub fn remove_unseen(&self, name: &str) {
        self.script().objects.retain(|(_, held), _| held != name);
    }

    /// Writes to the open streams whose path ends so.
    pub fn write(&self, ending: &str, bytes: impl AsRef<[u8]>) {
        for (_, stream) in self.script().streams.iter().filter(|(path, _)| path.ends_with(ending)) {
            let _ = stream.unbounded_send(bytes.as_ref().to_vec());
        }
    }

    pub fn close(&self, ending: &str) {
        self.script().streams.retain(|(path, _)| !path.ends_with(ending));
    }

    /// The pods whose logs are being followed.
    pub fn followed(&self) -> Vec<String> {
        let script = self.script();
        let open = script.streams.iter().filter(|(_, stream)| !stream.is_closed());
        let pod = |path: &str| Some(path.strip_suffix("/log")?.rsplit('/').next()?.to_owned());
        let mut pods: Vec<_> = open.filter_map(|(path, _)| pod(path)).collect();
        pods.sort();
        pods
    }

    pub fn requests(&self, holding: &str) -> Vec<Instant> {
        self.script()
            .requests
            .iter()
            .filter(|(_, uri)| uri.contains(holding))
            .map(|(time, _)| *time)
            .collect()
    }
}

async fn answer(State(server): State<Server>, method: Method, uri: Uri, body: String) -> Response {
    let whole = uri.to_string();
    server.script().requests.push((Instant::now(), whole.clone()));
    let fault =
        server.faults.lock().unwrap().iter().find(|(text, _)| whole.contains(text)).map(|(_, fault)| *fault);
    match fault {
        Some(Fault::Hang) => std::future::pending().await,
        Some(Fault::Status(code)) => return status(code),
        Some(Fault::Slow) => tokio::time::sleep(Duration::from_millis(100)).await,
        None => {}
    }
    match uri.path() {
        path if path.ends_with("/status") => server.patch_status(&uri, &body),
        path if path.contains("/leases") => server.lease(&method, &body),
        _ => server.script().answer(&uri),
    }
}

fn version(object: &Value) -> Option<u32> {
    object["metadata"]["resourceVersion"].as_str()?.parse().ok()
}

fn status(code: u16) -> Response {
    let body = json!({"kind": "Status", "status": "Failure", "code": code, "message": "scripted"});
    (StatusCode::from_u16(code).unwrap(), Json(body)).into_response()
}

impl Script {
    fn version(&self) -> u32 {
        self.history.iter().map(|(version, ..)| *version).max().unwrap_or(1)
    }

    fn answer(&mut self, uri: &Uri) -> Response {
        let query: HashMap<_, _> =
            uri.query().unwrap_or("").split('&').filter_map(|p| p.split_once('=')).collect();
        let segments: Vec<_> = uri.path().split('/').collect();
        let start = match segments[..] {
            [.., pod, "log"] => {
                let previous = query.contains_key("previous");
                match self.logs.iter().find(|(key, _)| **key == (pod, previous)) {
                    Some((_, log)) if !query.contains_key("follow") => return log.clone().into_response(),
                    None if previous => return status(400),
                    found => found.map(|(_, log)| log.clone()).unwrap_or_default(),
                }
            }
            [.., resource] if query.contains_key("watch") => {
                let from: u32 = query["resourceVersion"].parse().unwrap();
                let later = self.history.iter().filter(|(version, of, _)| *version > from && of == resource);
                let items: Vec<u8> = later.flat_map(|(.., item)| item.bytes()).collect();
                // Longer watches never end, like those on a dead connection.
                if query["timeoutSeconds"] == "1" {
                    let end = stream::once(tokio::time::sleep(Duration::from_secs(1))).map(|()| Vec::new());
                    let chunks = stream::iter([items]).chain(end).map(Ok::<_, Infallible>);
                    return Body::from_stream(chunks).into_response();
                }
                items
            }
            [.., "namespaces", namespace, resource] => return self.list(resource, Some(namespace), &query),
            _ => return self.list(segments[segments.len() - 1], None, &query),
        };
        let (sender, rest) = unbounded();
        self.streams.push((uri.path().to_owned(), sender));
        let chunks = stream::iter([start]).chain(rest).map(Ok::<_, Infallible>);
        Body::from_stream(chunks).into_response()
    }

    fn list(&self, resource: &str, namespace: Option<&str>, query: &HashMap<&str, &str>) -> Response {
        let from = query.get("continue").map_or(0, |token| token.parse().unwrap());
        let mut items: Vec<_> = self
            .objects
            .iter()
            .filter(|((held, _), object)| {
                held == resource && namespace.is_none_or(|n| object["metadata"]["namespace"] == n)
            })
            .map(|(_, object)| object.clone())
            .skip(from)
            .collect();
        let next = if items.len() > PAGE { (from + PAGE).to_string() } else { String::new() };
        items.truncate(PAGE);
        items.iter_mut().for_each(|item| _ = item.as_object_mut().unwrap().remove("kind"));
        let metadata = json!({"resourceVersion": self.version().to_string(), "continue": next});
        Json(json!({"metadata": metadata, "items": items})).into_response()
    }
}
