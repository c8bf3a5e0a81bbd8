//! From the record that makes an incident due to the webhook's arrival, while logs pour in.
//!
//! The correlator judges when its clock has moved by a second. To get many samples soon, heartbeats come ten times
//! a second and each is a second later than the last. An incident's `at` then names the one that made it due.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use keelwatch_bus::Publisher;
use keelwatch_model::{
    Body, Change, ContainerRun, Incident, Lines, LogBatch, LogOrigin, Record, Signal, Timestamp,
};
use keelwatch_standins::Webhook;
use serde_json::json;
use tokio::runtime::Runtime;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use crate::Bench;
use crate::broker::Broker;
use crate::load::{capture, lines};
use crate::process::PATIENCE;
use crate::stages::{self, CLUSTER, Stages};
use crate::table::{Row, Target, rounded};

const RULES: &str =
    "rules: [{name: shop.planted, title: Planted, settle: 0s, when: [{from: log, text: 'planted fault'}]}]";
const BEAT: Duration = Duration::from_millis(100);
const SAMPLES: usize = 200;
const FLOOD: Duration = Duration::from_secs(4);
/// Faults that follow a flood. They are enough to be behind it in every partition.
const MARKERS: usize = 24;
/// About what an agent that is behind puts in one record.
const BATCH_LINES: usize = 500;
const DISTINCT_LINES: u32 = 200_000;

pub fn to_the_webhook(bench: &Bench) -> Result<Vec<Row>> {
    let mut runs = (0..bench.options.runs).map(|_| one_run(bench)).collect::<Result<Vec<_>>>()?;
    runs.sort_by(|one, other| one.figure.total_cmp(&other.figure));
    let all: Vec<_> = runs.iter().map(|run| format!("{:.0}", run.figure)).collect();
    let mut median = runs.swap_remove(runs.len() / 2);
    median.detail += &format!("; the runs gave {} ms", all.join(", "));
    Ok(vec![median])
}

fn one_run(bench: &Bench) -> Result<Row> {
    let broker = Broker::start(bench)?;
    Runtime::new()?.block_on(async {
        let webhook = Webhook::start().await;
        let limit = json!({"messages": 1000, "per": "1s", "burst": 1000});
        let receiver = json!({"webhook": {"url": webhook.url()}, "rate_limit": limit});
        let config = json!({
            "rules": {"paths": [bench.write("planted.yaml", RULES)?]},
            "notify": {"first_day": false, "receivers": {"bench": receiver}},
        });
        let stages = Stages::new(bench, &broker, "latency", config).await?;
        let _running = [stages.start(&["correlate"])?, stages.start(&["notify"])?];
        let cluster = Cluster::new(bench.options.seed, stages.bus.publisher()?, webhook).await?;
        tokio::select! {
            row = cluster.measure() => row,
            failure = cluster.beat() => failure,
        }
    })
}

struct Cluster {
    publisher: Publisher,
    webhook: Webhook,
    load: Vec<LogBatch>,
    clock: Cell<Timestamp>,
    /// When each heartbeat was published.
    beats: RefCell<BTreeMap<Timestamp, Instant>>,
    /// When each fault's line was, by its pod.
    faults: RefCell<BTreeMap<String, Instant>>,
}

impl Cluster {
    async fn new(seed: u64, publisher: Publisher, webhook: Webhook) -> Result<Self> {
        let start = Timestamp::now() - Duration::from_secs(600);
        let faulty = (0..3 * MARKERS + SAMPLES).map(faulty_pod);
        let added = |name: String| {
            let object = capture::pod(&name, true, &start.to_string());
            format!("{}\n", json!({"at": start, "type": "ADDED", "object": object}))
        };
        let pods: String = (0..lines::HEALTHY).map(lines::pod).chain(faulty).map(added).collect();
        stages::publish(&publisher, &pods).await?;
        let (mut load, mut open) = (Vec::new(), vec![Lines::default(); lines::HEALTHY]);
        for line in lines::generate(seed, DISTINCT_LINES).filter(|line| line.writer < lines::HEALTHY) {
            open[line.writer].push(start, &line.text);
            if open[line.writer].len() == BATCH_LINES {
                load.push(batch(lines::pod(line.writer), std::mem::take(&mut open[line.writer])));
            }
        }
        let (beats, faults) = Default::default();
        Ok(Self { publisher, webhook, load, clock: Cell::new(start), beats, faults })
    }

