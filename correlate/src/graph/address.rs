//! From an address in a message to the Service or pod that answers there.

use std::fmt;
use std::net::Ipv6Addr;
use std::sync::LazyLock;

use keelwatch_model::{Object, ObjectRef, kind};
use regex::Regex;

use super::{Graph, Tag};

const MOST_PER_TEXT: usize = 8;

/// In order: a bracketed IPv6 address, a dotted name or IPv4 address, and a bare name, which needs a port
/// or a scheme to be told from a word.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let label = "[a-z0-9](?:[a-z0-9-]*[a-z0-9])?";
    let pattern = format!(
        r"\[([0-9a-f]*:[0-9a-f:]+)\](?::([0-9]{{1,5}}))?|\b({label}(?:\.{label})+)\b(?::([0-9]{{1,5}})\b)?|\b([a-z](?:[a-z0-9-]*[a-z0-9])?)(?:/[0-9.]+)?:([0-9]{{2,5}})\b|(?:://|@)({label})(?:[/\x22'?\s]|$)"
    );
    Regex::new(&pattern).expect("the pattern is a constant")
});

/// A host and its port with words between them, as Python, libpq, MySQL and curl write them.
static SPELLED_OUT: LazyLock<Regex> = LazyLock::new(|| {
    let host = r"([a-z0-9][a-z0-9.-]*)";
    let quote = r#"\\?['"]"#;
    let pattern = format!(
        r"(?:host[=:] ?|\(|(?:server (?:on|at)|connect to|host name) )(?:{quote})?{host}(?:{quote}(?: \([0-9.]+\))?)?(?:,? port[=: ] ?|, )([0-9]{{1,5}})\b|(?:server (?:on|at)|host name) {quote}{host}{quote}"
    );
    Regex::new(&pattern).expect("the pattern is a constant")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub host: String,
    pub port: Option<u16>,
}

impl Address {
    /// Everything in `text` that could be an address. Most of it will name nothing.
    pub fn find_all(text: &str) -> Vec<Self> {
        let is_caller = |found: regex::Match<'_>| {
            text[found.end()..].starts_with("->") || text[..found.start()].ends_with("client: ")
        };
        let found = ADDRESS.captures_iter(text).filter(|groups| !is_caller(groups.get_match())).filter_map(
            |groups| {
                let host = [1, 3, 5, 7].into_iter().find_map(|n| groups.get(n))?.as_str().to_owned();
                let port = [2, 4, 6].into_iter().find_map(|n| groups.get(n)?.as_str().parse().ok());
                // A time of day and `[pid:tid]` are written in brackets too.
                (!host.contains(':') || host.parse::<Ipv6Addr>().is_ok()).then_some(Self { host, port })
            },
        );
        let is_source_line = |address: &Self| {
            [".go", ".py", ".js", ".ts", ".java", ".rb", ".rs", ".c"]
                .iter()
                .any(|end| address.host.ends_with(end))
        };
        let spelled_out = SPELLED_OUT.captures_iter(text).filter_map(|groups| {
            // The dot of an absolute name, or of the sentence.
            let host = groups.get(1).or(groups.get(3))?.as_str().trim_end_matches('.');
            let port = groups.get(2).and_then(|port| port.as_str().parse().ok());
            // Any pair of numbers in brackets would do otherwise.
            host.parse::<f64>().is_err().then(|| Self { host: host.to_owned(), port })
        });
        let mut found: Vec<Self> =
            spelled_out.chain(found).filter(|address| !is_source_line(address)).collect();
        // Class names and versions look like hosts too, but have no port.
        found.sort_by_key(|address| address.port.is_none() && !address.host.contains(".svc"));
        found.truncate(MOST_PER_TEXT);
        found
    }

    /// The inverse of `Display`, and lenient: it also reads what a rule captured.
    pub fn parse(text: &str) -> Self {
        let split = text.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
        let (host, port) = split.map_or((text, None), |(host, port)| (host, port.parse().ok()));
        Self { host: host.trim_matches(['[', ']', '.']).to_lowercase(), port }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            Some(port) if self.host.contains(':') => write!(f, "[{}]:{port}", self.host),
            Some(port) => write!(f, "{}:{port}", self.host),
            None => f.write_str(&self.host),
        }
    }
}

impl Graph {
    pub fn cluster_dns(&self) -> Vec<ObjectRef> {
        let services =
            ["kube-system", "openshift-dns"].map(|namespace| self.of_kind(kind::SERVICE, Some(namespace)));
        let serves_dns = |it: &&Object| it.service().is_some_and(|it| it.offers(53) == Some(true));
        services.into_iter().flatten().filter(serves_dns).map(|service| service.id.clone()).collect()
    }

    /// Resolves `host` as a pod in `namespace` would.
    pub fn answering(&self, host: &str, namespace: &str) -> Option<ObjectRef> {
        if let Some(id) = self.members(Tag::Ip(host)).map(|place| self.id(place)).min() {
            return Some(id.clone());
        }
        let labels: Vec<&str> = host.split('.').take_while(|label| *label != "svc").collect();
        let known = |kind: &str, namespace: &str, name: &str| {
            self.brief(&ObjectRef::new(kind, namespace, name))
                .filter(|it| it.gone.is_none())
                .map(|it| it.id.clone())
        };
        // One member of a headless Service is addressed by its pod's name.
        let member = |pod: &str, service: &str, namespace: &str| {
            known(kind::SERVICE, namespace, service)
                .map(|all| known(kind::POD, namespace, pod).unwrap_or(all))
        };
        match labels[..] {
            [service] => known(kind::SERVICE, namespace, service),
            [first, second] => {
                known(kind::SERVICE, second, first).or_else(|| member(first, second, namespace))
            }
            [pod, service, namespace] => member(pod, service, namespace),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_and_words_are_not() {
        for (text, expected) in [
            ("main.go:41 dial tcp 10.96.7.21:5432: connect: refused", vec!["10.96.7.21:5432"]),
            ("database at db:5432 is down", vec!["db:5432"]),
            ("Get \"http://ledger/healthz\": EOF", vec!["ledger"]),
            (
                "java.net.ConnectException: db.shop.svc.cluster.local",
                vec!["db.shop.svc.cluster.local", "java.net"],
            ),
            ("Connection refused: cache/10.0.0.7:6379", vec!["cache:6379"]),
            ("dial tcp [fd00::a]:443: i/o timeout", vec!["[fd00::a]:443"]),
            ("read tcp 10.0.0.5:5123->10.96.0.7:5432: reset", vec!["10.96.0.7:5432"]),
            ("HTTPConnectionPool(host='db', port=80): Max retries", vec!["db:80"]),
            ("Connect call failed ('db', 5432), shape (3, 40)", vec!["db:5432"]),
            ("Can't connect to MySQL server on 'db' ([Errno 111])", vec!["db"]),
            (r#"connection to server at \"db\" (10.0.0.5), port 5432 failed"#, vec!["db:5432", "10.0.0.5"]),
            ("curl: (7) Failed to connect to db port 80 after 1 ms", vec!["db:80"]),
            ("Pool(host='db.shop.svc.', port=80)", vec!["db.shop.svc:80", "db.shop.svc"]),
            ("[12:00:01] [4410:7] cannot reach [::1]", vec!["::1"]),
            ("the database said no", vec![]),
        ] {
            let found = Address::find_all(text);
            assert_eq!(found.iter().map(Address::to_string).collect::<Vec<_>>(), expected, "{text}");
            assert!(found.iter().all(|address| Address::parse(&address.to_string()) == *address), "{text}");
        }
    }
}
