//! The addresses inside the cluster that a container's environment gives it to call.

use keelwatch_model::object::Call;
use serde_json::Value;

use super::json::Lenient;
use crate::Redactor;
use crate::redact::names_credential;

const MOST: usize = 64;
/// A variable that ends in one of these may hold a bare name.
const HOST_WORDS: [&str; 5] = ["HOST", "HOSTNAME", "ADDR", "ADDRESS", "SERVER"];
/// With one of these, `name:number` is an address and not an image or a pair.
const ADDRESS_WORDS: [&str; 13] = [
    "HOSTS",
    "ADDRS",
    "SERVERS",
    "URL",
    "URI",
    "ENDPOINT",
    "ENDPOINTS",
    "SERVICE",
    "BROKER",
    "BROKERS",
    "UPSTREAM",
    "BACKEND",
    "TARGET",
];
/// These describe the container itself, or who may call it.
const OWN_WORDS: [&str; 12] = [
    "LISTEN",
    "BIND",
    "ADVERTISE",
    "ADVERTISED",
    "PUBLIC",
    "EXTERNAL",
    "ALLOWED",
    "VIRTUAL",
    "NO",
    "IMAGE",
    "ORIGIN",
    "ORIGINS",
];
/// What follows these is a bucket, a file or a key.
const HOSTLESS_SCHEMES: [&str; 12] =
    ["file", "unix", "s3", "s3a", "gs", "azblob", "sqlite", "secret", "vault", "env", "docker", "consul"];

pub(super) fn calls(container: &Value, redactor: &Redactor) -> Vec<Call> {
    let variables = container["env"].items();
    let mut found = Vec::new();
    for entry in variables {
        let (Some(name), Some(value)) = (entry["name"].as_str(), entry["value"].as_str()) else { continue };
        let Some((host, port)) = address(name, value).or_else(|| lone_port(variables, name, value)) else {
            continue;
        };
        // The user's own patterns may cover a host name.
        if found.len() < MOST && redactor.redact(value).contains(host) {
            let port = port.or_else(|| port_beside(variables, name));
            found.push(Call { variable: name.to_owned(), host: host.to_owned(), port });
        }
    }
    found
}

fn address<'a>(name: &str, value: &'a str) -> Option<(&'a str, Option<u16>)> {
    let has = |words: &[&str], word: &str| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let mut words = name.split(['_', '.', '-']);
    let last = words.next_back()?;
    let is_host = has(&HOST_WORDS, last) && words.clone().next().is_some();
    let (scheme, rest) = value.split_once("://").map_or((None, value), |(scheme, rest)| (Some(scheme), rest));
    let is_address = scheme.is_some() || is_host || has(&ADDRESS_WORDS, last);
    if !is_address
        || words.chain([last]).any(|word| has(&OWN_WORDS, word))
        || scheme.is_some_and(|scheme| has(&HOSTLESS_SCHEMES, scheme))
        || value.contains([' ', '$'])
        || names_credential(name)
    {
        return None;
    }
    // A password may hold any character, so all before the last @ is dropped. gRPC writes dns:///name.
    let after_user = rest.rsplit('@').next()?;
    let authority = if scheme == Some("dns") { after_user.trim_start_matches('/') } else { after_user };
    let authority = authority.split(['/', '?', ',', ';']).next()?;
    let (host, port) = match authority.split_once(':') {
        Some((host, port)) => (host, Some(port.parse().ok()?)),
        None if scheme == Some("http") => (authority, Some(80)),
        None if scheme == Some("https") => (authority, Some(443)),
        None if scheme.is_some() || is_host => (authority, None),
        None => return None,
    };
    could_be_a_service(host).then_some((host, port))
}

/// `name`, `name.namespace` or anything under `svc`.
fn could_be_a_service(host: &str) -> bool {
    let is_name = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-._".contains(&byte);
    (2..=253).contains(&host.len())
        && host.starts_with(|first: char| first.is_ascii_lowercase())
        && host.bytes().all(is_name)
        && !["localhost", "true", "false", "none", "null", "auto", "default"].contains(&host)
        && (host.split('.').count() <= 2 || host.split('.').any(|label| label == "svc"))
}

/// A `DB_PORT` whose host comes from elsewhere, such as a Secret. The host is left empty.
fn lone_port(variables: &[Value], name: &str, value: &str) -> Option<(&'static str, Option<u16>)> {
    let stem = name.strip_suffix("_PORT")?;
    let is_its_host = |entry: &Value| {
        entry["value"].is_string()
            && entry["name"].as_str().and_then(|it| it.strip_suffix("_HOST")) == Some(stem)
    };
    let port =
        value.parse().ok().filter(|_| !variables.iter().any(is_its_host) && !names_credential(name))?;
    Some(("", Some(port)))
}

/// `DB_PORT` for `DB_HOST`.
fn port_beside(variables: &[Value], host: &str) -> Option<u16> {
    let stem = host.strip_suffix("HOST")?;
    let names_it =
        |entry: &&Value| entry["name"].as_str().and_then(|it| it.strip_suffix("PORT")) == Some(stem);
    variables.iter().find(names_it)?["value"].count()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn only_the_host_and_port_of_an_address_in_the_cluster_are_read() {
        for (name, value, expected) in [
            ("CACHE_ADDR", "cache:6379", Some(("cache", Some(6379)))),
            ("DB_HOST", "db.shop", Some(("db.shop", None))),
            ("LEDGER", "http://ledger/v1", Some(("ledger", Some(80)))),
            ("DATABASE_URL", "postgres://app:12/3@x@db:5432/app", Some(("db", Some(5432)))),
            ("spring.datasource.url", "jdbc:mysql://db:3306/a?ssl=false", Some(("db", Some(3306)))),
            (
                "KAFKA_BROKERS",
                "bus.infra.svc.cluster.local:9092,b:9092",
                Some(("bus.infra.svc.cluster.local", Some(9092))),
            ),
            ("RPC_TARGET", "dns:///quotes:9000", Some(("quotes", Some(9000)))),
            ("API_URL", "https://api.example.com", None),
            ("DB_HOST", "10.0.0.5", None),
            ("DB_HOST", "$(POD_IP)", None),
            ("HOSTNAME", "web", None),
            ("LISTEN_ADDR", "web:80", None),
            ("TRACE_SERVICE", "web", None),
            ("VERSION", "postgres:16", None),
            ("BACKUP_URL", "s3://archive/daily", None),
            ("ADMIN_PASSWORD", "a://hunter2", None),
        ] {
            assert_eq!(address(name, value), expected, "{name}={value}");
        }
    }
}
