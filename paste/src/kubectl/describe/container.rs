//! A container's part of a description, which mixes its spec with its status.

use serde_json::Value;

use super::fields::{Field, Fields};
use super::outline::Container;
use crate::kubectl::text::{Words, field, indent, number, shown};
use crate::kubectl::time::When;
use crate::kubectl::values::{commas, list, object, object_of, port, port_and_protocol, set};

pub fn spec(container: &Container) -> Value {
    let fields = &container.fields;
    let quantities = |key| {
        let all = object_of(fields.pairs(key).map(|(name, amount)| (name, amount.into())));
        fields.has(key).then_some(all)
    };
    let variables = fields.find("Environment").or(fields.find("Environment Variables"));
    object! {
        "name": container.name,
        "image": fields.get("Image"),
        "ports": ports(fields),
        "resources": object! {"limits": quantities("Limits"), "requests": quantities("Requests")},
        "livenessProbe": fields.get("Liveness").map(probe),
        "readinessProbe": fields.get("Readiness").map(probe),
        "startupProbe": fields.get("Startup").map(probe),
        "env": variables.map(environment),
        "envFrom": list(fields.lines("Environment Variables from").filter_map(environment_source)),
        "volumeMounts": list(fields.lines("Mounts").chain(fields.lines("Volume Mounts")).filter_map(mount)),
    }
}

/// Whether both ends of it were shown.
pub fn is_whole(container: &Container) -> bool {
    container.name.is_some() && ["Image", "Environment", "Mounts"].iter().all(|key| container.fields.has(key))
}

pub fn status(container: &Container) -> Value {
    let fields = &container.fields;
    let mut json = object! {
        "name": container.name,
        "image": fields.get("Image"),
        "containerID": fields.get("Container ID"),
        "restartCount": fields.get("Restart Count").and_then(number),
    };
    // Details that have lost their heading are of a run that ended.
    let (mut which, mut state) = ("lastState", "terminated");
    for field in &fields.0 {
        let (key, value): (_, Value) = match field.key {
            "State" | "Last State" | "Last Termination State" => {
                which = if field.key == "State" { "state" } else { "lastState" };
                state = match field.value {
                    "Running" => "running",
                    "Terminated" => "terminated",
                    _ => "waiting",
                };
                set(&mut json, &[which, state], object! {});
                continue;
            }
            "Reason" => ("reason", field.value.into()),
            "Message" => ("message", field.lines().collect::<Vec<_>>().join("\n").into()),
            "Exit Code" => {
                ("exitCode", Words::new(field.value).next().and_then(|it| it.parse::<i64>().ok()).into())
            }
            "Started" => ("startedAt", When::of(field.value).into()),
            "Finished" => ("finishedAt", When::of(field.value).into()),
            _ => continue,
        };
        set(&mut json, &[which, state, key], value);
    }
    set(&mut json, &["ready"], fields.get("Ready").map(|it| it.eq_ignore_ascii_case("true")));
    json
}

/// From `80/TCP (http), 53/UDP`.
fn ports(fields: &Fields) -> Value {
    let listed = |one, many| commas(fields.get(one).or(fields.get(many)).unwrap_or_default());
    let numbered = |text| {
        let (port, protocol) = port_and_protocol(Words::new(text).next()?);
        Some((number(port)?, protocol))
    };
    let mut on_host = listed("Host Port", "Host Ports");
    list(listed("Port", "Ports").filter_map(|text| {
        let host = on_host.next().and_then(numbered).map(|(port, _)| port).filter(|port| *port > 0);
        let (port, protocol) = numbered(text)?;
        let name = Words::new(text).nth(1).map(|name| name.trim_matches(['(', ')']));
        Some(object! {"containerPort": port, "protocol": protocol, "name": name, "hostPort": host})
    }))
}

/// From `http-get http://:80/ready delay=0s timeout=1s period=10s #success=1 #failure=3`.
fn probe(text: &str) -> Value {
    let (handler, settings) = text.rfind("delay=").map_or((text, ""), |at| text.split_at(at));
    let mut words = Words::new(handler);
    let mut json = match words.next().unwrap_or_default() {
        "http-get" => object! {"httpGet": words.next().and_then(http_get)},
        "tcp-socket" => object! {"tcpSocket": words.next().map(address)},
        "grpc" => {
            let port = words.next().and_then(|it| number(it.rsplit(':').next()?));
            object! {"grpc": object! {"port": port, "service": words.next()}}
        }
        "exec" => {
            object! {"exec": object! {"command": list(Words::new(words.rest().trim_matches(['[', ']'])))}}
        }
        _ => object! {},
    };
    for (name, value) in Words::new(settings).filter_map(|word| word.split_once('=')) {
        let key = match name {
            "delay" => "initialDelaySeconds",
            "timeout" => "timeoutSeconds",
            "period" => "periodSeconds",
            "#success" => "successThreshold",
            "#failure" => "failureThreshold",
            _ => continue,
        };
        set(&mut json, &[key], number(value.trim_end_matches('s')));
    }
    json
}

fn address(text: &str) -> Value {
    let (host, number) = text.rsplit_once(':').unwrap_or((text, ""));
    object! {"host": shown(host), "port": port(number)}
}

fn http_get(url: &str) -> Option<Value> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let mut json = address(authority);
    set(&mut json, &["scheme"], scheme.to_ascii_uppercase());
    set(&mut json, &["path"], shown(path).map(|path| path.replace("%3F", "?")));
    Some(json)
}

fn environment(variables: &Field) -> Value {
    // The later lines of a long value are set deeper than the names.
    let margin = variables.below.first().map_or(0, |line| indent(line));
    let named = variables.below.iter().filter(|line| indent(line) <= margin).filter_map(|line| field(line));
    list(named.map(|(name, value)| match value_source(value) {
        Some(source) => object! {"name": name, "valueFrom": source},
        None => object! {"name": name, "value": value},
    }))
}

fn value_source(value: &str) -> Option<Value> {
    if let Some(rest) = value.strip_prefix("<set to the key '") {
        let mut parts = rest.split('\'');
        let (key, store, name) = (parts.next()?, parts.next()?, parts.next());
        let reference = object! {"key": key, "name": name, "optional": rest.ends_with("true")};
        return Some(object_of([(
            if store.contains("secret") { "secretKeyRef" } else { "configMapKeyRef" },
            reference,
        )]));
    }
    let inner = value.strip_suffix(')')?.rsplit_once('(')?.1;
    match inner.split_once(':') {
        Some(("v1" | "", path)) => Some(object! {"fieldRef": object! {"fieldPath": path}}),
        _ => (inner.starts_with("limits.") || inner.starts_with("requests."))
            .then(|| object! {"resourceFieldRef": object! {"resource": inner}}),
    }
}

/// From `settings  ConfigMap  Optional: false`.
fn environment_source(line: &str) -> Option<Value> {
    let mut words = Words::new(line);
    let reference = object! {"name": words.next()?, "optional": line.ends_with("true")};
    Some(object_of([(if words.next()? == "Secret" { "secretRef" } else { "configMapRef" }, reference)]))
}

/// From `/data from store (rw,path="sub")`.
fn mount(line: &str) -> Option<Value> {
    let (path, rest) = line.rsplit_once(" from ")?;
    let sub_path = rest.split_once("path=\"").and_then(|(_, rest)| rest.split('"').next());
    Some(object! {
        "mountPath": path,
        "name": Words::new(rest).next()?,
        "readOnly": rest.contains("(ro").then_some(true),
        "subPath": sub_path,
    })
}
