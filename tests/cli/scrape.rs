//! Asking a running service for its health and metrics. The end-to-end tests use this file too.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::process::{PATIENCE, Process, wait_for};

/// A service's `monitoring.listen`.
pub struct Monitored(pub String);

impl Monitored {
    /// The address at which `process` says that it listens.
    pub fn of(process: &mut Process) -> Self {
        const SAID: &str = "health and metrics are at http://";
        process.wait_for_log(SAID);
        let log = process.log();
        let address = log.split(SAID).nth(1).and_then(|rest| rest.split(['\n', '"']).next());
        Self(address.expect("an address follows").to_owned())
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.0).expect("the service listens");
        stream.set_read_timeout(Some(PATIENCE)).expect("the time limit is not zero");
        let request = format!("GET {path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.0);
        stream.write_all(request.as_bytes()).expect("the request can be sent");
        let mut answer = String::new();
        stream.read_to_string(&mut answer).expect("the answer is text");
        let (head, body) = answer.split_once("\r\n\r\n").expect("the answer has a head");
        let status = head.split(' ').nth(1).and_then(|status| status.parse().ok());
        (status.expect("the answer has a status"), body.to_owned())
    }

    #[track_caller]
    pub fn wait_until_ready(&self) {
        wait_for("readiness", PATIENCE, || (self.get("/readyz") == (200, "ready\n".into())).then_some(()));
    }

    /// The sum of the series that have this name and all these labels, if there are any.
    pub fn value(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let (_, text) = self.get("/metrics");
        let matches = |series: &str| {
            series.split('{').next() == Some(name)
                && labels.iter().all(|(label, value)| series.contains(&format!("{label}=\"{value}\"")))
        };
        let samples =
            text.lines().filter_map(|line| line.rsplit_once(' ')).filter(|(series, _)| matches(series));
        samples.map(|(_, value)| value.parse::<f64>().expect("a number")).reduce(|sum, value| sum + value)
    }

    #[track_caller]
    pub fn wait_for(&self, name: &str, labels: &[(&str, &str)], wanted: impl Fn(f64) -> bool) -> f64 {
        wait_for(&format!("{name} {labels:?}"), PATIENCE, || {
            self.value(name, labels).filter(|&it| wanted(it))
        })
    }
}
