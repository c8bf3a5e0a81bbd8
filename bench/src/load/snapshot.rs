//! A terminal's transcript of looking through a namespace: tables, descriptions and logs. One workload crashes.

use fastrand::Rng;

use super::faults::{FAULTS, Fault};
use super::{NOUNS, lines, time};

pub const FAULT: &Fault = &FAULTS[0];
const LOG_LINES: u64 = 60;
/// One workload's share, with `@name@` for what differs. The next calls it, so the graph grows with the input.
const WORKLOAD: &str = include_str!("workload.txt");

/// Of at least `bytes`.
pub fn transcript(seed: u64, bytes: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut pods =
        format!("$ kubectl get pods -n shop\n{:<40}READY   STATUS             RESTARTS      AGE\n", "NAME");
    let mut services = format!(
        "$ kubectl get services -n shop\n{:<24}TYPE        CLUSTER-IP       EXTERNAL-IP   PORT(S)    AGE\n",
        "NAME"
    );
    let (mut rest, mut callee) = (String::new(), "order-0".to_owned());
    for index in 0.. {
        let crashes = pods.len() + services.len() + rest.len() >= bytes;
        let name =
            if crashes { FAULT.name.to_owned() } else { format!("{}-{index}", NOUNS[index % NOUNS.len()]) };
        let pod = format!("{name}-5d8f7c9b6-x2x7k");
        let host = format!("{}.{}", index / 200 + 1, index % 200 + 2);
        let row =
            if crashes { "0/1     CrashLoopBackOff   6 (40s ago)" } else { "1/1     Running            0" };
        pods += &format!("{pod:<40}{row:<41}3h\n");
        services += &format!("{name:<24}ClusterIP   10.96.{host:<11}<none>        8080/TCP   3h\n");
        let fields = [("name", &name), ("pod", &pod), ("host", &host), ("callee", &callee)];
        let filled = |text: String, (key, value): (&str, &String)| text.replace(&format!("@{key}@"), value);
        rest += &fields.into_iter().fold(variant(crashes), filled);
        for second in 0..LOG_LINES {
            let micros = second * 1_000_000;
            let error = (rng.u8(..50) == 0).then_some("context canceled");
            rest += &format!("{} {}\n", time(micros), lines::line(&mut rng, index, micros, error));
        }
        if crashes {
            rest += &format!("{} level=fatal msg=\"{}\"\n", time(LOG_LINES * 1_000_000), FAULT.message);
            break;
        }
        callee = name;
    }
    [pods, services, rest].concat()
}

/// A line that starts with `+` is only for a healthy workload, and one with `!` only for one that crashes.
fn variant(crashes: bool) -> String {
    let (own, other) = if crashes { ('!', '+') } else { ('+', '!') };
    let lines = WORKLOAD.split_inclusive('\n').filter(|line| !line.starts_with(other));
    lines.map(|line| line.strip_prefix(own).unwrap_or(line)).collect()
}
