//! What is planted in the loads, and the checks that it was found.

use anyhow::ensure;
use keelwatch_model::{Change, Incident};

use crate::job::Check;

pub struct Fault {
    /// The workload that has it. Its lines carry this name.
    pub name: &'static str,
    pub message: &'static str,
    pub signature: &'static str,
}

pub const FAULTS: [Fault; 4] = [
    Fault {
        name: "planted-login",
        message: "pq: password authentication failed for user 'orders'",
        signature: "dependency.bad-credentials",
    },
    Fault {
        name: "planted-tls",
        message: "fetching rates: x509: certificate signed by unknown authority",
        signature: "dependency.tls",
    },
    Fault {
        name: "planted-dns",
        message: "dial tcp: lookup rates.example.com on 10.96.0.10:53: no such host",
        signature: "dependency.dns",
    },
    Fault {
        name: "planted-pool",
        message: "FATAL: sorry, too many clients already",
        signature: "dependency.connections-exhausted",
    },
];

/// The output names every fault.
pub fn named() -> Check {
    Box::new(|output| {
        let missed: Vec<_> = FAULTS.iter().map(|it| it.name).filter(|name| !output.contains(name)).collect();
        ensure!(missed.is_empty(), "it missed {missed:?}");
        Ok(())
    })
}

/// The output has one incident for each fault, and no other.
pub fn diagnosed(faults: &'static [Fault]) -> Check {
    Box::new(move |output| {
        let changes = output.lines().map(serde_json::from_str).collect::<Result<Vec<Incident>, _>>()?;
        let causes = changes.iter().filter(|it| it.change == Change::Opened).map(|it| &it.cause);
        let mut found: Vec<_> = causes.map(|it| (it.object.name.as_str(), it.signature.as_str())).collect();
        let mut planted: Vec<_> = faults.iter().map(|it| (it.name, it.signature)).collect();
        found.sort_unstable();
        planted.sort_unstable();
        ensure!(found == planted, "it found {found:?}, not {planted:?}");
        Ok(())
    })
}
