//! Log lines into Kafka and out of it: the node agent and `keelwatch correlate`, beside kcat.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use keelwatch_model::{Body, LogBatch, Signal, wire};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::logs::{against, plain, rate};
use crate::broker::Broker;
use crate::job::Cost;
use crate::load::faults::FAULTS;
use crate::load::{capture, cri, lines, time};
use crate::process::Process;
use crate::stages::{self, Stages};
use crate::table::{Row, Target};
use crate::{Bench, peers};

const STEADY_RATE: u32 = 10_000;
const STEADY_SECONDS: u32 = 15;
const WRITES_PER_SECOND: u32 = 100;

pub fn beside_kcat(bench: &Bench) -> Result<Vec<Row>> {
    let rig = Rig { bench, broker: Broker::start(bench)?, runtime: Runtime::new()? };
    let count = bench.options.lines;
    let (file, pods) = (plain(bench, count)?, bench.folder.join("pods"));
    let mut files = cri::Files::create(&pods)?;
    files.append(lines::generate(bench.options.seed, count))?;
    let mut costs = [const { Vec::new() }; 4];
    let mut stored = 0;
    for run in 0..bench.options.runs {
        let ours = rig.stages(&format!("ours-{run}"), &pods)?;
        let topic = rig.stages(&format!("kcat-{run}"), &pods)?.name("logs");
        let taken = [
            rig.drain(&ours, ours.start(&["ingest", "--node"])?, &files, count)?,
            peers::kcat(bench, &rig.broker, &topic, &[&"-P", &"-l", &file])?,
            rig.correlate(&ours)?,
            // With no `-e`, it ends only once it has printed them all.
            peers::kcat(
                bench,
                &rig.broker,
                &topic,
                &[&"-C", &"-o", &"beginning", &"-c", &count.to_string()],
            )?,
        ];
        costs.iter_mut().zip(taken).for_each(|(costs, cost)| costs.push(cost));
        stored = rig.broker.stored_bytes(&ours.name("logs"))?;
    }
    let [agent, producer, correlate, consumer] = costs.map(|costs| Cost::median(&costs));
    let mut sending =
        against("Node agent, against `kcat -P`", rate(count, &agent), rate(count, &producer), 1.5);
    let each = |bytes: u64| bytes as f64 / f64::from(count);
    let (length, stored) = (each(file.metadata()?.len()), each(stored));
    sending.detail +=
        &format!("; {:.0} MiB; a line of {length:.0} bytes is {stored:.0} in Kafka", agent.peak_mib);
    let mut reading =
        against("Kafka to findings, against `kcat -C`", rate(count, &correlate), rate(count, &consumer), 1.0);
    reading.detail += &format!("; {:.0} MiB", correlate.peak_mib);
    Ok(vec![sending, rig.steady()?, reading])
}

struct Rig<'a> {
    bench: &'a Bench,
    runtime: Runtime,
    broker: Broker,
}

impl Rig<'_> {
    fn stages(&self, prefix: &str, pods: &Path) -> Result<Stages<'_>> {
        let checkpoint = self.bench.folder.join(format!("{prefix}.checkpoint"));
        let _ = std::fs::remove_file(&checkpoint);
        let node = json!({
            "name": "node-1", "pod_logs": pods, "checkpoint_file": checkpoint, "journal": {"enabled": false},
            // Back to the load's day.
            "files": [], "backlog": format!("{}s", std::time::UNIX_EPOCH.elapsed()?.as_secs() - 1_700_000_000),
        });
        self.runtime.block_on(Stages::new(
            self.bench,
            &self.broker,
            prefix,
            json!({"ingest": {"node": node}}),
        ))
    }

    /// Stops the agent once it has read `files`. All their lines must then be in Kafka.
    fn drain(&self, stages: &Stages<'_>, agent: Process, files: &cri::Files, count: u32) -> Result<Cost> {
        let mut before = 0;
        agent.until("the agent to read its files", || {
            // It reads a little more than the files hold, so it must also have come to rest.
            sleep(Duration::from_millis(500));
            let read = agent.bytes_read()?;
            Ok(std::mem::replace(&mut before, read) == read && read >= files.bytes)
        })?;
        let (cost, mut arrived) = (agent.stop()?, 0);
        self.broker.onlooker("bench")?.read(&stages.name("logs"), |record| {
            arrived += wire::decode::<LogBatch>(record)?.lines.len();
            Ok(())
        })?;
        ensure!(arrived == count as usize, "{arrived} of {count} lines arrived");
        Ok(cost)
    }

    fn steady(&self) -> Result<Row> {
        let (pods, count) = (self.bench.folder.join("steady-pods"), STEADY_RATE * STEADY_SECONDS);
        let (stages, mut files) = (self.stages("steady", &pods)?, cri::Files::create(&pods)?);
        let agent = stages.start(&["ingest", "--node"])?;
        let (mut lines, began) = (lines::generate(self.bench.options.seed, count), Instant::now());
        for write in 0..STEADY_SECONDS * WRITES_PER_SECOND {
            sleep((Duration::from_secs(1) * write / WRITES_PER_SECOND).saturating_sub(began.elapsed()));
            files.append(lines.by_ref().take((STEADY_RATE / WRITES_PER_SECOND) as usize))?;
        }
        let cost = self.drain(&stages, agent, &files, count)?;
        let share = 100.0 * cost.cpu / f64::from(STEADY_SECONDS);
        Ok(Row {
            measure: "Node agent at 10,000 lines/s, memory".to_owned(),
            detail: format!("The peak of {STEADY_SECONDS} s; {share:.1}% of a core"),
            figure: cost.peak_mib,
            unit: " MiB",
            target: Target::AtMost(30.0),
        })
    }

    /// The correlator knows the pods and the time, so it works on each finding as it would in earnest.
    fn correlate(&self, stages: &Stages<'_>) -> Result<Cost> {
        let beats =
            (0..=lines::MICROS).step_by(60_000_000).map(|at| json!({"at": time(at), "type": "HEARTBEAT"}));
        let cluster =
            capture::generate(0, 0) + &beats.map(|beat: Value| format!("{beat}\n")).collect::<String>();
        self.runtime.block_on(async { stages::publish(&stages.bus.publisher()?, &cluster).await })?;
        let process = stages.start(&["correlate"])?;
        for (group, topic) in [("scanner", "logs"), ("correlator", "signals")] {
            let onlooker = self.broker.onlooker(&stages.name(group))?;
            process
                .until(&format!("the {group} to catch up"), || onlooker.is_through(&stages.name(topic)))?;
        }
        let (cost, mut found) = (process.stop()?, BTreeMap::<_, BTreeSet<_>>::new());
        self.broker.onlooker("bench")?.read(&stages.name("signals"), |record| {
            if let Body::Finding(finding) = wire::decode::<Signal>(record)?.body {
                let signature = finding.rule.split('/').next().unwrap_or_default().to_owned();
                found
                    .entry((finding.origin.object().name.clone(), signature))
                    .or_default()
                    .insert(finding.line.at);
            }
            Ok(())
        })?;
        for fault in &FAULTS {
            let times =
                found.get(&(fault.name.to_owned(), fault.signature.to_owned())).map_or(0, BTreeSet::len);
            ensure!(
                times >= lines::LINES_PER_FAULT as usize,
                "only {times} lines of {} were found",
                fault.name
            );
        }
        Ok(cost)
    }
}