    async fn measure(&self) -> Result<Row> {
        // The first round waits for the stages to start, and the second warms up the broker.
        self.flood(Duration::ZERO).await?;
        self.flood(FLOOD).await?;
        let peak = self.flood(FLOOD).await?;
        let (sent, began) = (Cell::new(0), Instant::now());
        let sample = async {
            for _ in 0..SAMPLES {
                sleep(BEAT).await;
                self.plant().await?;
            }
            self.arrivals().await
        };
        let arrivals = tokio::select! {
            arrivals = sample => arrivals?,
            failure = self.pour(peak / 2.0, &sent) => return failure,
        };
        let rate = sent.get() as f64 / began.elapsed().as_secs_f64();
        let (mut from_due, mut from_line) = (Vec::new(), Vec::new());
        for (pod, planted) in self.faults.borrow().iter().filter(|(_, planted)| **planted > began) {
            let (at, arrived) = arrivals[pod];
            from_due
                .push(arrived - *self.beats.borrow().get(&at).context("no heartbeat opened an incident")?);
            from_line.push(arrived - *planted);
        }
        Ok(Row {
            measure: "From due to the webhook, over Kafka, p99".to_owned(),
            detail: format!(
                "{SAMPLES} incidents at {} lines/s, of a peak of {}; median {:.0} ms; p99 from the log line {:.0} ms",
                rounded(rate),
                rounded(peak),
                percentile(&mut from_due, 50),
                percentile(&mut from_line, 99),
            ),
            figure: percentile(&mut from_due, 99),
            unit: " ms",
            target: Target::AtMost(500.0),
        })
    }

    /// Publishes logs as fast as they are taken. Gives the lines per second, counted until all had been dealt with.
    async fn flood(&self, length: Duration) -> Result<f64> {
        let (sent, began) = (Cell::new(0), Instant::now());
        tokio::select! {
            () = sleep(length) => {}
            failure = self.pour(f64::INFINITY, &sent) => return failure,
        }
        for _ in 0..MARKERS {
            self.plant().await?;
        }
        let last = self.arrivals().await?.into_values().map(|(_, arrived)| arrived).max();
        Ok(sent.get() as f64 / (last.context("nothing arrived")? - began).as_secs_f64())
    }

    /// Ends only if it fails.
    async fn pour<T>(&self, lines_per_second: f64, sent: &Cell<usize>) -> Result<T> {
        let began = Instant::now();
        loop {
            let mut batch = self.load[sent.get() / BATCH_LINES % self.load.len()].clone();
            let offset = Duration::from_nanos(sent.get() as u64 % 500_000_000);
            for (at, line) in batch.lines.times_mut().zip(0..) {
                *at = self.clock.get() + offset + Duration::from_nanos(line);
            }
            self.publisher.publish(Record::Logs(batch)).await?;
            sent.set(sent.get() + BATCH_LINES);
            match Duration::from_secs_f64(sent.get() as f64 / lines_per_second).checked_sub(began.elapsed()) {
                Some(ahead) => sleep(ahead).await,
                None => tokio::task::yield_now().await,
            }
        }
    }

    /// Ends only if it fails.
    async fn beat<T>(&self) -> Result<T> {
        let mut timer = interval(BEAT);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            timer.tick().await;
            let at = self.clock.get() + Duration::from_secs(1);
            self.clock.set(at);
            self.beats.borrow_mut().insert(at, Instant::now());
            let beat = Signal { cluster: CLUSTER.to_owned(), at, body: Body::Heartbeat };
            self.publisher.publish(Record::Signal(beat)).await?;
        }
    }

    async fn plant(&self) -> Result<()> {
        let (pod, mut lines) = (faulty_pod(self.faults.borrow().len()), Lines::default());
        lines.push(self.clock.get(), "a planted fault");
        self.faults.borrow_mut().insert(pod.clone(), Instant::now());
        Ok(self.publisher.publish(Record::Logs(batch(pod, lines))).await?)
    }

    /// Waits until every fault so far has been announced. Gives, by pod, the incident's time and its arrival.
    async fn arrivals(&self) -> Result<BTreeMap<String, (Timestamp, Instant)>> {
        let (mut arrivals, mut seen) = (BTreeMap::new(), 0);
        let all = async {
            while !self.faults.borrow().keys().all(|pod| arrivals.contains_key(pod)) {
                sleep(BEAT).await;
                for request in self.webhook.accepted().into_iter().skip(seen) {
                    seen += 1;
                    let incident: Incident = serde_json::from_slice(&request.body)?;
                    if incident.change == Change::Opened {
                        arrivals
                            .entry(incident.cause.object.name.clone())
                            .or_insert((incident.at, request.arrived));
                    }
                }
            }
            anyhow::Ok(())
        };
        timeout(PATIENCE, all).await.context("a planted fault was not announced")??;
        Ok(arrivals)
    }
}

fn faulty_pod(number: usize) -> String {
    format!("planted-{number}")
}

fn batch(pod: String, lines: Lines) -> LogBatch {
    let (namespace, container, uid) = ("shop".to_owned(), "app".to_owned(), Some(format!("uid-{pod}")));
    let origin = LogOrigin::Container(ContainerRun { namespace, pod, uid, container, restart: 0 });
    LogBatch { cluster: CLUSTER.to_owned(), origin, lines }
}

/// In milliseconds, by nearest rank.
fn percentile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort_unstable();
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e3
}
