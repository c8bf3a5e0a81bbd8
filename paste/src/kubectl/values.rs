//! Values that tables and descriptions print alike, and the building of JSON from them.

use std::collections::BTreeSet;
use std::net::IpAddr;

use keelwatch_model::kind::ENDPOINT_SLICE;
use serde_json::Value;

use super::text::{Words, number, shown};
use crate::json::at;

/// A JSON object without the fields that are null. Unlike `json!`, it moves its values in.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::kubectl::values::object_of([$(($key, serde_json::Value::from($value))),*])
    };
}
pub(super) use object;

pub(super) fn object_of<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let known = fields.into_iter().filter(|(_, value)| !value.is_null());
    Value::Object(known.map(|(key, value)| (key.to_owned(), value)).collect())
}

/// Null if there are none.
pub(super) fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    let items: Vec<Value> = items.into_iter().map(Into::into).collect();
    if items.is_empty() { Value::Null } else { Value::Array(items) }
}

/// Sets a field, making the objects that lead to it. Null sets nothing.
pub(super) fn set(json: &mut Value, path: &[&str], value: impl Into<Value>) {
    let value = value.into();
    if !value.is_null() {
        *at(json, path) = value;
    }
}

pub(super) fn commas(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim_ascii).filter_map(shown)
}

/// From lines of `a=b,c=d`. Null if there are none.
pub(super) fn labels<'a>(lines: impl IntoIterator<Item = &'a str>) -> Value {
    let pairs = lines.into_iter().flat_map(commas).filter_map(|pair| pair.split_once('='));
    let mut pairs = pairs.filter(|(key, _)| !key.ends_with('!')).peekable();
    if pairs.peek().is_none() {
        Value::Null
    } else {
        object_of(pairs.map(|(key, value)| (key, value.into())))
    }
}

/// From `a=b,tier in (x,y),!old`.
pub(super) fn selector(text: &str) -> Value {
    if shown(text).is_none() {
        return Value::Null;
    }
    let mut in_set = false;
    let terms = text.split(|c| {
        in_set = c == '(' || in_set && c != ')';
        c == ',' && !in_set
    });
    let (plain, others): (Vec<_>, Vec<_>) =
        terms.partition(|term| term.contains('=') && !term.contains("!="));
    object! {"matchLabels": labels(plain), "matchExpressions": list(others.into_iter().filter_map(expression))}
}

fn expression(term: &str) -> Option<Value> {
    if let Some((key, value)) = term.split_once("!=") {
        return Some(object! {"key": key, "operator": "NotIn", "values": list([value])});
    }
    let mut words = Words::new(term);
    let key = words.next()?;
    let operator = match words.next() {
        Some("in") => "In",
        Some("notin") => "NotIn",
        _ if key.starts_with('!') => "DoesNotExist",
        _ => "Exists",
    };
    let values = list(commas(words.rest().trim_matches(['(', ')'])));
    Some(object! {"key": key.trim_start_matches('!'), "operator": operator, "values": values})
}

pub(super) fn access_mode(short: &str) -> Option<&'static str> {
    match short {
        "RWO" => Some("ReadWriteOnce"),
        "ROX" => Some("ReadOnlyMany"),
        "RWX" => Some("ReadWriteMany"),
        "RWOP" => Some("ReadWriteOncePod"),
        _ => None,
    }
}

pub(super) fn access_modes(text: &str) -> Value {
    list(commas(text).filter_map(access_mode))
}

/// From `namespace/name`.
pub(super) fn claim_reference(text: &str) -> Option<Value> {
    text.split_once('/').map(|(namespace, name)| object! {"namespace": namespace, "name": name})
}

/// The two numbers of `1/2`.
pub(super) fn fraction(text: &str) -> Option<(u32, u32)> {
    let (part, whole) = text.split_once('/')?;
    Some((number(part)?, number(whole)?))
}

/// The two sides of `80/TCP`.
pub(super) fn port_and_protocol(text: &str) -> (&str, &str) {
    text.split_once('/').unwrap_or((text, "TCP"))
}

/// A port by number or by name.
pub(super) fn port(text: &str) -> Value {
    number(text).map_or_else(|| shown(text).into(), Value::from)
}

pub(super) fn is_ip(word: &str) -> bool {
    word.parse::<IpAddr>().is_ok()
}

/// A Service's `status`, given its balancer's addresses.
pub(super) fn balancer_status(addresses: &str) -> Value {
    let addresses =
        commas(addresses).filter_map(|it| Words::new(it).next()).filter(|it| !it.starts_with('<'));
    let ingress = addresses.map(|it| {
        if is_ip(it) {
            object! {"ip": it}
        } else {
            object! {"hostname": it}
        }
    });
    object! {"loadBalancer": object! {"ingress": list(ingress)}}
}

/// The addresses and ports behind a Service.
#[derive(Default)]
pub(super) struct Backends<'a> {
    ready: BTreeSet<&'a str>,
    unready: BTreeSet<&'a str>,
    ports: BTreeSet<u32>,
    /// Pairs of address and port that kubectl left out.
    unlisted: usize,
}

impl<'a> Backends<'a> {
    /// From `10.0.0.1:80,10.0.0.2:80 + 3 more...`.
    pub fn add(&mut self, text: &'a str, ready: bool) {
        let (listed, more) = text.split_once(" + ").unwrap_or((text, ""));
        let more = Words::new(more).next().and_then(|count| count.parse().ok());
        self.unlisted = self.unlisted.max(more.unwrap_or(0));
        for entry in commas(listed) {
            let (address, port) = entry.rsplit_once(':').filter(|_| !is_ip(entry)).unwrap_or((entry, ""));
            self.ports.extend(number(port));
            if ready { &mut self.ready } else { &mut self.unready }.insert(address.trim_matches(['[', ']']));
        }
    }

    pub fn add_port(&mut self, port: u32) {
        self.ports.insert(port);
    }

    /// As the one EndpointSlice of the Service.
    pub fn slice(self, service: Option<&str>, namespace: Option<&str>) -> Value {
        const MOST_UNLISTED: usize = 100;
        let endpoint = |address: Option<&str>, ready: bool| {
            object! {"addresses": list(address), "conditions": object! {"ready": ready}}
        };
        let unlisted = (self.unlisted / self.ports.len().max(1)).min(MOST_UNLISTED);
        let ready = self.ready.into_iter().map(Some).chain(std::iter::repeat_n(None, unlisted));
        let unready = self.unready.into_iter().map(|address| endpoint(Some(address), false));
        let labels = object! {"kubernetes.io/service-name": service};
        object! {
            "kind": ENDPOINT_SLICE,
            "metadata": object! {"name": service, "namespace": namespace, "labels": labels},
            "endpoints": ready.map(|address| endpoint(address, true)).chain(unready).collect::<Value>(),
            "ports": self.ports.into_iter().map(|port| object! {"port": port}).collect::<Value>(),
        }
    }
}
