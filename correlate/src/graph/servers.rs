//! Which server a client has failed to reach, where its error names the product and no address.

use keelwatch_model::{ObjectRef, kind};

use super::{Address, Graph};
use crate::crash::concerns_network;

/// What a server's pods are nearly always named after, and how its clients' errors give it away.
const SERVERS: [(&str, &[&str]); 10] = [
    ("postgres", &["postgres", "psycopg", "npgsql", ":5432"]),
    ("mysql", &["mysql", ":3306", "communications link failure"]),
    ("mariadb", &["mariadb", "mysql", ":3306"]),
    ("mongo", &["mongo", ":27017"]),
    ("redis", &["redis", ":6379"]),
    ("rabbit", &["rabbit", "amqp", ":5672"]),
    ("kafka", &["kafka", ":9092"]),
    ("zookeeper", &["zookeeper", ":2181"]),
    ("etcd", &["etcd", ":2379"]),
    ("elasticsearch", &["elasticsearch", ":9200"]),
];

/// The products that a line of `client`'s log fails to connect to. A server's own log names its own.
pub(crate) fn unreachable_in(line: &str, client: &ObjectRef) -> Vec<&'static str> {
    let text = line.to_ascii_lowercase();
    let spoken_of = SERVERS
        .iter()
        .filter(|(name, signs)| !client.name.contains(name) && signs.iter().any(|sign| text.contains(sign)));
    let is_failure = || text.contains("link failure") || concerns_network(line);
    spoken_of.filter(|_| is_failure()).map(|(name, _)| *name).collect()
}

impl Graph {
    /// Where the pod's environment says that the product is, or else the namespace's only Service for it.
    pub fn address_of(&self, product: &str, pod: &ObjectRef) -> Option<Address> {
        let mut calls =
            self.object(pod)?.containers().iter().flat_map(|it| &it.calls).filter(|it| !it.host.is_empty());
        if let Some(call) =
            calls.find(|it| it.host.contains(product) || it.variable.to_lowercase().contains(product))
        {
            return Some(Address { host: call.host.clone(), port: call.port });
        }
        let services = self.of_kind(kind::SERVICE, Some(&pod.namespace));
        let mut names = services.map(|it| &it.id.name).filter(|name| name.contains(product));
        // One server's further Services are named after its first.
        let first = names.next()?;
        names.all(|name| name.starts_with(first)).then(|| Address { host: first.clone(), port: None })
    }
}
